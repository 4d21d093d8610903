//! Writes a new plugin's project.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::base::write::Batch;
use crate::base::{Error, Host, Result};

macro_rules! embedded {
    ($($path:literal <= $source:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../plugins/", $source)))),*]
    };
}

type Files = &'static [(&'static str, &'static str)];

/// What every project has. It carries the contract, and in Rust the SDK, so it builds with neither published.
const COMMON: Files = embedded![
    "fixtures/finished/SKILL.md" <= "scaffold/fixtures/finished/SKILL.md",
    "fixtures/unfinished/SKILL.md" <= "scaffold/fixtures/unfinished/SKILL.md",
    "fixtures/unfinished/expected.txt" <= "scaffold/fixtures/unfinished/expected.txt",
    "wit/plugin.wit" <= "wit/plugin.wit",
];

const JAVASCRIPT: Files = embedded![
    ".gitignore" <= "scaffold-js/gitignore",
    "README.md" <= "scaffold-js/README.md",
    "package.json" <= "scaffold-js/package.json.in",
    "src/plugin.js" <= "scaffold-js/src/plugin.js",
];

const RUST: Files = embedded![
    ".gitignore" <= "scaffold/gitignore",
    "Cargo.toml" <= "scaffold/Cargo.toml.in",
    "README.md" <= "scaffold/README.md",
    "sdk/Cargo.toml" <= "scaffold/sdk-Cargo.toml.in",
    "sdk/src/bridge.rs" <= "sdk/bridge.rs",
    "sdk/src/lib.rs" <= "sdk/lib.rs",
    "sdk/src/lines.rs" <= "sdk/lines.rs",
    "sdk/src/manifest.rs" <= "sdk/manifest.rs",
    "sdk/src/report.rs" <= "sdk/report.rs",
    "sdk/src/skill.rs" <= "sdk/skill.rs",
    "src/lib.rs" <= "scaffold/src/lib.rs",
];

const LONGEST_NAME: usize = 64;

#[derive(Clone, Copy)]
pub enum Toolchain {
    Rust,
    JavaScript,
}

pub struct Project {
    pub dir: PathBuf,
    /// Relative to `dir`, like `wasm`.
    pub files: Vec<&'static str>,
    /// Where the build will leave the plugin.
    pub wasm: String,
}

pub fn run(host: &Host, name: &str, toolchain: Toolchain, dry_run: bool) -> Result<Project> {
    validate(name)?;
    let dir = host.absolute(name);
    let (own, wasm) = match toolchain {
        Toolchain::Rust => (
            RUST,
            format!(
                "target/wasm32-unknown-unknown/release/{}.wasm",
                name.replace('-', "_")
            ),
        ),
        Toolchain::JavaScript => (JAVASCRIPT, format!("{name}.wasm")),
    };
    let mut files = [COMMON, own].concat();
    files.sort_unstable();
    if dir.symlink_metadata().is_ok() {
        return Err(taken(&dir));
    }
    if !dry_run {
        create(&dir, &files, |text| {
            text.replace("{{name}}", name).replace("{{wasm}}", &wasm)
        })?;
    }
    Ok(Project {
        dir,
        files: files.iter().map(|(path, _)| *path).collect(),
        wasm,
    })
}

/// The name must suit a plugin, a cargo package and a folder at once.
fn validate(name: &str) -> Result<()> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'))
    };
    if name.len() <= LONGEST_NAME
        && name.starts_with(char::is_alphabetic)
        && name.split('-').all(is_word)
    {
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

fn create(dir: &Path, files: &[(&str, &str)], fill: impl Fn(&str) -> String) -> Result<()> {
    fs::create_dir(dir).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => taken(dir),
        _ => Error::writing(dir, error),
    })?;
    let mut batch = Batch::default();
    let staged = files
        .iter()
        .try_for_each(|(path, text)| batch.add(&dir.join(path), fill(text).as_bytes()));
    // The folder is ours, and half a project would stand in the way of a second try.
    staged
        .and_then(|()| batch.commit())
        .inspect_err(|_| drop(fs::remove_dir_all(dir)))
}
