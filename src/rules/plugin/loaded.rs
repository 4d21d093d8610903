//! One plugin that has been compiled and has accepted its settings.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use wasmtime::{Engine, Store};

use super::budget::Budget;
use super::checker::{Answer, Checker};
use super::compile;
use super::failure::{Failed, Failure, plain};
use super::sandbox::{self, Instance, Linked, Log, State};
use super::validate::Manifest;
use crate::base::{Error, Host, Text};
use crate::settings::plugins::{Limits, PluginEntry};

pub struct Plugin {
    pub manifest: Manifest,
    pub sha256: String,
    pub(super) path: PathBuf,
    linked: Linked,
    /// As JSON.
    settings: String,
    pub(super) limits: Limits,
    log: Mutex<Log>,
}

pub enum LoadError {
    Broken(Error),
    /// The plugin works, and says this of its settings.
    Rejects(Text),
}

impl LoadError {
    pub(super) fn broken(path: &Path, failure: &Failure) -> Self {
        let path = path.display();
        let what = text!("plugin {path} did not load", "插件 {path} 未能加载");
        Self::Broken(failure.report(&what, &Text::default()))
    }
}

impl Plugin {
    /// Loads the file at `path` with the pin, settings and limits of `entry`.
    pub fn load(
        host: &Host,
        path: &Path,
        entry: &PluginEntry,
    ) -> std::result::Result<Self, LoadError> {
        Self::load_in(&mut None, host, path, entry)
    }

    /// Makes the engine if there is none yet.
    pub(super) fn load_in(
        engine: &mut Option<Engine>,
        host: &Host,
        path: &Path,
        entry: &PluginEntry,
    ) -> std::result::Result<Self, LoadError> {
        let settings = entry.settings_as_json();
        let budget = Budget::new(&entry.limits, 0);
        let mut load = || -> std::result::Result<_, Failed> {
            let engine = match engine {
                Some(engine) => engine,
                None => engine.insert(sandbox::engine()?),
            };
            let (component, sha256) = compile::file(host, engine, path, entry.sha256.as_deref())?;
            let linked = Linked::new(&component)?;
            let mut instance = linked.start(budget)?;
            let manifest =
                Manifest::new(instance.call(budget, |guest, store| guest.describe(store))?)?;
            let answer = instance.call(budget, |guest, store| guest.configure(store, &settings))?;
            Ok((sha256, linked, manifest, answer))
        };
        let (sha256, linked, manifest, answer) =
            load().map_err(|failure| LoadError::broken(path, &failure))?;
        if let Err(reason) = answer {
            let name = &manifest.name;
            let reason = plain(reason);
            let reason = reason.trim_end_matches('.');
            return Err(LoadError::Rejects(text!(
                "plugin `{name}` rejects its settings: {reason}.",
                "插件 `{name}` 不接受它的设置：{reason}。"
            )));
        }
        Ok(Self {
            manifest,
            sha256,
            path: path.to_owned(),
            linked,
            settings,
            limits: entry.limits,
            log: Mutex::default(),
        })
    }

    /// The latest lines that it logged since this was last called.
    pub fn take_log(&self) -> Vec<String> {
        self.log
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take()
    }

    pub(super) fn label(&self) -> Text {
        let name = &self.manifest.name;
        let path = self.path.display();
        text!("plugin `{name}` ({path})", "插件 `{name}`（{path}）")
    }

    /// A new instance, configured.
    pub(super) fn start(&self) -> std::result::Result<Instance, Failed> {
        let budget = Budget::new(&self.limits, 0);
        let configured = self.ask(self.linked.start(budget)?, budget, |guest, store| {
            guest.configure(store, &self.settings)
        });
        Ok(configured?.0)
    }

    /// Gives the instance back only if the call went well.
    pub(super) fn ask<T>(
        &self,
        mut instance: Instance,
        budget: Budget,
        call: impl FnOnce(&Checker, &mut Store<State>) -> wasmtime::Result<Answer<T>>,
    ) -> std::result::Result<(Instance, T), Failed> {
        let answer = instance.call(budget, call);
        let lines = instance.take_log();
        let answer = answer.and_then(|answer| {
            answer.map_err(|reason| {
                let reason = plain(reason);
                let mut failure = Failure::bug(text!(
                    "it returned an error ({reason})",
                    "它返回了错误（{reason}）"
                ));
                failure.keep_log(&lines);
                failure
            })
        });
        for line in lines {
            self.log
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(line);
        }
        Ok((instance, answer?))
    }
}
