//! What a bundle lacks, and why.

use serde::{Deserialize, Serialize};

use crate::base::Text;
use crate::text::escape;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// Below the skill's folder. A folder's ends in `/`, and stands for all that is in it.
    pub path: String,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
    /// A file of secrets, by its name or its content.
    Private,
    /// A script or a document with a private key in it.
    HoldsKey,
    Ignored,
    Volatile,
    Link,
    TooLarge,
    TooMany,
    Unreadable,
    /// Not UTF-8, or not a path on every system.
    OddName,
}

impl Reason {
    /// Whether the skill is not whole without it. The rest is left out on purpose.
    pub fn is_loss(self) -> bool {
        !matches!(self, Self::Private | Self::Ignored | Self::Volatile)
    }

    fn describe(self) -> Text {
        Text::from(match self {
            Self::Private => ["private", "私密"],
            Self::HoldsKey => ["holds a private key", "含有私钥"],
            Self::Ignored => ["ignored", "已忽略"],
            Self::Volatile => ["volatile", "易变"],
            Self::Link => ["a link", "链接"],
            Self::TooLarge => ["too large", "过大"],
            Self::TooMany => ["too many files", "文件过多"],
            Self::Unreadable => ["unreadable", "无法读取"],
            Self::OddName => ["a name that is not portable", "名称不可移植"],
        })
    }
}

impl LeftOut {
    /// Up to `most` of them, each with its reason, on one line.
    pub fn list<'a>(all: impl IntoIterator<Item = &'a Self>, most: usize) -> Text {
        let all: Vec<Text> = all.into_iter().map(Self::describe).collect();
        Text::each(|language| {
            let items: Vec<&str> = all.iter().map(|item| item.get(language)).collect();
            Text::list(&items, most).get(language).to_owned()
        })
    }

    fn describe(&self) -> Text {
        let path = escape::line(&self.path);
        let reason = self.reason.describe();
        text!("{path} ({reason})", "{path}（{reason}）"; reason)
    }
}
