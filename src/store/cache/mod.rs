//! Every cache. Losing one costs only time, and `--no-cache` bypasses them all.

mod compiled;
mod file;
mod memos;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use compiled::CompiledPlugin;
pub use memos::ScanCache;

use crate::base::files::Stamp;
use crate::base::hash::Fingerprint;
use crate::base::{Host, files};
use crate::settings::Settings;

const SCANS: &str = "scans";
const PLUGINS: &str = "plugins";
/// What no run has used for this long belongs to a folder or a plugin that has gone.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Cache {
    dir: PathBuf,
}

impl Cache {
    /// `None` under `--no-cache`, or with no home.
    pub fn open(host: &Host) -> Option<Self> {
        let dir = host.cache_dir().ok().filter(|_| host.uses_caches)?;
        // On Windows a file's owner is not checked, and it is the profile that keeps other users out.
        let is_guarded = cfg!(unix) || host.home().is_ok_and(|home| dir.starts_with(home));
        is_guarded.then_some(Self { dir })
    }

    /// The caches of the scans that keep this registry.
    pub fn of_scans(&self, settings: &Settings, registry: &Path) -> Option<ScanCache> {
        let build = Stamp::at(&std::env::current_exe().ok()?)?;
        let mut key = Fingerprint::of([env!("CARGO_PKG_VERSION")]);
        key.add_value((build.size, build.modified));
        for layer in settings.origin.layers() {
            key.add_value((&layer.path, &layer.text));
        }
        Some(ScanCache {
            dir: self.dir.join(SCANS).join(name_for(registry)),
            key: key.finish(),
        })
    }

    /// `key` must change with the source and with the compiler.
    pub fn compiled_plugin(&self, source: &Path, key: &str) -> CompiledPlugin {
        CompiledPlugin {
            path: self.dir.join(PLUGINS).join(name_for(source) + ".cwasm"),
            key: Fingerprint::of([key, env!("CARGO_PKG_VERSION")]),
        }
    }

    /// The files in which the first release cached a model's guides. They are read even under `--no-cache`, since
    /// they are the only copy until they have been taken into the answers.
    pub fn first_releases_guides(host: &Host) -> Vec<PathBuf> {
        let Ok(dir) = host.cache_dir().map(|dir| dir.join("guides")) else {
            return Vec::new();
        };
        files::names_in(&dir)
            .iter()
            .map(|name| dir.join(name))
            .collect()
    }

    /// Removes what has not been used for a month. Replacing a file moves its folder's time.
    pub fn prune(&self) {
        for dir in [SCANS, PLUGINS].map(|name| self.dir.join(name)) {
            for path in files::names_in(&dir).iter().map(|name| dir.join(name)) {
                let used = path
                    .symlink_metadata()
                    .and_then(|metadata| metadata.modified());
                if used.is_ok_and(|used| used.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                    let removed = fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path));
                    log::info!("cache pruned: {}: {removed:?}", path.display());
                }
            }
        }
    }
}

fn name_for(path: &Path) -> String {
    Fingerprint::of([path.as_os_str().as_encoded_bytes()]).short()
}
