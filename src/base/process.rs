//! Runs another program, with no shell, a time limit and a bound on its output.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::{Host, Text, decode, limits, shim};

pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Its output if it succeeded, or else its status and last words.
    pub fn into_stdout(self) -> Result<String, Text> {
        let last = [&self.stderr, &self.stdout]
            .iter()
            .find_map(|text| text.lines().rfind(|line| !line.trim().is_empty()));
        let shown = |line: &str| {
            line.trim()
                .chars()
                .filter(|c| !c.is_control())
                .take(200)
                .collect::<String>()
        };
        let last = last
            .map(|line| format!(": {}", shown(line)))
            .unwrap_or_default();
        match self.code {
            Some(0) => Ok(self.stdout),
            Some(code) => Err(text!(
                "it exited with status {code}{last}",
                "退出状态为 {code}{last}"
            )),
            None => Err(text!("it was killed{last}", "被信号终止{last}")),
        }
    }
}

/// A command with the host's environment and working directory. An empty `words` fails when it is run.
pub fn command<S: AsRef<str>>(host: &Host, words: &[S]) -> Command {
    let program = words.first().map_or("", AsRef::as_ref);
    let mut command = if cfg!(windows) {
        windows_command(host, program)
    } else {
        Command::new(program)
    };
    command
        .args(words.iter().skip(1).map(AsRef::as_ref))
        .env_clear()
        .envs(&host.vars)
        .current_dir(&host.cwd);
    command
}

/// `Command` tries only `.exe`, of all the endings in `PATHEXT`.
fn windows_command(host: &Host, program: &str) -> Command {
    let Some(file) = host.which(program) else {
        return Command::new(program);
    };
    let direct = shim::started_by(host, &file).unwrap_or_default();
    let mut command = Command::new(direct.first().unwrap_or(&file));
    command.args(direct.iter().skip(1));
    command
}

/// The first program of this name in `dirs`.
pub fn find_in(name: &str, dirs: &[PathBuf]) -> Option<PathBuf> {
    which::which_in_global(name, Some(std::env::join_paths(dirs).ok()?))
        .ok()?
        .next()
}

pub fn run(mut command: Command, input: &[u8], timeout: Duration) -> Result<Finished, Text> {
    let program = command.get_program().to_string_lossy().into_owned();
    let failed = |error: io::Error| {
        text!(
            "cannot run `{program}` ({error})",
            "无法运行 `{program}`（{error}）"
        )
    };
    log::info!("running {program}");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = Running::start(command).map_err(failed)?;
    if let Some(mut stdin) = child.0.stdin().take() {
        let input = input.to_owned();
        // A program that does not read its input is within its rights.
        std::thread::spawn(move || stdin.write_all(&input));
    }
    let stdout = collect(child.0.stdout().take());
    let stderr = collect(child.0.stderr().take());
    let Some(status) = child.wait(timeout).map_err(failed)? else {
        let seconds = timeout.as_secs();
        return Err(text!(
            "`{program}` did not finish within {seconds} s",
            "`{program}` 未在 {seconds} 秒内结束"
        ));
    };
    Ok(Finished {
        code: status.code(),
        stdout: text_of(&stdout),
        stderr: text_of(&stderr),
    })
}

/// A child in a group of its own, so that a time-out or Ctrl-C also ends what it started.
struct Running(Box<dyn process_wrap::std::ChildWrapper>);

impl Running {
    fn start(command: Command) -> io::Result<Self> {
        let mut command = process_wrap::std::CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let mut groups = super::interrupt::groups();
        let child = command.spawn()?;
        groups.push(child.id());
        Ok(Self(child))
    }

    /// `None` while it runs. A Windows job would also wait for whatever the child left running.
    fn status(&mut self) -> io::Result<Option<std::process::ExitStatus>> {
        if cfg!(windows) {
            self.0.inner_mut().try_wait()
        } else {
            self.0.try_wait()
        }
    }

    /// `None` if it had to be killed.
    fn wait(&mut self, timeout: Duration) -> io::Result<Option<std::process::ExitStatus>> {
        let started = Instant::now();
        while started.elapsed() < timeout {
            if let Some(status) = self.status()? {
                return Ok(Some(status));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        // It fails only if the process has gone by now.
        let _ = self.0.kill();
        Ok(None)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        super::interrupt::groups().retain(|&id| id != self.0.id());
    }
}

/// Something that the child left running may hold the pipe open for ever, so a second's silence ends it.
fn text_of(chunks: &mpsc::Receiver<Vec<u8>>) -> String {
    let bytes: Vec<u8> = std::iter::from_fn(|| chunks.recv_timeout(Duration::from_secs(1)).ok())
        .flatten()
        .collect();
    if cfg!(windows) {
        // Its own programs write in the console's code page.
        decode::decode(&bytes).0
    } else {
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut pipe = pipe?.take(limits::REPLY_BYTES);
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            sender.send(buffer[..length].to_vec()).ok()?;
        }
        drop(sender);
        io::copy(&mut pipe.into_inner(), &mut io::sink()).ok()
    });
    receiver
}
