//! Finds the plugin that a project has built, and whether its sources have changed since.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use crate::base::{Error, Host, Result, files, limits};
use crate::text::escape;

const TARGET: &str = "wasm32-unknown-unknown";

pub struct Build {
    pub file: PathBuf,
    /// A shell command that builds it.
    pub command: String,
    sources: Vec<PathBuf>,
}

impl Build {
    pub fn of(host: &Host, project: &Path) -> Result<Self> {
        let build = if !project.join("Cargo.toml").exists() && project.join("package.json").exists()
        {
            by_npm(project)?
        } else {
            by_cargo(host, project)?
        };
        if build.file.is_file() {
            return Ok(build);
        }
        let file = files::file_name(&build.file);
        let command = build.command;
        Err(Error::usage(text!(
            "{file} has not been built. Run: {command}",
            "{file} 尚未构建。请运行：{command}"
        )))
    }

    /// A source file that was changed after the build.
    pub fn newer_source(&self) -> Option<&PathBuf> {
        let modified = |path: &Path| {
            path.metadata()
                .and_then(|metadata| metadata.modified())
                .ok()
        };
        let built = modified(&self.file)?;
        self.sources
            .iter()
            .find(|source| modified(source) > Some(built))
    }
}

fn by_npm(project: &Path) -> Result<Build> {
    #[derive(Deserialize)]
    struct Package {
        name: String,
    }
    let manifest = project.join("package.json");
    let text = files::read_text(&manifest, limits::CONFIG_BYTES)?.unwrap_or_default();
    let package: Package = serde_json::from_str(&text)
        .map_err(|error| Error::reading(&manifest, error).into_usage())?;
    let unscoped = package.name.rsplit('/').next().unwrap_or_default();
    Ok(Build {
        file: project.join(format!("{unscoped}.wasm")),
        command: inside(project, "npm run build"),
        sources: usual_sources(project),
    })
}

fn by_cargo(host: &Host, project: &Path) -> Result<Build> {
    let manifest = project.join("Cargo.toml");
    let shown = project.display();
    let cargo = files::read_text(&manifest, limits::CONFIG_BYTES)?
        .map(|text| text.parse::<toml::Table>())
        .transpose()
        .map_err(|error| {
            let cause = error.message();
            Error::usage(text!(
                "the Cargo.toml in {shown} is not valid TOML: {cause}. Correct it.",
                "{shown} 中的 Cargo.toml 不是合法的 TOML：{cause}。请修正。"
            ))
        })?;
    let name = ["lib", "package"]
        .iter()
        .find_map(|table| cargo.as_ref()?.get(*table)?.get("name")?.as_str());
    let Some(name) = name else {
        return Err(Error::usage(text!(
            "{shown} has no Cargo.toml or package.json that names a package. Name a plugin's project folder, or its .wasm file.",
            "{shown} 中没有写明包名的 Cargo.toml 或 package.json。请指定插件的项目文件夹或 .wasm 文件。"
        )));
    };
    let targets: Vec<PathBuf> = match host.var("CARGO_TARGET_DIR") {
        Some(dir) => vec![project.join(dir), host.absolute(dir)],
        // A member of a workspace is built into the workspace's folder.
        None => project
            .ancestors()
            .filter(|dir| dir.join("Cargo.toml").is_file())
            .map(|dir| dir.join("target"))
            .collect(),
    };
    let file = format!("{}.wasm", name.replace('-', "_"));
    let mut places = targets
        .iter()
        .map(|dir| dir.join(TARGET).join("release").join(&file));
    let file = places
        .find(|path| path.is_file())
        .unwrap_or_else(|| project.join("target").join(&file));
    // Cargo's own list leaves out files of tests, a change in which rebuilds nothing.
    let mut sources = compiled_from(&file)?;
    if !sources.iter().any(|source| source.starts_with(project)) {
        sources = usual_sources(project);
    }
    sources.push(manifest);
    Ok(Build {
        file,
        command: inside(project, &format!("cargo build --release --target {TARGET}")),
        sources,
    })
}

/// The files in the Makefile rule that cargo writes beside what it builds.
fn compiled_from(file: &Path) -> Result<Vec<PathBuf>> {
    let rule =
        files::read_text(&file.with_extension("d"), limits::CONFIG_BYTES)?.unwrap_or_default();
    let sources = rule.split_once(": ").map_or("", |(_, sources)| sources);
    Ok(sources
        .replace("\\ ", "\0")
        .split_whitespace()
        .map(|source| source.replace('\0', " ").into())
        .collect())
}

fn usual_sources(project: &Path) -> Vec<PathBuf> {
    ["src", "sdk", "wit"]
        .iter()
        .flat_map(|dir| WalkDir::new(project.join(dir)).sort_by_file_name())
        .flatten()
        .filter(|entry| {
            entry.file_type().is_file() && !files::file_name(entry.path()).starts_with('.')
        })
        .map(walkdir::DirEntry::into_path)
        .collect()
}

fn inside(project: &Path, command: &str) -> String {
    format!(
        "cd {} && {command}",
        escape::shell(&project.to_string_lossy())
    )
}
