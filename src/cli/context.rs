//! What every command is given: the host, the settings and the terminal.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::OnceLock;

use console::Term;
use jiff::Timestamp;
use jiff::civil::DateTime;
use serde::Serialize;

use super::{Format, Global, Where, table, views, wrap};
use crate::base::error::Status;
use crate::base::{Error, Host, Language, Result, Text, json};
use crate::commands::Job;
use crate::commands::scope::Scope;
use crate::rules::Pipeline;
use crate::settings::Settings;
use crate::text::escape;
use crate::text::hints::Hints;

/// Of a terminal that does not tell its size.
pub const USUAL_COLUMNS: usize = 80;

pub struct Context {
    pub host: Host,
    pub(super) global: Global,
    settings: OnceLock<Result<Settings>>,
    /// Those of the command's scope, once it has chosen one.
    hints: OnceLock<Hints>,
}

impl Context {
    pub(super) fn new(host: Host, global: Global) -> Self {
        let host = Host {
            uses_caches: !global.no_cache,
            ..host
        };
        Self {
            host,
            global,
            settings: OnceLock::new(),
            hints: OnceLock::new(),
        }
    }

    /// Loaded on first use, since some commands must work while the file is broken or missing.
    pub fn settings(&self) -> Result<&Settings> {
        self.settings
            .get_or_init(|| Settings::load(&self.host, self.global.rules.as_deref()))
            .as_ref()
            .map_err(Clone::clone)
    }

    pub fn language(&self) -> Language {
        let configured = || self.settings.get()?.as_ref().ok()?.language;
        self.global
            .language
            .or_else(configured)
            .or(self.host.locale())
            .unwrap_or_default()
    }

    pub(super) fn scope(&self, place: Where) -> Scope {
        let scope = self.scope_with_hints(place);
        self.hints.get_or_init(|| scope.hints.clone());
        scope
    }

    fn scope_with_hints(&self, place: Where) -> Scope {
        let mut scope = Scope {
            roots: place.roots,
            out: place.out,
            rules: self.global.rules.clone(),
            ..Scope::default()
        };
        scope.hints = super::hints(&scope);
        scope
    }

    /// Adds this run's `--rules`, `--root` and `--out` to the commands that a message advises.
    pub fn with_hints(&self, message: &str) -> String {
        self.hints().complete(message)
    }

    pub fn hints(&self) -> Cow<'_, Hints> {
        match self.hints.get() {
            Some(hints) => Cow::Borrowed(hints),
            None => Cow::Owned(self.scope_with_hints(Where::default()).hints),
        }
    }

    pub(super) fn job(&self, place: Where) -> Result<Job<'_>> {
        Ok(Job {
            host: &self.host,
            settings: self.settings()?,
            scope: self.scope(place),
        })
    }

    pub fn pipeline(&self) -> Result<Pipeline<'_>> {
        Pipeline::new(&self.host, self.settings()?)
    }

    pub fn wants_colour(&self) -> bool {
        anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
    }

    /// How wide the output may be. `None` for a pipe or a file, whose reader wants whole lines.
    pub fn columns(&self) -> Option<usize> {
        self.columns_of(&Term::stdout())
    }

    fn columns_of(&self, stream: &Term) -> Option<usize> {
        let asked = self.host.var("COLUMNS").and_then(|text| text.parse().ok());
        let measured = || {
            let size = stream.size_checked();
            size.map_or(USUAL_COLUMNS, |(_, columns)| columns.into())
        };
        asked
            .filter(|&columns| columns > 0)
            .or_else(|| stream.is_term().then(measured))
    }

    /// Fits lines of prose to the terminal.
    pub fn wrap(&self, text: &str) -> String {
        wrap::fill(text, self.columns())
    }

    /// Says it, fitted to the terminal.
    pub fn prose(&self, text: &Text) -> String {
        self.wrap(&self.say(text))
    }

    /// A table that fits the terminal. The first row is the heading.
    pub fn table(&self, rows: impl IntoIterator<Item = Vec<String>>) -> String {
        table::fit(rows, self.columns())
    }

    /// Relative where it is below the working directory, so that editors can follow it.
    pub fn shown_path(&self, path: &Path) -> String {
        json::path(path.strip_prefix(&self.host.cwd).unwrap_or(path))
    }

    /// As the operator's clock shows it.
    pub fn local_time(&self, time: Timestamp) -> DateTime {
        self.host.now().time_zone().to_datetime(time)
    }

    pub fn wants_json(&self) -> bool {
        self.global.format == Format::Json
    }

    pub fn say(&self, text: &Text) -> String {
        self.with_hints(text.get(self.language()))
    }

    /// Prints the result in the form that was asked for.
    pub fn emit(&self, view: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.wants_json() {
            self.print_raw(&views::document(view)?)
        } else {
            self.print(&text())
        }
    }

    /// As [`Self::emit`], for a command that has `--dry-run`.
    pub fn emit_change(
        &self,
        dry_run: bool,
        view: &impl Serialize,
        text: impl FnOnce() -> String,
    ) -> Result<()> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Change<V> {
            #[serde(flatten)]
            view: V,
            dry_run: bool,
        }
        self.emit(&Change { view, dry_run }, text)
    }

    /// Prints lines of text that may hold a skill's words.
    pub fn print(&self, text: &str) -> Result<()> {
        match text.trim_end() {
            "" => Ok(()),
            text => self.print_raw(&format!("{}\n", escape::terminal(text))),
        }
    }

    /// A reader that has gone away, as `head` does, is no error.
    pub fn print_raw(&self, text: &str) -> Result<()> {
        self.offer(text).map(drop)
    }

    /// Prints, and says whether a reader was still there.
    pub fn offer(&self, text: &str) -> Result<bool> {
        let mut stdout = io::stdout().lock();
        match stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush())
        {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::writing(Path::new("stdout"), error))
            }
            written => Ok(written.is_ok()),
        }
    }

    pub fn note(&self, text: &str) {
        let text = wrap::fill(&escape::terminal(text), self.columns_of(&Term::stderr()));
        // There is nowhere left to report a failure of stderr.
        let _ = writeln!(io::stderr(), "{text}");
    }

    /// Prints errors, and returns the status that they call for.
    pub fn complain(&self, errors: impl IntoIterator<Item = Error>) -> Status {
        self.complain_in(self.language(), errors)
    }

    pub fn complain_in(
        &self,
        language: Language,
        errors: impl IntoIterator<Item = Error>,
    ) -> Status {
        let print = |error: Error| {
            self.note(&format!(
                "{}{}",
                language.pick("error: ", "错误："),
                self.with_hints(error.message.get(language))
            ));
            error.status
        };
        errors.into_iter().map(print).max().unwrap_or(Status::Done)
    }
}
