//! A real, small model on llama.cpp. It needs `tests/live/install DIR model`, and is not part of CI.

use std::process::{Command, Stdio};

use super::{Daemon, free_port, tools};
use crate::support::*;

/// Starts the server, and returns it with its `[model]` settings.
pub fn start() -> (Daemon, String) {
    let port = free_port();
    let mut command = Command::new(tools().join("llama/bin/llama-server"));
    command.arg("-m").arg(tools().join("smol.gguf")).args([
        "--host",
        "127.0.0.1",
        "--port",
        &port.to_string(),
    ]);
    command
        .args([
            "-t",
            "1",
            "-tb",
            "1",
            "-c",
            "4096",
            "-np",
            "1",
            "--offline",
            "--no-ui",
        ])
        .env("OMP_NUM_THREADS", "1")
        .stderr(Stdio::null());
    let daemon = Daemon::start(command, || {
        let url = format!("http://127.0.0.1:{port}/health");
        Command::new("curl")
            .args(["--silent", "--fail", &url])
            .output()
            .is_ok_and(|asked| asked.status.success())
    });
    (
        daemon,
        format!("[model]\nurl = 'http://127.0.0.1:{port}/v1'\ntimeout_seconds = 400\n"),
    )
}

#[test]
#[ignore = "needs llama.cpp and a model"]
fn a_small_model_writes_a_guide_in_form() {
    let (_server, settings) = start();
    let home = Home::with(&[(
        "pdf",
        &skill(
            "pdf",
            "Merge PDF files, split them into pages, and extract their text.",
        ),
    )]);
    home.write(RULES, settings);
    let report = home.ok("scan");
    let guide = home.read(format!("{GUIDES}/{}", home.guides()[0]));
    println!("{guide}");
    assert!(!report.contains("offline"), "{report}");
    assert_has(&guide, &["PDF", "\n## "]);
}

#[test]
#[ignore = "needs llama.cpp and a model"]
fn a_small_model_proposes_an_edit_that_wins() {
    let (_server, settings) = start();
    let bench = crate::evolve::Bench::new(3);
    bench.home.write(
        RULES,
        settings + "[evolve]\nrunner = ['~/runner', '{state}']",
    );
    println!("{}", bench.home.ok("evolve propose"));
    println!("{}", bench.home.ok("evolve show inbox"));
    bench.approve_all();
    assert_eq!(bench.validate()["status"], "accepted");
}
