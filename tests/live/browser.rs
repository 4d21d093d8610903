//! Chromium, with no window and no network.

use std::process::Command;

use serde_json::Value;

use crate::support::*;

/// The page at this path in the home, once its scripts have run.
fn dom(home: &Home, page: &str) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        "--dump-dom",
    ]);
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    chromium.args(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    chromium.arg(format!(
        "--user-data-dir={}",
        home.path("chromium").display()
    ));
    chromium.arg(format!("file://{}", home.path(page).display()));
    Ran::from(chromium.output().unwrap()).exits(0).stdout
}

/// What `script` returns about `page`, the document, when that is laid out `width` pixels wide.
///
/// The page is put in a frame, since Chromium's window cannot be as narrow as a phone.
pub fn measure(home: &Home, page: &str, width: u32, script: &str) -> Value {
    home.write(
        "frame.html",
        format!(
            r#"<!doctype html><meta charset="utf-8"><pre></pre>
            <script>function measure(page) {{ {script} }}</script>
            <iframe src="{page}" width="{width}" height="800"
              onload="document.querySelector('pre').textContent = encodeURIComponent(JSON.stringify(measure(this.contentDocument)))">
            </iframe>"#
        ),
    );
    let dom = dom(home, "frame.html");
    let result = dom
        .split_once("<pre>")
        .unwrap()
        .1
        .split_once("</pre>")
        .unwrap()
        .0;
    let json = percent_encoding::percent_decode_str(result)
        .decode_utf8()
        .unwrap();
    serde_json::from_str(&json).expect("the script should return a value")
}
