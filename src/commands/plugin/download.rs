//! Gets a plugin from its address. Nothing is stored until its hash is right.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::{Error, Host, Result, hash, http, limits, write};
use crate::rules::plugin::is_intact;
use crate::settings::plugins::PluginEntry;

/// A stored plugin. Unless it is kept, what was created for it is removed again.
#[must_use]
pub struct Download {
    /// The file, then its folders.
    created: Vec<PathBuf>,
}

impl Download {
    /// Stores the plugin of an entry with a `url` as `file`.
    pub fn get(host: &Host, entry: &PluginEntry, file: &Path) -> Result<Self> {
        let url = http::shown(entry.written());
        let bytes =
            http::download(host, entry.written(), limits::PLUGIN_BYTES).map_err(|cause| {
                Error::incomplete(text!(
                    "{url} could not be downloaded: {cause}. Check the address, and try again.",
                    "无法下载 {url}：{cause}。请检查地址后重试。";
                    cause
                ))
            })?;
        verify(&url, &bytes, entry.sha256.as_deref().unwrap_or_default())?;
        let missing = file.ancestors().take_while(|path| !path.exists());
        let download = Self {
            created: missing.map(Path::to_owned).collect(),
        };
        if !is_intact(file, entry) {
            write::atomically(file, &bytes)?;
        }
        Ok(download)
    }

    pub fn keep(mut self) {
        self.created.clear();
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        for path in &self.created {
            // A folder that has come into use stays, and what is left behind does no harm.
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
}

pub fn verify(source: &str, bytes: &[u8], expected: &str) -> Result<()> {
    let found = hash::sha256(bytes);
    if found.eq_ignore_ascii_case(expected) {
        return Ok(());
    }
    Err(Error::incomplete(text!(
        "the sha256 of {source} is {found}, not {expected}, so it was neither stored nor run. Ask the plugin's author for the right file and hash.",
        "{source} 的 sha256 是 {found}，而不是 {expected}，因此没有保存，也没有运行。请向插件作者确认文件和哈希值。"
    )))
}
