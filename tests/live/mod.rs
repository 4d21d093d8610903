//! Tests against real programs, which `tests/live/install DIR` provides. They are ignored by default:
//! run them with `LIVE_TOOLS=DIR cargo test --test cli -- --ignored live::`.

mod browser;
mod claude_code;
mod code_mode;
mod codex;
mod conformance;
mod evolution;
mod gate;
mod llama;
mod openclaw;
mod page;
mod presets;
mod review;
mod s3;
mod setup;
mod status_page;

use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

fn tools() -> PathBuf {
    std::env::var_os("LIVE_TOOLS")
        .expect("set LIVE_TOOLS to the folder given to tests/live/install")
        .into()
}

fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// A server that ends with its test.
pub struct Daemon(Child);

impl Daemon {
    fn start(mut command: Command, is_ready: impl Fn() -> bool) -> Self {
        let (daemon, started) = (Self(command.spawn().unwrap()), Instant::now());
        while !is_ready() {
            assert!(
                started.elapsed() < Duration::from_secs(120),
                "{command:?} did not start"
            );
            std::thread::sleep(Duration::from_millis(200));
        }
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
