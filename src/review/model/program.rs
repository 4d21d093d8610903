//! Asks a program: the operator's `command`, or a preset's.

use std::process::Command;

use super::calls::Calls;
use super::failure::{Failure, Miss, blames_content};
use super::prompt::Prompt;
use crate::agents::openclaw;
use crate::base::{Host, process};
use crate::settings::Origin;
use crate::settings::model::Preset;

const PLACEHOLDER: &str = "{prompt}";
/// The system starts no program with an argument of this size.
const ARGUMENT_BYTES: usize = if cfg!(target_os = "linux") {
    128 * 1024
} else if cfg!(windows) {
    32_000
} else {
    256 * 1024
};

pub struct Program<'a> {
    pub host: &'a Host,
    pub origin: &'a Origin,
    /// It is used in place of `words`.
    pub preset: Option<Preset>,
    pub words: &'a [String],
}

impl Program<'_> {
    pub fn name(&self) -> &str {
        match self.preset {
            Some(Preset::Openclaw) => openclaw::cli::PROGRAM,
            None => self.words.first().map_or("", String::as_str),
        }
    }

    /// The text of the model's reply.
    pub fn ask(&self, prompt: &Prompt, calls: &Calls) -> Result<String, Miss> {
        let text = prompt.as_text();
        let command = self.command(&text);
        if command.get_args().any(|word| word.len() >= ARGUMENT_BYTES) {
            return Err(Miss::Failed(Failure::BadReply(text!(
                "the prompt is too long for a program's argument; use `url`, or a `command` that reads stdin",
                "提示词太长，无法作为程序参数传递；请改用 `url`，或从标准输入读取的 `command`"
            ))));
        }
        let input = if self.reads_stdin() {
            text.as_bytes()
        } else {
            &[]
        };
        let finished = process::run(command, input, calls.take()?).map_err(Failure::Unreachable)?;
        let said = format!("{}\n{}", finished.stderr, finished.stdout);
        match finished.into_stdout() {
            Ok(output) => Ok(openclaw::cli::inference_reply(&output).unwrap_or(output)),
            Err(_) if blames_content(&said) => Err(Miss::Filtered),
            Err(_) if openclaw::cli::prompt_was_refused(&said) => Err(Miss::Refused(text!(
                "OpenClaw's model rejected this question, or gave an empty reply",
                "OpenClaw 的模型拒绝了这个问题，或回复为空"
            ))),
            Err(cause) => Err(Failure::Unreachable(cause).into()),
        }
    }

    fn reads_stdin(&self) -> bool {
        self.preset.is_none() && !self.words.iter().any(|word| word.contains(PLACEHOLDER))
    }

    fn command(&self, prompt: &str) -> Command {
        match self.preset {
            Some(Preset::Openclaw) => openclaw::cli::infer(self.host, prompt),
            None => {
                let words: Vec<String> = self
                    .words
                    .iter()
                    .map(|word| word.replace(PLACEHOLDER, prompt))
                    .collect();
                self.origin.command(self.host, &words)
            }
        }
    }
}
