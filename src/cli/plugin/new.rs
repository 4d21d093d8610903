//! `plugin new`

use serde::Serialize;

use crate::base::error::Status;
use crate::base::{Result, json};
use crate::cli::Context;
use crate::commands::plugin::new::{self, Project, Toolchain};

/// Write a Rust or JavaScript project for a plugin, with a sample rule and fixtures
#[derive(clap::Args)]
#[command(after_help = examples!["plugin new house-style", "plugin new house-style --javascript"])]
pub struct Arguments {
    /// The name of the plugin and of its new folder: lower-case letters, digits and hyphens
    name: String,
    /// Write it in JavaScript, which needs Node and no Rust
    #[arg(long)]
    javascript: bool,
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
        let toolchain = if self.javascript {
            Toolchain::JavaScript
        } else {
            Toolchain::Rust
        };
        let Project { dir, files, wasm } = new::run(&context.host, name, toolchain, self.dry_run)?;
        let (source, build) = match toolchain {
            Toolchain::Rust => (
                "src/lib.rs",
                "rustup target add wasm32-unknown-unknown\n  cargo test\n  cargo build --release --target wasm32-unknown-unknown",
            ),
            Toolchain::JavaScript => ("src/plugin.js", "npm install\n  npm run build"),
        };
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
                "Created {name}/, with a sample rule in {source}. Next:",
                "已创建 {name}/，示例规则在 {source} 中。接下来："
            ));
            format!(
                "{head}\n\n  cd {name}\n  {build}\n  skill-guardian plugin test\n  skill-guardian plugin add {wasm}"
            )
        })?;
        Ok(Status::Done)
    }
}
