//! `plugin new`

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::Serialize;

use crate::base::error::Status;
use crate::base::write::Batch;
use crate::base::{Error, Result, json};
use crate::cli::Context;

macro_rules! embedded {
    ($($path:literal <= $source:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../plugins/", $source)))),*]
    };
}

/// A project's files. It carries the SDK and the contract, so it builds with neither published.
const FILES: &[(&str, &str)] = embedded![
    ".gitignore" <= "scaffold/gitignore",
    "Cargo.toml" <= "scaffold/Cargo.toml.in",
    "README.md" <= "scaffold/README.md",
    "fixtures/finished/SKILL.md" <= "scaffold/fixtures/finished/SKILL.md",
    "fixtures/unfinished/SKILL.md" <= "scaffold/fixtures/unfinished/SKILL.md",
    "fixtures/unfinished/expected.txt" <= "scaffold/fixtures/unfinished/expected.txt",
    "rustfmt.toml" <= "scaffold/rustfmt.toml",
    "sdk/Cargo.toml" <= "scaffold/sdk-Cargo.toml.in",
    "sdk/src/bridge.rs" <= "sdk/bridge.rs",
    "sdk/src/lib.rs" <= "sdk/lib.rs",
    "sdk/src/lines.rs" <= "sdk/lines.rs",
    "sdk/src/manifest.rs" <= "sdk/manifest.rs",
    "sdk/src/report.rs" <= "sdk/report.rs",
    "sdk/src/skill.rs" <= "sdk/skill.rs",
    "src/lib.rs" <= "scaffold/src/lib.rs",
    "wit/plugin.wit" <= "wit/plugin.wit",
];

const LONGEST_NAME: usize = 64;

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
        validate(name)?;
        let dir = context.host.absolute(name);
        let wasm = format!("target/wasm32-unknown-unknown/release/{}.wasm", name.replace('-', "_"));
        if dir.symlink_metadata().is_ok() {
            return Err(taken(&dir));
        }
        if !self.dry_run {
            create(&dir, |text| text.replace("{{name}}", name).replace("{{wasm}}", &wasm))?;
        }
        let written = FILES.iter().map(|(path, _)| json::path(&dir.join(path))).collect();
        context.emit_change(self.dry_run, &View { name, path: json::path(&dir), written }, || {
            if self.dry_run {
                let lines = FILES.iter().map(|(path, _)| text!("Would write {name}/{path}", "将写入 {name}/{path}"));
                return lines.map(|line| context.say(&line) + "\n").collect();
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

/// The name must suit a plugin, a cargo package and a folder at once.
fn validate(name: &str) -> Result<()> {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    if name.len() <= LONGEST_NAME && name.starts_with(char::is_alphabetic) && name.split('-').all(is_word) {
        return Ok(());
    }
    Err(Error::usage(text!(
        "{name:?} cannot be a plugin's name. Use up to {LONGEST_NAME} lower-case letters, digits and single hyphens, starting with a letter, such as house-style. The project is made in the current folder.",
        "{name:?} 不能用作插件名。请使用以字母开头、最多 {LONGEST_NAME} 个字符的小写字母、数字和单个连字符，例如 house-style。项目会建在当前文件夹中。"
    )))
}

fn taken(dir: &Path) -> Error {
    let dir = dir.display();
    Error::usage(text!(
        "{dir} already exists, and was left as it is. Choose another name, or run this in another folder.",
        "{dir} 已存在，未作改动。请换一个名称，或在其他文件夹中运行。"
    ))
}

fn create(dir: &Path, fill: impl Fn(&str) -> String) -> Result<()> {
    fs::create_dir(dir).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => taken(dir),
        _ => Error::writing(dir, error),
    })?;
    let mut batch = Batch::default();
    let staged = FILES.iter().try_for_each(|(path, text)| batch.add(&dir.join(path), fill(text).as_bytes()));
    // The folder is ours, and half a project would stand in the way of a second try.
    staged.and_then(|()| batch.commit()).inspect_err(|_| drop(fs::remove_dir_all(dir)))
}
