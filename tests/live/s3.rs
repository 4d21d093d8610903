//! Real S3 servers on loopback.

use std::process::{Command, Stdio};

use super::{Daemon, free_port, tools};
use crate::support::*;

pub struct Bucket {
    _daemon: Daemon,
    _home: Home,
    pub url: String,
}

pub fn give_credentials(home: &mut Home) {
    home.env.extend([
        ("AWS_ACCESS_KEY_ID".into(), "testkey".into()),
        ("AWS_SECRET_ACCESS_KEY".into(), "testsecret".into()),
    ]);
}

fn program(name: &str, home: &Home) -> Command {
    let mut command = Command::new(tools().join("s3/bin").join(name));
    command
        .env_clear()
        .env("HOME", &home.dir)
        .env("AWS_EC2_METADATA_DISABLED", "true");
    command
        .current_dir(&home.dir)
        .stdin(Stdio::null())
        .stderr(Stdio::null());
    command
}

/// rclone as a client of the server at `port`.
fn rclone(home: &Home, port: u16, arguments: &[&str]) -> Ran {
    let remote = format!(
        "[s3]\ntype = s3\nprovider = Other\naccess_key_id = testkey\nsecret_access_key = testsecret\nendpoint = http://127.0.0.1:{port}\n"
    );
    let mut command = program("rclone", home);
    command
        .arg("--config")
        .arg(home.write("rclone.conf", remote))
        .args(["--retries=1", "--low-level-retries=1"]);
    command.args(arguments).output().unwrap().into()
}

impl Bucket {
    pub fn seaweedfs() -> Self {
        let home = Home::new();
        home.write("s3.json", r#"{"identities":[{"name":"test","credentials":[{"accessKey":"testkey","secretKey":"testsecret"}],"actions":["Admin","Read","Write","List"]}]}"#);
        let mut command = program("weed", &home);
        command.args([
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.peers=none",
        ]);
        command.args([
            "-master.volumeSizeLimitMB=64",
            "-volume.max=32",
            "-s3",
            "-s3.port.iceberg=0",
            "-s3.config=s3.json",
        ]);
        let port = free_port();
        command
            .arg(format!("-s3.port={port}"))
            .arg(format!("-s3.port.grpc={}", free_port()));
        for part in ["master.port", "volume.port", "filer.port"] {
            command
                .arg(format!("-{part}={}", free_port()))
                .arg(format!("-{part}.grpc={}", free_port()));
        }
        Self::start(command, home, port)
    }

    /// It answers conditional writes with success, whatever their condition.
    fn rclone() -> Self {
        let (home, port) = (Home::new(), free_port());
        let mut command = program("rclone", &home);
        command.args([
            "serve",
            "s3",
            ".",
            "--config=",
            "--auth-key=testkey,testsecret",
            &format!("--addr=127.0.0.1:{port}"),
        ]);
        Self::start(command, home, port)
    }

    fn start(command: Command, home: Home, port: u16) -> Self {
        let daemon = Daemon::start(command, || {
            rclone(&home, port, &["mkdir", "s3:team"]).status == 0
        });
        Self {
            _daemon: daemon,
            _home: home,
            url: format!("http://127.0.0.1:{port}/team/skills"),
        }
    }

    /// Every object's content, in a row.
    pub fn contents(&self) -> String {
        let port = self.url.split([':', '/']).nth(4).unwrap().parse().unwrap();
        rclone(&self._home, port, &["cat", "s3:team"])
            .exits(0)
            .stdout
    }
}

#[test]
#[ignore = "needs rclone"]
fn a_server_that_ignores_conditions_is_refused() {
    let (bucket, mut home) = (Bucket::rclone(), Home::with(&[("weather", WEATHER)]));
    give_credentials(&mut home);
    assert_has(
        &home
            .run(&format!("sync push weather --store {}", bucket.url))
            .exits(2)
            .stderr,
        &["ignores conditional writes"],
    );
    assert_eq!(bucket.contents(), "");
}
