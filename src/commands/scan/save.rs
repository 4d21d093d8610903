//! The only stage of a scan that writes. The order makes any interruption safe: the ledger
//! first, so that guides are known to be ours; the registry last, so that news is told again.

use std::fs;
use std::path::Path;

use crate::base::write::{
    Batch, {self},
};
use crate::base::{Error, Result, files, json, limits};
use crate::guides::folder::Shelf;
use crate::guides::plan::Plan;
use crate::skills::walk::OUTPUT_MARKER;
use crate::store::registry::Registry;

pub fn guides(shelf: &Shelf, plan: &Plan) -> Result<()> {
    // The README is partly a person's, and a model may have taken minutes since it was read.
    let readme = shelf.dir.join(&shelf.readme_name);
    if files::read_optional(&readme, limits::RECORD_BYTES)? != shelf.readme {
        let readme = readme.display();
        return Err(Error::incomplete(text!(
            "{readme} was edited during the run, so nothing was saved. Run again.",
            "{readme} 在运行期间被修改，因此没有保存任何结果。请重试。"
        )));
    }
    write::sweep(&shelf.dir);
    let ledger = shelf.dir.join(OUTPUT_MARKER);
    if shelf.damage.is_some() {
        set_aside(&ledger)?;
    }
    let mut batch = Batch::default();
    if plan.ledger != shelf.ledger || !ledger.exists() {
        batch.add(&ledger, json::pretty(&plan.ledger).as_bytes())?;
    }
    for (name, bytes) in &plan.files {
        batch.add(&shelf.dir.join(name), bytes)?;
    }
    batch.commit()
}

pub fn registry(path: &Path, registry: &Registry, damaged: bool) -> Result<()> {
    write::sweep(files::parent(path));
    if damaged {
        set_aside(path)?;
    }
    write::atomically(path, json::pretty(registry).as_bytes())
}

/// Changes `lastScan` in a registry that we wrote, without parsing the rest.
pub fn scan_time(path: &Path, old: &str, new: &str) -> Result<()> {
    write::sweep(files::parent(path));
    let text = files::read_text(path, limits::RECORD_BYTES)?.ok_or_else(|| Error::reading(path, "it has gone"))?;
    write::atomically(path, text.replacen(old, new, 1).as_bytes())
}

/// A copy, so that a run killed before it replaces the original still finds the damage and reports it.
fn set_aside(path: &Path) -> Result<()> {
    let aside = write::aside(path);
    fs::copy(path, &aside).map(drop).map_err(|error| Error::writing(&aside, error))
}
