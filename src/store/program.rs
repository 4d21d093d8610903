//! Which file a scheduler, OpenClaw or an agent is told to run: this program where it lasts, or else a copy of it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use semver::Version;

use crate::base::{Error, Host, Result, Text, files, limits, paths, write};

const NAME: &str = env!("CARGO_PKG_NAME");
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Lies beside the copy, and says which release that is.
const VERSION_FILE: &str = "version";

/// The program for others to call, today and after the next upgrade or cleaning.
pub struct Program {
    /// Never a link, since OpenClaw refuses one as its install policy.
    pub path: PathBuf,
    /// The copy that must be made or renewed first.
    pub pending: Option<PendingCopy>,
}

pub struct PendingCopy {
    from: PathBuf,
    pub to: PathBuf,
}

/// The file that this process runs from.
pub fn running() -> Result<PathBuf> {
    std::env::current_exe()
        .and_then(paths::canonical)
        .map_err(|error| Error::reading(Path::new(NAME), error))
}

/// The program's name on the PATH if that leads to it, since a package manager's link outlives an upgrade.
pub fn link_or(host: &Host, program: &Path) -> PathBuf {
    host.which(&files::file_name(program))
        .filter(|link| lasts(host, link))
        .filter(|link| paths::canonical(link).is_ok_and(|target| target == program))
        .unwrap_or_else(|| program.to_owned())
}

impl Program {
    /// Nothing is written.
    pub fn lasting(host: &Host) -> Result<Self> {
        let running = running()?;
        let (path, needs_copy) = if lasts(host, &running) {
            // What was set up before a move to this place may still call the copy.
            (running.clone(), older_copy(host).is_some())
        } else {
            let copy = copy_path(host)?;
            let is_stale = !has_same_bytes(&running, &copy);
            (copy, is_stale)
        };
        let mut pending = None;
        if needs_copy {
            pending = Some(PendingCopy {
                from: running,
                to: copy_path(host)?,
            });
        }
        Ok(Self { path, pending })
    }

    /// Makes the copy if one is needed, and returns what to tell the operator of it.
    pub fn keep(&self, host: &Host, dry_run: bool) -> Result<Option<Text>> {
        let Some(copy) = &self.pending else {
            return Ok(None);
        };
        let to = host.shorten(&copy.to);
        if dry_run {
            return Ok(Some(text!(
                "Would copy the program to {to}, where it outlasts package folders, caches and temporary files.",
                "将把程序复制到 {to}，使它不随软件包目录、缓存或临时文件一起消失。"
            )));
        }
        copy.make()?;
        Ok(Some(text!(
            "Copied the program to {to}, where it outlasts package folders, caches and temporary files. After an upgrade, `skill-guardian setup` renews the copy.",
            "已把程序复制到 {to}，使它不随软件包目录、缓存或临时文件一起消失。升级后可用 `skill-guardian setup` 更新这份副本。"
        )))
    }
}

impl PendingCopy {
    /// The old copy is replaced in one step, so a gate or job that starts meanwhile finds a whole program.
    pub fn make(&self) -> Result<()> {
        let dir = files::parent(&self.to);
        let copy = || -> io::Result<()> {
            let mut folders = fs::DirBuilder::new();
            let mut file = tempfile::Builder::new();
            // Whatever the umask, since OpenClaw refuses a program that others could replace.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
                folders.mode(0o755);
                file.permissions(fs::Permissions::from_mode(0o755));
            }
            folders.recursive(true).create(dir)?;
            let mut file = file.prefix(write::TEMPORARY_PREFIX).tempfile_in(dir)?;
            io::copy(&mut File::open(&self.from)?, file.as_file_mut())?;
            file.as_file().sync_all()?;
            let temporary = file.into_temp_path();
            replace(&temporary, &self.to)
        };
        copy().map_err(|error| Error::writing(&self.to, error))?;
        write::atomically(&dir.join(VERSION_FILE), format!("{VERSION}\n").as_bytes())
    }
}

/// Windows does not let a running program be replaced, but lets it be renamed.
fn replace(new: &Path, program: &Path) -> io::Result<()> {
    match write::rename(new, program) {
        Err(_) if cfg!(windows) && program.is_file() => {
            let aside = program.with_extension("old");
            write::rename(program, &aside)?;
            write::rename(new, program)
                .or_else(|error| write::rename(&aside, program).and(Err(error)))
        }
        outcome => outcome,
    }
}

/// A warning if there is a copy, and it is of an earlier release.
pub fn older_copy(host: &Host) -> Option<Text> {
    let copy = copy_path(host).ok().filter(|copy| copy.is_file())?;
    let record = files::read(&copy.with_file_name(VERSION_FILE), limits::CONFIG_BYTES).ok()?;
    let version = Version::parse(str::from_utf8(&record).ok()?.trim()).ok()?;
    let copy = host.shorten(&copy);
    (version < Version::parse(VERSION).ok()?).then(|| {
        text!(
            "warning: {copy}, the copy for the daily job, the gate and the chat skill, is still version {version}. Run `skill-guardian setup` to renew it.",
            "警告：供定时任务、安装把关和对话 Skill 使用的副本 {copy} 仍是 {version} 版。请运行 `skill-guardian setup` 更新它。"
        )
    })
}

fn copy_path(host: &Host) -> Result<PathBuf> {
    let name = format!("{NAME}{}", std::env::consts::EXE_SUFFIX);
    Ok(host.data_dir()?.join("bin").join(name))
}

fn lasts(host: &Host, program: &Path) -> bool {
    !is_in_node_package(program) && !is_in_python_cache(program) && !is_in_scratch(host, program)
}

/// Even a global package moves or goes with the version of Node, and Homebrew lets a group write above it.
fn is_in_node_package(program: &Path) -> bool {
    program.iter().any(|name| name == "node_modules")
}

/// `uvx` and `pipx run` make an environment inside a tagged cache. A lasting environment may hold a tag itself.
fn is_in_python_cache(program: &Path) -> bool {
    program
        .ancestors()
        .skip_while(|dir| !dir.join("pyvenv.cfg").is_file())
        .skip(1)
        .any(|dir| dir.join("CACHEDIR.TAG").is_file())
}

fn is_in_scratch(host: &Host, program: &Path) -> bool {
    let named = ["TMPDIR", "TEMP", "TMP", "XDG_RUNTIME_DIR"].map(|name| host.var(name));
    let usual = ["/tmp", "/var/tmp"];
    let mut folders: Vec<PathBuf> = (named.into_iter().flatten().chain(usual))
        .map(|folder| host.absolute(folder))
        .collect();
    folders.extend(host.cache_dir().map(|ours| files::parent(&ours).to_owned()));

    let is_in = |path: &Path, folder: &Path| {
        path.starts_with(folder) || paths::canonical(folder).is_ok_and(|it| path.starts_with(it))
    };
    // Where the data folder is as short-lived, a copy would gain nothing.
    let holds_data = |folder: &Path| host.data_dir().is_ok_and(|data| is_in(&data, folder));
    (folders.iter()).any(|folder| is_in(program, folder) && !holds_data(folder))
}

/// A copy that cannot be read is as good as none.
fn has_same_bytes(program: &Path, copy: &Path) -> bool {
    let size = |path: &Path| fs::metadata(path).ok().map(|metadata| metadata.len());
    files::is_program(copy)
        && size(program) == size(copy)
        && matches!((fs::read(program), fs::read(copy)), (Ok(ours), Ok(theirs)) if ours == theirs)
}
