//! Why a plugin did not load or did not answer, in words for its operator.

use std::fmt::Display;

use crate::base::{Error, Text};
use crate::text::escape;

/// The last lines of a plugin's log that a failure shows.
const LOG_LINES: usize = 5;

pub type Failed = Box<Failure>;

#[derive(Debug)]
pub struct Failure {
    cause: Text,
    fix: Text,
    log: Vec<String>,
    /// The limit that it reached, if that is the cause.
    pub limit: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Fuel,
    Time,
    Memory,
    Tables,
    Instances,
    Output,
    Findings,
}

impl Failure {
    pub fn new(cause: Text, fix: Text) -> Failed {
        Box::new(Self {
            cause,
            fix,
            log: Vec::new(),
            limit: None,
        })
    }

    /// A fault that only the plugin's author can mend.
    pub fn bug(cause: Text) -> Failed {
        let fix = text!(
            "Tell the plugin's author, or set `enabled = false` in its [[plugin]].",
            "请告知插件作者，或在它的 [[plugin]] 中设置 `enabled = false`。"
        );
        Self::new(cause, fix)
    }

    pub fn past(limit: Limit) -> Failed {
        let (key, cause) = match limit {
            Limit::Fuel => (
                "fuel",
                text!(
                    "it ran out of fuel, as an endless loop does",
                    "它耗尽了燃料，可能是死循环"
                ),
            ),
            Limit::Time => ("seconds", text!("it ran out of time", "它超时了")),
            Limit::Memory => (
                "memory_mib",
                text!("it asked for too much memory", "它申请的内存过多"),
            ),
            Limit::Tables => (
                "table_entries",
                text!("it asked for too many table entries", "它申请的表项过多"),
            ),
            Limit::Instances => (
                "instances",
                text!("it made too many instances", "它创建的实例过多"),
            ),
            Limit::Output => (
                "output_kib",
                text!("its output is too large", "它的输出过大"),
            ),
            Limit::Findings => (
                "findings",
                text!("it gave too many findings", "它给出的问题过多"),
            ),
        };
        let fix = text!(
            "If it really needs more, raise `limits.{key}` in its [[plugin]].",
            "如果确有需要，请调高它的 [[plugin]] 中的 `limits.{key}`。"
        );
        Box::new(Self {
            cause,
            fix,
            log: Vec::new(),
            limit: Some(limit),
        })
    }

    pub fn keep_log(&mut self, lines: &[String]) {
        self.log = lines[lines.len().saturating_sub(LOG_LINES)..].to_vec();
    }

    pub fn cause(&self) -> &Text {
        &self.cause
    }

    /// `what` says which plugin failed at what, and `more` is whole sentences on what else went wrong.
    pub fn report(&self, what: &Text, more: &Text) -> Error {
        let cause = &self.cause;
        let fix = &self.fix;
        let log: String = self
            .log
            .iter()
            .map(|line| format!("\n  log: {line}"))
            .collect();
        Error::incomplete(
            text!("{what}: {cause}.{more} {fix}{log}", "{what}：{cause}。{more}{fix}{log}"; what, cause, more, fix),
        )
    }
}

pub fn forbidden_import(import: &str) -> Failed {
    let import = plain(import);
    Failure::new(
        text!(
            "it imports `{import}`, and plugins get no WASI: no files, network, clock or environment",
            "它导入了 `{import}`，而插件没有 WASI：不能访问文件、网络、时钟或环境变量"
        ),
        text!(
            "Build it for wasm32-unknown-unknown, or with WASI turned off.",
            "请以 wasm32-unknown-unknown 为目标构建，或关闭 WASI。"
        ),
    )
}

/// Words that a plugin had a hand in, as one line of bounded length with no control codes.
pub fn plain(text: impl Display) -> String {
    const MOST_CHARS: usize = 1000;
    let text = text.to_string();
    match text.char_indices().nth(MOST_CHARS) {
        Some((end, _)) => escape::line(&text[..end]) + "…",
        None => escape::line(&text),
    }
}
