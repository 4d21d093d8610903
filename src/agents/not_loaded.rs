//! Why an agent does not load a skill, and what to do about it.

use std::path::Path;

use crate::base::Text;
use crate::skills::SkillId;
use crate::skills::fault::{Fault, FaultKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Explanation {
    pub cause: Text,
    pub fix: Text,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NotLoaded {
    pub obstacle: Obstacle,
    pub why: Explanation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// The agent does not look where the file is.
    Place,
    FileName,
    /// What brought it, such as a plugin, is off.
    TurnedOff,
    CountLimit,
    TooLarge,
    /// The agent opens the file and rejects it.
    Invalid,
    Shadowed {
        by: SkillId,
    },
}

impl NotLoaded {
    pub fn new(obstacle: Obstacle, cause: Text, fix: Text) -> Self {
        Self {
            obstacle,
            why: Explanation { cause, fix },
        }
    }

    pub fn file_name() -> Self {
        Self::new(
            Obstacle::FileName,
            text!(
                "the file is not named exactly SKILL.md",
                "文件名不是严格的 SKILL.md"
            ),
            text!(
                "Rename it; `check --fix` does that.",
                "请改名；`check --fix` 可以代劳。"
            ),
        )
    }

    pub fn too_deep(most: usize) -> Self {
        Self::new(
            Obstacle::Place,
            text!(
                "it is nested too deep: the limit below this root is {most}",
                "嵌套太深：该目录下最多 {most} 层"
            ),
            text!(
                "Move it closer to the root.",
                "把它移到更靠近根目录的位置。"
            ),
        )
    }

    pub fn shadowed(by: SkillId, path: &Path) -> Self {
        let path = path.display();
        Self::new(
            Obstacle::Shadowed { by },
            text!(
                "it is shadowed by {path}, which has the same name",
                "被同名的 {path} 遮蔽"
            ),
            text!(
                "Remove the copy that you do not want, or rename one.",
                "删除不需要的那一份，或给其中一个改名。"
            ),
        )
    }

    pub fn invalid(fault: &Fault) -> Self {
        let fix = match fault.kind {
            FaultKind::FullWidthColon => text!(
                "Replace `：` with `:` and a space; `check --fix` does that.",
                "把 `：` 换成半角的 `:` 加一个空格；`check --fix` 可以代劳。"
            ),
            _ => text!(
                "`skill-guardian check` shows the line and the repair.",
                "`skill-guardian check` 会指出具体的行和修法。"
            ),
        };
        Self::new(Obstacle::Invalid, describe(fault), fix)
    }
}

fn describe(fault: &Fault) -> Text {
    let line = fault.line;
    match fault.kind {
        FaultKind::NoFrontmatter | FaultKind::BlankBeforeFence => {
            text!(
                "the file does not start with frontmatter",
                "文件开头没有 frontmatter"
            )
        }
        FaultKind::Unclosed => text!("its frontmatter is never closed", "frontmatter 没有闭合"),
        FaultKind::FullWidthColon => text!(
            "the key on line {line} is followed by a full-width colon",
            "第 {line} 行的键后面是全角冒号"
        ),
        FaultKind::NoDescription => text!("it has no description", "没有 description"),
        FaultKind::Encoding(_) => text!("the file is not UTF-8", "文件不是 UTF-8 编码"),
        FaultKind::Unreadable { .. } | FaultKind::NotAFile | FaultKind::TooLarge => {
            text!("the file cannot be read", "文件无法读取")
        }
        _ => text!(
            "its frontmatter is invalid YAML at line {line}",
            "frontmatter 第 {line} 行不是合法的 YAML"
        ),
    }
}
