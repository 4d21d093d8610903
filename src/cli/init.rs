//! `init`

use std::path::PathBuf;

use serde::Serialize;

use super::Context;
use crate::base::error::Status;
use crate::base::write::Batch;
use crate::base::{Language, Result, files, json};
use crate::guides::templates::Template;
use crate::settings;

/// Write a commented rules.toml to edit; a file that exists is left alone
#[derive(clap::Args)]
#[command(after_help = examples!["init", "init --templates --language zh"])]
pub struct Arguments {
    /// Also write the templates beside it, where they override the built-in ones
    #[arg(long)]
    templates: bool,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Default, Serialize)]
struct View {
    written: Vec<String>,
    kept: Vec<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let host = &context.host;
        let rules = context
            .global
            .rules
            .as_ref()
            .map_or_else(|| settings::default_path(host), |file| Ok(host.absolute(file)))?;
        let starter = context
            .language()
            .pick(include_str!("../../rules/starter/en.toml"), include_str!("../../rules/starter/zh.toml"));
        let mut wanted: Vec<(PathBuf, &str)> = vec![(rules.clone(), starter)];
        for language in [Language::En, Language::Zh].into_iter().filter(|_| self.templates) {
            let dir = files::parent(&rules).join(settings::TEMPLATES_DIR);
            wanted
                .extend(Template::ALL.map(|template| (dir.join(template.file(language)), template.embedded(language))));
        }
        let (mut view, mut batch) = (View::default(), Batch::default());
        for (path, text) in wanted {
            if path.symlink_metadata().is_ok() {
                view.kept.push(json::path(&path));
                continue;
            }
            if !self.dry_run {
                batch.add(&path, text.as_bytes())?;
            }
            view.written.push(json::path(&path));
        }
        batch.commit()?;
        context.emit_change(self.dry_run, &view, || {
            let written = view.written.iter().map(|path| match self.dry_run {
                true => text!("Would write {path}", "将写入 {path}"),
                false => text!("Wrote {path}", "已写入 {path}"),
            });
            let kept =
                view.kept.iter().map(|path| text!("Kept {path}, which already exists", "{path} 已存在，保持不变"));
            written.chain(kept).map(|text| context.say(&text) + "\n").collect()
        })?;
        Ok(Status::Done)
    }
}
