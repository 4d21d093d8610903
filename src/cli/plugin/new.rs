//! `plugin new`

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Context;

/// Write a Rust project for a plugin, with a sample rule, tests and fixtures
#[derive(clap::Args)]
#[command(after_help = examples!["plugin new house-style"])]
pub struct Arguments {
    /// The name of the plugin and of its new folder: lower-case letters, digits and hyphens
    name: String,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Serialize)]
struct View<'a> {
    name: &'a str,
    path: String,
    written: Vec<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let name = &self.name;
        let crate::commands::plugin::new::Project { dir, files, wasm } =
            crate::commands::plugin::new::run(&context.host, name, self.dry_run)?;
        let written = files
            .iter()
            .map(|path| json::path(&dir.join(path)))
            .collect();
        context.emit_change(self.dry_run, &View { name, path: json::path(&dir), written }, || {
            if self.dry_run {
                let lines = files.iter().map(|path| text!("Would write {name}/{path}", "将写入 {name}/{path}"));
                return lines.map(|line| context.prose(&line) + "\n").collect();
            }
            let head = context.say(&text!(
                "Created {name}/, with a sample rule in src/lib.rs. Next:",
                "已创建 {name}/，示例规则在 src/lib.rs 中。接下来："
            ));
            format!(
                "{head}\n\n  cd {name}\n  rustup target add wasm32-unknown-unknown\n  cargo test\n  \
                 cargo build --release --target wasm32-unknown-unknown\n  skill-guardian plugin test\n  \
                 skill-guardian plugin add {wasm}"
            )
        })?;
        Ok(Status::Done)
    }
}
