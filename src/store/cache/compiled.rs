//! A compiled plugin. It is native code, so it is believed only as far as it can be checked.

use std::fs;
use std::io::Read;
use std::path::PathBuf;

use super::file;
use crate::base::hash::Fingerprint;
use crate::base::limits;

/// A SHA-256 in hex, which the code follows.
const CHECKSUM_BYTES: usize = 64;

/// One file for each plugin's path, so that a rebuilt plugin replaces its old code.
pub struct CompiledPlugin {
    pub(super) path: PathBuf,
    /// All that the code depends on.
    pub(super) key: Fingerprint,
}

impl CompiledPlugin {
    pub fn load(&self) -> Option<Vec<u8>> {
        let code = self.read();
        log::info!(
            "cache {}: {}",
            if code.is_some() { "hit" } else { "miss" },
            self.path.display()
        );
        code
    }

    pub fn store(&self, code: &[u8]) {
        file::replace(&self.path, |out| {
            out.write_all(self.checksum(code).as_bytes())?;
            out.write_all(code)
        });
    }

    fn read(&self) -> Option<Vec<u8>> {
        // Opening a FIFO would block.
        if !self.path.is_file() {
            return None;
        }
        // Windows sets a time only on a file that is open for writing.
        let mut options = fs::File::options();
        let mut file = options
            .read(true)
            .write(cfg!(windows))
            .open(&self.path)
            .ok()?;
        let age = file
            .metadata()
            .ok()
            .filter(is_ours)?
            .modified()
            .ok()?
            .elapsed();
        let mut checksum = [0; CHECKSUM_BYTES];
        file.read_exact(&mut checksum).ok()?;
        let mut code = Vec::new();
        (&file)
            .take(limits::COMPILED_PLUGIN_BYTES)
            .read_to_end(&mut code)
            .ok()?;
        // Its time tells pruning that it is in use.
        if age.is_ok_and(|age| age > std::time::Duration::from_secs(24 * 60 * 60)) {
            let _ = file.set_modified(std::time::SystemTime::now());
        }
        (checksum == self.checksum(&code).as_bytes()).then_some(code)
    }

    fn checksum(&self, code: &[u8]) -> String {
        let mut checksum = self.key.clone();
        checksum.add(code);
        checksum.finish()
    }
}

/// A cache folder may be shared, and another user's code must not run as this one.
#[cfg(unix)]
fn is_ours(file: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.uid() == rustix::process::geteuid().as_raw() && file.mode() & 0o022 == 0
}

/// There, [`super::Cache::open`] accepts only a folder in the user's profile.
#[cfg(not(unix))]
fn is_ours(_: &fs::Metadata) -> bool {
    true
}
