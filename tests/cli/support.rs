//! A scratch home, and the binary run inside it with a bare environment.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub const SKILLS: &str = ".openclaw/workspace/skills";
pub const GUIDES: &str = ".openclaw/workspace/skills/user-guides";
pub const REGISTRY: &str = ".openclaw/workspace/memory/skill-registry.json";
pub const RULES: &str = ".config/skill-guardian/rules.toml";

pub const WEATHER: &str = include_str!("../../examples/skills/weather/SKILL.md");
pub const ROOMS: &str = include_str!("../../examples/skills/meeting-rooms/SKILL.md");
pub const RECIPES: &str = include_str!("../../examples/skills/pantry-chef/SKILL.md");
pub const INTERNAL: &str = include_str!("../../examples/skills/pipeline-doctor/SKILL.md");

pub struct Home {
    pub dir: PathBuf,
    pub env: BTreeMap<String, String>,
    _guard: tempfile::TempDir,
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(
            self.status, status,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}

impl Home {
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let dir = guard.path().canonicalize().unwrap();
        let env = [("HOME", dir.to_str().unwrap()), ("PATH", "/usr/bin:/bin")];
        Self {
            env: env
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .into(),
            dir,
            _guard: guard,
        }
    }

    /// A home with OpenClaw and these skills in its workspace.
    pub fn with(skills: &[(&str, &str)]) -> Self {
        let home = Self::new();
        fs::create_dir_all(home.path(SKILLS)).unwrap();
        for (folder, text) in skills {
            home.skill(folder, text);
        }
        home
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.dir.join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn skill(&self, folder: &str, content: impl AsRef<[u8]>) -> PathBuf {
        self.write(format!("{SKILLS}/{folder}/SKILL.md"), content)
    }

    #[track_caller]
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn remove(&self, relative: impl AsRef<Path>) {
        let path = self.path(relative);
        if path.is_dir() {
            fs::remove_dir_all(path)
        } else {
            fs::remove_file(path)
        }
        .unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, link: impl AsRef<Path>, target: impl AsRef<Path>) {
        fs::create_dir_all(self.path(&link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(link)).unwrap();
    }

    #[cfg(unix)]
    pub fn program(&self, relative: impl AsRef<Path>, script: &str) -> PathBuf {
        use std::os::unix::fs::PermissionsExt;
        let path = self.write(relative, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Every file below a folder, by its path relative to that.
    pub fn tree(&self, relative: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
        let top = self.path(relative);
        let files = walkdir::WalkDir::new(&top)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file());
        let name = |path: &Path| {
            path.strip_prefix(&top)
                .unwrap()
                .to_string_lossy()
                .into_owned()
        };
        files
            .map(|file| (name(file.path()), fs::read(file.path()).unwrap()))
            .collect()
    }

    /// The names of the numbered guides.
    pub fn guides(&self) -> Vec<String> {
        self.tree(GUIDES)
            .into_keys()
            .filter(|name| name.starts_with(char::is_numeric) && name.ends_with(".md"))
            .collect()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skill-guardian"));
        command
            .args(arguments)
            .env_clear()
            .envs(&self.env)
            .current_dir(&self.dir)
            .stdin(Stdio::null());
        command
    }

    /// Runs a command line, split as a shell would.
    pub fn run(&self, line: &str) -> Ran {
        let words = shlex::split(line).unwrap();
        self.command(&words.iter().map(String::as_str).collect::<Vec<_>>())
            .output()
            .unwrap()
            .into()
    }

    /// The same under a shell's `ulimit`, with the line's own redirections. A file that grows too large is an error, not a signal.
    #[cfg(unix)]
    pub fn run_limited(&self, ulimit: &str, line: &str) -> Ran {
        let script = format!("trap '' XFSZ; ulimit {ulimit} && exec \"$0\" {line}");
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", &script, env!("CARGO_BIN_EXE_skill-guardian")])
            .env_clear()
            .envs(&self.env);
        shell
            .current_dir(&self.dir)
            .stdin(Stdio::null())
            .output()
            .unwrap()
            .into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).exits(0).stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --format json")).exits(0).json()
    }
}

pub fn skill(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n\n# {name}\n")
}

/// One key of each object in a list, as text.
pub fn column(rows: &Value, key: &str) -> Vec<String> {
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| text(&row[key]))
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}
