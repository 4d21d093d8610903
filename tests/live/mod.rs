//! Tests against real programs, which `tests/live/install DIR` provides. They are ignored by default:
//! run them with `LIVE_TOOLS=DIR cargo test --test cli -- --ignored live::`.

mod conformance;
mod openclaw;

use std::path::PathBuf;

fn tools() -> PathBuf {
    std::env::var_os("LIVE_TOOLS").expect("set LIVE_TOOLS to the folder given to tests/live/install").into()
}
