//! A bundle as one file, for proposals and for stores. It is named by its hash, and checked against it.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use super::{Bundle, File, is_safe_path};
use crate::base::{Text, json, limits};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    files: BTreeMap<String, StoredFile>,
}

#[derive(Serialize, Deserialize)]
struct StoredFile {
    executable: bool,
    /// Optional, so that machines on an earlier release can share a store with this one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    base64: String,
}

impl Bundle {
    pub fn to_json(&self) -> String {
        let file = |(path, file): (&String, &File)| {
            (
                path.clone(),
                StoredFile {
                    executable: file.executable,
                    private: file.private,
                    base64: STANDARD.encode(&file.bytes),
                },
            )
        };
        json::pretty(&Stored {
            version: VERSION,
            files: self.files.iter().map(file).collect(),
        })
        .expect("strings and numbers always fit in JSON")
    }

    /// The bytes may be a stranger's.
    pub fn from_json(bytes: &[u8], hash: &str) -> Result<Self, Text> {
        let Stored { files, .. } = json::parse_versioned(bytes, VERSION)?;
        let file = |(path, file): (String, StoredFile)| {
            Some((
                path,
                File {
                    bytes: STANDARD.decode(file.base64).ok()?,
                    executable: file.executable,
                    private: file.private,
                },
            ))
        };
        let bundle = files
            .into_iter()
            .map(file)
            .collect::<Option<_>>()
            .map(|files| Self { files });
        let bundle = bundle
            .filter(|bundle| bundle.hash() == hash)
            .ok_or_else(|| text!("its content does not match its hash", "内容与哈希不符"))?;
        if let Some(path) = bundle.files.keys().find(|path| !is_safe_path(path)) {
            return Err(text!(
                "it holds {path:?}, which is not a path inside a skill",
                "含有 {path:?}，该路径不在 Skill 之内"
            ));
        }
        if bundle.files.len() > limits::FILES_PER_SKILL + 1 {
            Err(text!("it holds too many files", "文件过多"))
        } else {
            Ok(bundle)
        }
    }
}
