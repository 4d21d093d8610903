//! What the operator wants. `None` and `false` leave a part as it is.

use std::path::PathBuf;

use crate::agents::openclaw::cron::Chat;
use crate::base::Language;
use crate::commands::schedule::{Expression, Scheduler};
use crate::settings::model::Preset;

#[derive(Default)]
pub struct Answers {
    pub language: Option<Language>,
    pub review: Option<Review>,
    pub notices: Option<Notices>,
    pub daily: Option<Daily>,
    pub chat_skill: bool,
    pub gate: bool,
}

pub enum Review {
    Off,
    Preset(Preset),
    Api {
        url: String,
        name: String,
        key_file: Option<PathBuf>,
    },
}

pub enum Notices {
    Chat(Chat),
    Webhook(Webhook),
}

pub struct Webhook {
    /// A `kind` of `[[notify]]`, which is also the entry's id.
    pub kind: String,
    pub address: Address,
    pub key_file: Option<PathBuf>,
    pub keyword: Option<String>,
}

pub enum Address {
    InFile(PathBuf),
    /// A secret, which gets a file of its own.
    Typed(String),
}

pub struct Daily {
    pub with: Scheduler,
    pub when: Expression,
}

pub fn is_web_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}
