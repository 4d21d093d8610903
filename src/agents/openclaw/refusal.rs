//! Why an agent does not load a skill, and what to do about it.

use std::path::PathBuf;

use crate::agents::root::Refusal;
use crate::base::Text;
use crate::skills::fault::{Fault, FaultKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NotLoaded {
    /// It never opens the file.
    Place(Refusal),
    TooLarge {
        most: usize,
    },
    /// It opens the file and rejects it.
    Invalid(Fault),
    LoadLimit {
        most: usize,
    },
    Shadowed {
        by: usize,
        path: PathBuf,
    },
}

pub struct Explanation {
    pub cause: Text,
    pub fix: Text,
}

impl NotLoaded {
    pub fn is_count_limit(&self) -> bool {
        matches!(self, Self::LoadLimit { .. } | Self::Place(Refusal::CandidateLimit { .. }))
    }

    pub fn explain(&self) -> Explanation {
        let (cause, fix) = match self {
            Self::Place(refusal) => place(refusal),
            Self::TooLarge { most } => (
                text!("SKILL.md is larger than {most} bytes", "SKILL.md 超过 {most} 字节"),
                text!(
                    "Move material into other files, or raise skills.limits.maxSkillFileBytes.",
                    "把资料移到其他文件，或调高 skills.limits.maxSkillFileBytes。"
                ),
            ),
            Self::Invalid(fault) => (
                invalid(fault),
                text!(
                    "`skill-guardian check` shows the line and the repair.",
                    "`skill-guardian check` 会指出具体的行和修法。"
                ),
            ),
            Self::LoadLimit { most } => (
                text!(
                    "its root already has {most} skills, which is the limit",
                    "所在目录已达到 {most} 个 Skill 的上限"
                ),
                text!(
                    "Remove unused skills, or raise skills.limits.maxSkillsLoadedPerSource in openclaw.json.",
                    "删除不用的 Skill，或在 openclaw.json 中调高 skills.limits.maxSkillsLoadedPerSource。"
                ),
            ),
            Self::Shadowed { path, .. } => {
                let path = path.display();
                (
                    text!("it is shadowed by {path}, which has the same name", "被同名的 {path} 遮蔽"),
                    text!(
                        "Remove the copy that you do not want, or rename one.",
                        "删除不需要的那一份，或给其中一个改名。"
                    ),
                )
            }
        };
        Explanation { cause, fix }
    }
}

fn place(refusal: &Refusal) -> (Text, Text) {
    match refusal {
        Refusal::FileName => (
            text!("the file is not named exactly SKILL.md", "文件名不是严格的 SKILL.md"),
            text!("Rename it; `check --fix` does that.", "请改名；`check --fix` 可以代劳。"),
        ),
        Refusal::HiddenFolder => (
            text!("it is in a folder that the agent does not search", "它位于智能体不会搜索的文件夹中"),
            text!(
                "Move it directly into the root, and not into a dot-folder.",
                "把它直接放到 Skill 目录下，不要放在以点开头的文件夹里。"
            ),
        ),
        Refusal::TooDeep { most } => (
            text!("it is nested too deep: the limit below this root is {most}", "嵌套太深：该目录下最多 {most} 层"),
            text!("Move it closer to the root.", "把它移到更靠近根目录的位置。"),
        ),
        Refusal::RootIsSkill { file } => {
            let file = file.display();
            (
                text!(
                    "{file} makes the whole root one skill, and hides those beside it",
                    "{file} 使整个目录被当作一个 Skill，旁边的都被隐藏"
                ),
                text!("Move that file into a folder of its own.", "把那个文件移到单独的文件夹里。"),
            )
        }
        Refusal::FolderLinkEscapes { target } => {
            let target = target.display();
            (
                text!(
                    "its folder is reached by a link to {target}, outside the root",
                    "它的文件夹是指向根目录之外 {target} 的链接"
                ),
                text!(
                    "Copy it into the root, or add the target to skills.load.allowSymlinkTargets.",
                    "把它复制进来，或把目标加入 skills.load.allowSymlinkTargets。"
                ),
            )
        }
        Refusal::FileLinkEscapes => (
            text!("SKILL.md is a link that leaves its folder", "SKILL.md 是指向其文件夹之外的链接"),
            text!("Replace the link with the file itself.", "用文件本身替换这个链接。"),
        ),
        Refusal::HardLinked => (
            text!("SKILL.md is a hard link", "SKILL.md 是硬链接"),
            text!("Replace it with a copy of itself.", "用一份独立的副本替换它。"),
        ),
        Refusal::CandidateLimit { most } => (
            text!("only the first {most} folders of its root are looked at", "所在目录只有前 {most} 个文件夹会被查看"),
            text!(
                "Remove unused skills, or raise skills.limits.maxCandidatesPerRoot and maxSkillsLoadedPerSource in openclaw.json.",
                "删除不用的 Skill，或在 openclaw.json 中调高 skills.limits.maxCandidatesPerRoot 和 maxSkillsLoadedPerSource。"
            ),
        ),
        Refusal::PluginOff { id } => (
            text!("its plugin `{id}` is turned off", "它所属的插件 `{id}` 未启用"),
            text!(
                "Set plugins.entries.{id}.enabled, and see that plugins.allow and plugins.deny let it in.",
                "请设置 plugins.entries.{id}.enabled，并确认 plugins.allow 和 plugins.deny 没有排除它。"
            ),
        ),
        Refusal::NotAPluginLink => (
            text!(
                "it is in plugin-skills/, where OpenClaw reads only its own links to plugins",
                "它位于 plugin-skills/，OpenClaw 在那里只认自己生成的插件链接"
            ),
            text!("Move it to the skills/ folder beside that one.", "把它移到旁边的 skills/ 文件夹。"),
        ),
    }
}

fn invalid(fault: &Fault) -> Text {
    let line = fault.line;
    match fault.kind {
        FaultKind::NoFrontmatter | FaultKind::BlankBeforeFence => {
            text!("the file does not start with frontmatter", "文件开头没有 frontmatter")
        }
        FaultKind::Unclosed => text!("its frontmatter is never closed", "frontmatter 没有闭合"),
        FaultKind::NoDescription => text!("it has no description", "没有 description"),
        FaultKind::Encoding(_) => text!("the file is not UTF-8", "文件不是 UTF-8 编码"),
        FaultKind::Unreadable { .. } | FaultKind::NotAFile | FaultKind::TooLarge => {
            text!("the file cannot be read", "文件无法读取")
        }
        _ => text!("its frontmatter is invalid YAML at line {line}", "frontmatter 第 {line} 行不是合法的 YAML"),
    }
}
