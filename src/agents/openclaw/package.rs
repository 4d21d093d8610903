//! OpenClaw's installed package, which holds its bundled skills, and the PATH that it runs with.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::document::read_json;
use crate::base::json::{self, Record};
use crate::base::{Error, Host, Result, files, limits, paths, process};

const VERSION: u64 = 1;

/// Remembered by each scan, because cron's PATH may not lead to it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Package {
    version: u64,
    pub dir: PathBuf,
    /// The `openclaw` command.
    pub program: PathBuf,
    /// The PATH on which it was found.
    pub search_path: Vec<PathBuf>,
}

impl Package {
    pub fn find(host: &Host) -> Option<Self> {
        let on_path = host.which("openclaw").and_then(|program| {
            Some(Self {
                version: VERSION,
                dir: package_of(&program)?,
                program,
                search_path: host.search_path(),
            })
        });
        on_path.or_else(|| {
            let known = Self::remembered(host)?;
            // An upgrade may have moved the package from under the same command.
            let dir = package_of(&known.program)
                .or_else(|| is_package(&known.dir).then(|| known.dir.clone()))?;
            Some(Self { dir, ..known })
        })
    }

    pub fn remember(&self, host: &Host) -> Result<()> {
        let path = record_path(host)?;
        match json::open::<Self>(&path, VERSION)
            .map_err(|error| Error::incomplete(error.message))?
        {
            Record::Found(known) if known == *self => Ok(()),
            _ => json::save(&path, self),
        }
    }

    fn remembered(host: &Host) -> Option<Self> {
        match json::open(&record_path(host).ok()?, VERSION) {
            Ok(Record::Found(package)) => Some(package),
            _ => None,
        }
    }
}

fn record_path(host: &Host) -> Result<PathBuf> {
    Ok(host.data_dir()?.join("openclaw-package.json"))
}

/// npm links the command into the package; pnpm and installers write a script that names it.
fn package_of(program: &Path) -> Option<PathBuf> {
    let real = paths::canonical(program).ok()?;
    let beside = files::parent(program);
    let script = files::read_text(&real, limits::MIB / 16)
        .ok()
        .flatten()
        .unwrap_or_default();
    // A `.cmd` file names it from its own folder.
    let script = script.replace("%~dp0\\", "").replace('\\', "/");
    let named = script
        .split(['"', '\'', '\n'])
        .filter(|word| word.contains("/openclaw/"));
    let named = named.map(|word| beside.join(word.trim().trim_start_matches("$basedir/")));
    let usual = ["../lib/node_modules/openclaw", "node_modules/openclaw"]
        .map(|relative| beside.join(relative));
    let within = |path: PathBuf| {
        path.ancestors()
            .take(4)
            .find(|dir| is_package(dir))
            .and_then(|dir| paths::canonical(dir).ok())
    };
    [real.clone()]
        .into_iter()
        .chain(named)
        .chain(usual)
        .find_map(within)
}

fn is_package(dir: &Path) -> bool {
    read_json(&dir.join("package.json")).is_some_and(|manifest| manifest["name"] == "openclaw")
}

/// OpenClaw adds the usual homes of programs to its PATH before it looks for any.
pub fn widened_path(host: &Host, package: Option<&Package>) -> Result<Vec<PathBuf>> {
    const FIXED: [&str; 6] = [
        "/usr/bin",
        "/bin",
        "/usr/local/bin",
        "/opt/homebrew/bin",
        "/home/linuxbrew/.linuxbrew/bin",
        "/home/linuxbrew/.linuxbrew/sbin",
    ];
    const IN_HOME: [&str; 8] = [
        ".local/bin",
        ".linuxbrew/bin",
        ".linuxbrew/sbin",
        ".npm-global/bin",
        ".local/share/pnpm/bin",
        ".local/share/pnpm",
        ".bun/bin",
        ".yarn/bin",
    ];
    const IN_VARIABLE: [(&str, &str); 4] = [
        ("PNPM_HOME", ""),
        ("PNPM_HOME", "bin"),
        ("NPM_CONFIG_PREFIX", "bin"),
        ("XDG_BIN_HOME", ""),
    ];
    let home = host.home()?;
    let mut dirs =
        package.map_or_else(|| host.search_path(), |package| package.search_path.clone());
    let node = process::find_in("node", &dirs);
    dirs.extend(node.and_then(|node| Some(paths::canonical(&node).ok()?.parent()?.to_owned())));
    dirs.extend(host.search_path());
    dirs.extend(FIXED.map(PathBuf::from));
    dirs.extend(IN_HOME.map(|dir| home.join(dir)));
    dirs.extend(
        IN_VARIABLE
            .iter()
            .filter_map(|(name, below)| Some(Path::new(host.var(name)?).join(below))),
    );
    let data = host
        .var("XDG_DATA_HOME")
        .map_or_else(|| home.join(".local/share"), PathBuf::from);
    dirs.push(
        host.var("MISE_DATA_DIR")
            .map_or_else(|| data.join("mise"), PathBuf::from)
            .join("shims"),
    );
    if cfg!(target_os = "macos") {
        dirs.extend(["Library/pnpm/bin", "Library/pnpm"].map(|dir| home.join(dir)));
    }
    dirs.sort();
    dirs.dedup();
    dirs.retain(|dir| dir.is_dir());
    Ok(dirs)
}
