//! A secret, which the settings name and never hold.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Origin;
use crate::base::{Host, Text, files, limits};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a secret is named, not written here: use { env = \"NAME\" } or { file = \"PATH\" }"
)]
pub enum Secret {
    /// An environment variable.
    Env { env: String },
    /// A file that holds nothing else.
    File { file: String },
}

impl Secret {
    pub fn reveal(&self, host: &Host, origin: &Origin) -> Result<String, Text> {
        match self {
            Self::Env { env } => host
                .var(env)
                .map(str::to_owned)
                .ok_or_else(|| text!("the variable {env} is not set", "环境变量 {env} 未设置")),
            Self::File { file } => {
                let text = files::read_text(&origin.resolve(host, file), limits::CONFIG_BYTES)
                    .map_err(|error| error.message)?;
                let text = text
                    .map(|text| text.trim().to_owned())
                    .filter(|text| !text.is_empty());
                text.ok_or_else(|| {
                    text!(
                        "the file {file} is missing or empty",
                        "文件 {file} 不存在或为空"
                    )
                })
            }
        }
    }
}
