//! Keeps compiled plugins. Every fault here only means compiling again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use wasmtime::Engine;
use wasmtime::component::Component;

use crate::base::hash::Fingerprint;
use crate::base::{Host, files, limits, write};

/// A SHA-256 in hex, which the compiled code follows.
const SEAL_BYTES: usize = 64;

/// One file for each plugin's path, so that a rebuilt plugin replaces its old code.
pub struct Slot {
    path: PathBuf,
    /// All that the code depends on.
    key: Fingerprint,
}

impl Slot {
    pub fn new(host: &Host, engine: &Engine, source: &Path, sha256: &str) -> Option<Self> {
        let mut compatibility = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut compatibility);
        let key = Fingerprint::of([sha256, &compatibility.finish().to_string(), env!("CARGO_PKG_VERSION")]);
        let name = Fingerprint::of([source.as_os_str().as_encoded_bytes()]).short();
        Some(Self { path: host.cache_dir().ok()?.join("plugins").join(name + ".cwasm"), key })
    }

    fn seal(&self, code: &[u8]) -> String {
        let mut seal = self.key.clone();
        seal.add(code);
        seal.finish()
    }

    pub fn load(&self, engine: &Engine) -> Option<Component> {
        let bytes = files::read(&self.path, limits::COMPILED_PLUGIN_BYTES).ok().filter(|_| is_ours(&self.path))?;
        let (_, code) =
            bytes.split_at_checked(SEAL_BYTES).filter(|(seal, code)| *seal == self.seal(code).as_bytes())?;
        // SAFETY: this is native code, so it must be what `store` wrote. The seal shows that it is whole and was made
        // from this source by this engine. It cannot show who wrote it: the user's cache is trusted like their programs.
        unsafe { Component::deserialize(engine, code) }.ok()
    }

    pub fn store(&self, component: &Component) {
        if let Ok(code) = component.serialize() {
            let _ = write::atomically(&self.path, &[self.seal(&code).as_bytes(), &code].concat());
        }
    }
}

/// A cache folder may be shared, and another user's code must not run as this one.
#[cfg(unix)]
fn is_ours(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|file| file.uid() == rustix::process::geteuid().as_raw() && file.mode() & 0o002 == 0)
}

#[cfg(not(unix))]
fn is_ours(_: &Path) -> bool {
    true
}
