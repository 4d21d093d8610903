//! Why OpenClaw never opens a skill that is in one of its roots, and what to do about it.

use std::path::PathBuf;

use crate::agents::not_loaded::{NotLoaded, Obstacle};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    FileName,
    HiddenFolder,
    TooDeep {
        most: usize,
    },
    /// A `SKILL.md` in the root makes the root one skill.
    RootIsSkill {
        file: PathBuf,
    },
    FolderLinkEscapes {
        target: PathBuf,
    },
    FileLinkEscapes,
    HardLinked,
    CandidateLimit {
        most: usize,
    },
    PluginOff {
        id: String,
    },
    NotAPluginLink,
}

impl From<Refusal> for NotLoaded {
    fn from(refusal: Refusal) -> Self {
        let obstacle = match refusal {
            Refusal::CandidateLimit { .. } => Obstacle::CountLimit,
            Refusal::PluginOff { .. } => Obstacle::TurnedOff,
            _ => Obstacle::Place,
        };
        let (cause, fix) = match refusal {
            Refusal::FileName => return Self::file_name(),
            Refusal::HiddenFolder => (
                text!(
                    "it is in a folder that the agent does not search",
                    "它位于智能体不会搜索的文件夹中"
                ),
                text!(
                    "Move it directly into the root, and not into a dot-folder.",
                    "把它直接放到 Skill 目录下，不要放在以点开头的文件夹里。"
                ),
            ),
            Refusal::TooDeep { most } => return Self::too_deep(most),
            Refusal::RootIsSkill { file } => {
                let file = file.display();
                (
                    text!(
                        "{file} makes the whole root one skill, and hides those beside it",
                        "{file} 使整个目录被当作一个 Skill，旁边的都被隐藏"
                    ),
                    text!(
                        "Move that file into a folder of its own.",
                        "把那个文件移到单独的文件夹里。"
                    ),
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
                text!(
                    "SKILL.md is a link that leaves its folder",
                    "SKILL.md 是指向其文件夹之外的链接"
                ),
                text!(
                    "Replace the link with the file itself.",
                    "用文件本身替换这个链接。"
                ),
            ),
            Refusal::HardLinked => (
                text!("SKILL.md is a hard link", "SKILL.md 是硬链接"),
                text!(
                    "Replace it with a copy of itself.",
                    "用一份独立的副本替换它。"
                ),
            ),
            Refusal::CandidateLimit { most } => (
                text!(
                    "only the first {most} folders of its root are looked at",
                    "所在目录只有前 {most} 个文件夹会被查看"
                ),
                text!(
                    "Remove unused skills, or raise skills.limits.maxCandidatesPerRoot and maxSkillsLoadedPerSource in openclaw.json.",
                    "删除不用的 Skill，或在 openclaw.json 中调高 skills.limits.maxCandidatesPerRoot 和 maxSkillsLoadedPerSource。"
                ),
            ),
            Refusal::PluginOff { id } => (
                text!(
                    "its plugin `{id}` is turned off",
                    "它所属的插件 `{id}` 未启用"
                ),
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
                text!(
                    "Move it to the skills/ folder beside that one.",
                    "把它移到旁边的 skills/ 文件夹。"
                ),
            ),
        };
        Self::new(obstacle, cause, fix)
    }
}
