//! Runs another program, with no shell, a time limit and a bound on its output.

use std::io::{
    Read, Write, {self},
};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::{Host, Text, limits};
use crate::text::{escape, words};

pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Its output if it succeeded, or else its status and last words.
    pub fn into_stdout(self) -> Result<String, Text> {
        let last =
            [&self.stderr, &self.stdout].iter().find_map(|text| text.lines().rfind(|line| !line.trim().is_empty()));
        let last = last.map(|line| format!(": {}", words::clip(&escape::line(line), 200))).unwrap_or_default();
        match self.code {
            Some(0) => Ok(self.stdout),
            Some(code) => Err(text!("it exited with status {code}{last}", "退出状态为 {code}{last}")),
            None => Err(text!("it was killed{last}", "被信号终止{last}")),
        }
    }
}

/// A command with the host's environment and working directory. An empty `words` fails when it is run.
pub fn command<S: AsRef<str>>(host: &Host, words: &[S]) -> Command {
    let program = words.first().map_or("", AsRef::as_ref);
    let mut command = Command::new(program);
    command.args(words.iter().skip(1).map(AsRef::as_ref)).env_clear().envs(&host.vars).current_dir(&host.cwd);
    command
}

pub fn run(mut command: Command, input: &[u8], timeout: Duration) -> Result<Finished, Text> {
    // A group of its own, so that a time-out also ends what it started.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let program = command.get_program().to_string_lossy().into_owned();
    let failed = |error: io::Error| text!("cannot run `{program}` ({error})", "无法运行 `{program}`（{error}）");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
    let (stdin, input) = (child.stdin.take(), input.to_owned());
    // A program that does not read its input is within its rights.
    std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
    let (stdout, stderr) = (collect(child.stdout.take()), collect(child.stderr.take()));
    let started = Instant::now();
    let status = loop {
        match child.try_wait().map_err(failed)? {
            Some(status) => break status,
            None if started.elapsed() < timeout => std::thread::sleep(Duration::from_millis(10)),
            None => {
                kill(&mut child);
                let seconds = timeout.as_secs();
                return Err(text!(
                    "`{program}` did not finish within {seconds} s",
                    "`{program}` 未在 {seconds} 秒内结束"
                ));
            }
        }
    };
    // Something that it left running may hold the pipes open for ever.
    let [stdout, stderr] = [stdout, stderr].map(|chunks| {
        let bytes: Vec<u8> =
            std::iter::from_fn(|| chunks.recv_timeout(Duration::from_secs(1)).ok()).flatten().collect();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Ok(Finished { code: status.code(), stdout, stderr })
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut pipe, mut buffer) = (pipe?.take(limits::REPLY_BYTES), [0; 8192]);
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            sender.send(buffer[..length].to_vec()).ok()?;
        }
        drop(sender);
        io::copy(&mut pipe.into_inner(), &mut io::sink()).ok()
    });
    receiver
}

fn kill(child: &mut Child) {
    // Each of these fails only if the process has already gone.
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}
