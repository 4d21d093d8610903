//! What `setup` will change, and then what it did.

use serde::Serialize;

use crate::base::{Result, Text, json};
use crate::cli::Context;
use crate::cli::terminal::wrap;
use crate::commands::setup::answers::{Answers, Review};
use crate::commands::setup::machine::{Machine, Offer};
use crate::commands::setup::{Change, Part, Plan};

/// What there is to say beside the changes.
pub struct Closing {
    /// The suggested parts that could not be offered, and why.
    left_out: Vec<Text>,
    next_steps: Vec<Text>,
}

#[derive(Serialize)]
struct View<'a> {
    changes: Vec<ChangeView<'a>>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct ChangeView<'a> {
    part: Part,
    path: Option<String>,
    new: bool,
    diff: &'a str,
    done: bool,
}

impl Closing {
    pub fn new(machine: &Machine, answers: &Answers, was_asked: bool) -> Self {
        let mut left_out = Vec::new();
        if let (Offer::Barred(cause), None) = (&machine.schedule, &answers.daily) {
            left_out
                .push(text!("No daily job is added: {cause}", "未添加定时任务：{cause}"; cause));
        }
        if let Offer::Barred(cause) = &machine.chat_skill {
            left_out.push(text!(
                "`install-skill` is left out: {cause}",
                "已跳过 `install-skill`：{cause}";
                cause
            ));
        }
        // The dialogue has said so.
        if was_asked {
            left_out.clear();
        }
        let mut next_steps = vec![text!(
            "`skill-guardian scan` gives a report now.",
            "运行 `skill-guardian scan` 可立即得到报告。"
        )];
        if matches!(answers.review, Some(Review::Preset(_) | Review::Api { .. })) {
            next_steps.push(text!(
                "`skill-guardian review` has the model go through the skills that you have.",
                "运行 `skill-guardian review` 可让模型评审现有的 Skill。"
            ));
        }
        if answers.notices.is_some() {
            next_steps.push(text!(
                "`skill-guardian notify test` tries the notices.",
                "运行 `skill-guardian notify test` 可测试通知。"
            ));
        }
        Self {
            left_out,
            next_steps,
        }
    }

    fn notes(&self, context: &Context, plan: &Plan) -> Vec<String> {
        let notes = self.left_out.iter().chain(&plan.warnings);
        notes.map(|note| context.say(note)).collect()
    }
}

pub fn preview(context: &Context, plan: &Plan, closing: &Closing) -> String {
    let mut paragraphs = Vec::new();
    let total = plan.changes.len();
    for (number, change) in (1..).zip(&plan.changes) {
        let heading = format!("[{number}/{total}] {}", context.say(&title(change)));
        let body = match &change.path {
            Some(path) if change.diff.is_empty() => context.host.shorten(path),
            _ => change.diff.trim_end().to_owned(),
        };
        paragraphs.push(format!("{}\n{body}", wrap(&heading)));
    }
    paragraphs.extend(closing.notes(context, plan).iter().map(|note| wrap(note)));
    paragraphs.join("\n\n")
}

fn title(change: &Change) -> Text {
    match change.part {
        Part::Program => text!(
            "A copy of this program, which outlasts package folders, caches and temporary files",
            "本程序的副本，不会随软件包目录、缓存或临时文件一起消失"
        ),
        Part::Webhook => text!(
            "The webhook's address, in a new file that only you can read",
            "Webhook 地址，存入只有你能读取的新文件"
        ),
        Part::Settings if change.is_new => text!(
            "Settings: a new file, the commented one that `init` writes, with any changes below",
            "配置：新建文件，内容为 `init` 生成的带注释版本，如有改动则列在下面"
        ),
        part => name(part),
    }
}

fn name(part: Part) -> Text {
    match part {
        Part::Program => text!("The program's copy", "程序副本"),
        Part::Webhook => text!("The webhook's address", "Webhook 地址"),
        Part::Settings => text!("Settings", "配置"),
        Part::ChatSkill => text!("The chat skill", "对话 Skill"),
        Part::Gate => text!("The gate", "安装把关"),
        Part::Schedule => text!("The daily job", "定时任务"),
    }
}

pub fn result(context: &Context, plan: &Plan, closing: &Closing, dry_run: bool) -> Result<()> {
    let changes = plan.changes.iter().map(|change| ChangeView {
        part: change.part,
        path: change.path.as_deref().map(json::path),
        new: change.is_new,
        diff: &change.diff,
        done: change.is_done,
    });
    let view = View {
        changes: changes.collect(),
        notes: closing.notes(context, plan),
    };
    context.emit_change(dry_run, &view, || {
        if plan.changes.is_empty() {
            return context.say(&text!(
                "There is nothing to change.",
                "没有需要改动的内容。"
            ));
        }
        let mut text = String::new();
        for line in outcome(plan, closing, dry_run) {
            text += &format!("\n{}", wrap(&context.say(&line)));
        }
        text
    })
}

fn outcome(plan: &Plan, closing: &Closing, dry_run: bool) -> Vec<Text> {
    if dry_run {
        return vec![text!(
            "This was a dry run, and nothing was changed.",
            "这只是预演，未做任何改动。"
        )];
    }
    let mut lines = Vec::new();
    for change in &plan.changes {
        let name = name(change.part);
        lines.push(match change.part {
            _ if !change.is_done => text!("{name}: not done.", "{name}：未完成。"; name),
            Part::Gate => text!(
                "{name}: done. `skill-guardian undo` takes it back.",
                "{name}：已完成。可用 `skill-guardian undo` 撤销。";
                name
            ),
            _ => text!("{name}: done.", "{name}：已完成。"; name),
        });
    }
    lines.dedup();
    if plan.changes.iter().all(|change| change.is_done) {
        lines.push(Text::default());
        lines.extend(closing.next_steps.iter().cloned());
    }
    lines
}
