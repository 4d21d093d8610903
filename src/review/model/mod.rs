//! Asks a language model for JSON. The model gets no tools, and its reply is only ever data.

mod calls;
mod failure;
mod form;
mod program;
mod prompt;
mod reply;
mod server;

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde::de::DeserializeOwned;

use self::calls::Calls;
pub use self::failure::Failure;
use self::failure::Miss;
use self::program::Program;
pub use self::prompt::Prompt;
use self::server::Server;
use crate::base::{Host, Text, files};
pub use crate::settings::model::Preset;
use crate::settings::{Settings, model};

/// This many refusals in a row are not about the prompts: a wrong model name gets HTTP 400 too.
const MOST_REFUSALS: usize = 5;
const PARALLEL_REQUESTS: usize = 4;
const PARALLEL_PROGRAMS: usize = 2;

/// For a preset that is used without `[model]`.
static DEFAULTS: LazyLock<model::Model> = LazyLock::new(model::Model::default);

enum Route<'a> {
    Server(Server<'a>),
    Program(Program<'a>),
}

/// One run's use of a model. Several threads may ask at once.
pub struct Model<'a> {
    pub config: &'a model::Model,
    route: Route<'a>,
    calls: Calls,
    refusals_in_a_row: AtomicUsize,
    has_answered: AtomicBool,
}

impl<'a> Model<'a> {
    /// The model of `[model]`, limited to `max_calls`.
    pub fn configured(host: &'a Host, settings: &'a Settings) -> Option<Self> {
        let config = settings.model.as_ref().filter(|config| config.enabled)?;
        Some(Self::new(
            host,
            settings,
            config,
            config.with,
            config.max_calls,
        ))
    }

    /// The preset's model, or else that of `[model]`, with no limit on calls.
    pub fn for_review(
        host: &'a Host,
        settings: &'a Settings,
        preset: Option<Preset>,
    ) -> Option<Self> {
        let config = match preset {
            Some(_) => settings.model.as_ref().unwrap_or(&DEFAULTS),
            None => settings.model.as_ref().filter(|config| config.enabled)?,
        };
        Some(Self::new(
            host,
            settings,
            config,
            preset.or(config.with),
            usize::MAX,
        ))
    }

    fn new(
        host: &'a Host,
        settings: &'a Settings,
        config: &'a model::Model,
        preset: Option<Preset>,
        most_calls: usize,
    ) -> Self {
        let origin = &settings.origin;
        let route = match (preset, &config.url) {
            (None, Some(url)) => Route::Server(Server::new(host, origin, config, url)),
            _ => Route::Program(Program {
                host,
                origin,
                preset,
                words: &config.command,
            }),
        };
        Self {
            config,
            route,
            calls: Calls::new(most_calls, config.timeout_seconds),
            refusals_in_a_row: AtomicUsize::new(0),
            has_answered: AtomicBool::new(false),
        }
    }

    /// How many questions to have under way at once.
    pub fn parallel_calls(&self) -> usize {
        match (self.config.parallel, &self.route) {
            (Some(parallel), _) => parallel.get(),
            (None, Route::Server(_)) => PARALLEL_REQUESTS,
            (None, Route::Program(_)) => PARALLEL_PROGRAMS,
        }
    }

    pub fn reviews_in_scans(&self) -> bool {
        self.config.guides
    }

    /// The model's name, or its program's. Addresses and arguments may hold secrets, so they are left out.
    pub fn label(&self) -> String {
        match &self.route {
            Route::Server(_) if self.config.name.is_empty() => "[model]".to_owned(),
            Route::Server(_) => self.config.name.clone(),
            Route::Program(program) => files::file_name(Path::new(program.name())),
        }
    }

    pub fn ask<T: DeserializeOwned>(&self, prompt: &Prompt) -> Result<T, Failure> {
        let outcome = match &self.route {
            Route::Server(server) => server.ask(prompt, &self.calls),
            Route::Program(program) => program.ask(prompt, &self.calls),
        };
        match outcome {
            Ok(reply) => {
                self.refusals_in_a_row.store(0, Ordering::Relaxed);
                self.has_answered.store(true, Ordering::Relaxed);
                reply::answer(&reply, &prompt.schema).map_err(Failure::BadReply)
            }
            Err(Miss::Filtered) => {
                let cause = text!(
                    "the model or its content filter refused this question",
                    "模型或其内容过滤器拒绝了这个问题"
                );
                // A filter that has let other prompts through is no reason to stop.
                if self.has_answered.load(Ordering::Relaxed) {
                    Err(Failure::BadReply(cause))
                } else {
                    Err(self.count_refusal(cause))
                }
            }
            Err(Miss::Refused(cause)) => Err(self.count_refusal(cause)),
            Err(Miss::Failed(failure)) => Err(failure),
        }
    }

    fn count_refusal(&self, cause: Text) -> Failure {
        let count = self.refusals_in_a_row.fetch_add(1, Ordering::Relaxed) + 1;
        if count < MOST_REFUSALS {
            return Failure::BadReply(cause);
        }
        Failure::Unreachable(text!(
            "{count} questions in a row were refused, so the model's name or settings may be wrong ({cause})",
            "连续 {count} 个问题被拒绝，模型名称或设置可能有误（{cause}）";
            cause
        ))
    }
}
