//! What a plugin reads and decides, as `plugin add` and `plugin list` show it.

use serde::Serialize;

use crate::base::Text;
use crate::cli::Context;
use crate::commands::plugin::profile::Profile;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProfileView<'a> {
    version: &'a str,
    rules: Vec<&'a str>,
    scope: &'static str,
    reads_files: bool,
    gives_verdicts: bool,
    can_block: bool,
    blocking_rules: &'a [String],
}

impl<'a> ProfileView<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        let access = profile.access;
        Self {
            version: &profile.version,
            rules: profile.rules.iter().map(|rule| rule.id.as_str()).collect(),
            scope: if access.reads_library {
                "library"
            } else {
                "skill"
            },
            reads_files: access.reads_files,
            gives_verdicts: access.gives_verdicts,
            can_block: !profile.blocking.is_empty(),
            blocking_rules: &profile.blocking,
        }
    }
}

pub fn describe(context: &Context, profile: &Profile) -> String {
    let Profile {
        name,
        version,
        summary,
        access,
        ..
    } = profile;
    let mut lines =
        vec![text!("{name} {version}: {summary}", "{name} {version}：{summary}"; summary)];
    lines.extend(profile.rules.iter().map(|rule| {
        let id = &rule.id;
        let summary = &rule.summary;
        text!("  {id}  {summary}", "  {id}  {summary}"; summary)
    }));
    let skills = if access.reads_library {
        text!("all skills at once", "一次读取所有 Skill")
    } else {
        text!("one skill at a time", "每次读取一个 Skill")
    };
    let files = if access.reads_files {
        text!("the text of supporting files", "附属文件的内容")
    } else {
        text!(
            "only the names of supporting files",
            "附属文件的名称（不含内容）"
        )
    };
    lines.push(text!(
        "Reads: SKILL.md and {files}, {skills}. It has no network and no other files.",
        "读取：SKILL.md 和{files}，{skills}。它不能访问网络或其他文件。";
        files, skills
    ));
    lines.push(if access.gives_verdicts {
        text!(
            "Verdicts: visibility and category, ahead of the built-in rules.",
            "结论：可见性和分类，优先于内置规则。"
        )
    } else {
        text!("Verdicts: none.", "结论：无。")
    });
    lines.push(if !profile.is_on {
        text!(
            "Installs: your settings turn it off, so it does not run. Once on, its errors block them.",
            "安装：它在你的设置中已关闭，不会运行。开启后，它报告的错误会阻止安装。"
        )
    } else if profile.blocking.is_empty() {
        text!("Installs: it cannot block them.", "安装：它不能阻止安装。")
    } else {
        let rules = Text::list(&profile.blocking, usize::MAX);
        text!("Installs: it can block them, with {rules}.", "安装：它可以通过 {rules} 阻止安装。"; rules)
    });
    lines
        .iter()
        .map(|line| context.prose(line) + "\n")
        .collect()
}
