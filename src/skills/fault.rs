//! What was wrong with a file that we read all the same.

use std::path::PathBuf;

use crate::base::decode::Encoding;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: FaultKind,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Unreadable {
        cause: String,
    },
    TooLarge,
    /// A FIFO, a device or a broken link.
    NotAFile,
    TooManyFiles,
    /// There was no room for the text after this line.
    CutShort,
    /// `skill.md` or the like.
    FileName,
    Encoding(Encoding),
    NoFrontmatter,
    BlankBeforeFence,
    Unclosed,
    /// The frontmatter is empty of a usable `description`.
    NoDescription,
    /// One line of free text that is invalid YAML until it is quoted.
    Unquoted {
        key: String,
        /// The value as it is written.
        value: String,
        /// A space stands between the key and its colon.
        spaced_key: bool,
        is_last_key: bool,
    },
    /// `key：`, as a Chinese keyboard types it.
    FullWidthColon,
    /// It is no skill, and was meant to be one.
    Stray(StrayKind),
    /// Any other YAML error; `key` is the entry that holds it, where that is known.
    InvalidYaml {
        key: Option<String>,
        cause: String,
    },
    /// Too long, too deep, or an alias bomb.
    TooComplex,
    /// ` #` starts a YAML comment, which hides `lost`.
    CutByComment {
        lost: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StrayKind {
    DeadLink {
        target: PathBuf,
    },
    /// The name is `SKILL.md` with a slip, such as `SKILL.md.txt`, and no other file there could be meant.
    Misspelt,
    /// A skill's text in its folder, under some other name.
    Misnamed,
    /// A skill's text directly in a root.
    Loose,
    Archive,
}
