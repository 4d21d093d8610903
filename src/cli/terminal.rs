//! Questions that are answered with one line.

use std::io::{BufRead, Write};
use std::path::Path;

use crate::base::{Error, Language, Result, Text};
use crate::text::escape;

const COLUMNS: usize = 80;

pub struct Terminal<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    pub language: Language,
}

impl<'a> Terminal<'a> {
    pub fn new(input: &'a mut dyn BufRead, output: &'a mut dyn Write, language: Language) -> Self {
        Self {
            input,
            output,
            language,
        }
    }

    /// Starts a paragraph.
    pub fn begin(&mut self, text: &Text) -> Result<()> {
        self.write("\n")?;
        self.say(text)
    }

    pub fn say(&mut self, text: &Text) -> Result<()> {
        self.write(&(wrap(text.get(self.language)) + "\n"))
    }

    /// Asks until `read` accepts the answer. An empty line stands for `usual`.
    pub fn ask<T>(
        &mut self,
        question: &Text,
        usual: &str,
        read: impl Fn(&str) -> std::result::Result<T, Text>,
    ) -> Result<T> {
        let question = question.get(self.language);
        let colon = self.language.pick(": ", "：");
        let prompt = match usual {
            "" => format!("{question}{colon}"),
            _ => format!("{question} [{usual}]{colon}"),
        };
        loop {
            self.write(&prompt)?;
            let line = self.read_line()?;
            match read(if line.is_empty() { usual } else { &line }) {
                Ok(answer) => return Ok(answer),
                Err(objection) => self.say(&objection)?,
            }
        }
    }

    pub fn confirm(&mut self, question: &Text, usual: bool) -> Result<bool> {
        let question = text!("{question} (y/n)", "{question}(y/n)"; question);
        self.ask(
            &question,
            if usual { "y" } else { "n" },
            |line| match line.to_lowercase().as_str() {
                "y" | "yes" | "是" | "好" | "要" => Ok(true),
                "n" | "no" | "否" | "不" | "不要" => Ok(false),
                _ => Err(text!("Answer y or n.", "请输入 y 或 n。")),
            },
        )
    }

    /// The first choice is the suggested one.
    pub fn choose<T: Clone>(&mut self, choices: &[(T, Text)]) -> Result<T> {
        for (number, (_, label)) in (1..).zip(choices) {
            self.write(&format!("  {number}. {}\n", label.get(self.language)))?;
        }
        let most = choices.len();
        self.ask(&text!("Number", "序号"), "1", |line| {
            let at = line.parse().ok().and_then(|it: usize| it.checked_sub(1));
            let choice = at.and_then(|at| choices.get(at));
            choice.map(|(value, _)| value.clone()).ok_or_else(|| {
                text!(
                    "Give a number from 1 to {most}.",
                    "请输入 1 到 {most} 之间的数字。"
                )
            })
        })
    }

    fn read_line(&mut self) -> Result<String> {
        let mut line = Vec::new();
        let read = self.input.read_until(b'\n', &mut line);
        if read.map_err(|error| Error::reading(Path::new("stdin"), error))? == 0 {
            self.write("\n")?;
            return Err(Error::usage(text!(
                "the input ended before the last question. Nothing was changed.",
                "问题尚未答完，输入就已结束。未做任何改动。"
            )));
        }
        Ok(String::from_utf8_lossy(&line).trim().to_owned())
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.output
            .write_all(escape::terminal(text).as_bytes())
            .and_then(|()| self.output.flush())
            .map_err(|error| Error::writing(Path::new("stdout"), error))
    }
}

/// A long path stays whole.
pub fn wrap(text: &str) -> String {
    super::wrap::fill(text, Some(COLUMNS))
}
