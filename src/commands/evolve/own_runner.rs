//! A runner that is the operator's own command.

use std::process::Command;

use crate::agents::preset::{Preset, Reply, Stage};
use crate::base::{Error, Host, Result, files, json, limits};
use crate::settings::Settings;

const STEPS_FILE: &str = "steps.json";

pub struct OwnRunner<'a> {
    pub settings: &'a Settings,
    pub words: &'a [String],
}

impl Preset for OwnRunner<'_> {
    fn product(&self) -> Option<&'static str> {
        None
    }

    fn skills_dir(&self) -> &'static str {
        "skills"
    }

    fn command(&self, host: &Host, stage: &Stage) -> Result<Command> {
        let fill = |word: &String| {
            word.replace("{workspace}", &json::path(stage.workspace))
                .replace("{state}", &json::path(stage.state))
        };
        let words: Vec<String> = self.words.iter().map(fill).collect();
        Ok(self.settings.origin.command(host, &words))
    }

    fn reply(&self, stage: &Stage, stdout: String) -> Result<Reply> {
        let text = files::read_text(&stage.state.join(STEPS_FILE), limits::REPLY_BYTES)?;
        let effort = text.map(|text| serde_json::from_str(&text)).transpose();
        // The parser's own words may quote the file.
        let effort = effort.map_err(|_| {
            let example = r#"{"steps": 7, "failedSteps": 2}"#;
            Error::incomplete(text!(
                "its {STEPS_FILE} is not of the form {example}",
                "其 {STEPS_FILE} 不符合 {example} 的格式"
            ))
        })?;
        Ok(Reply {
            answer: stdout,
            effort,
        })
    }
}
