//! Has the configured model write guides, and remembers what it wrote. Where it fails, the offline guide stands.

mod draft;

use std::collections::HashMap;
use std::path::PathBuf;

use draft::Draft;

use super::model::{Failure, Model};
use crate::base::hash::Fingerprint;
use crate::base::progress::Progress;
use crate::base::{Host, Language, Text, files, json, limits, write};
use crate::guides::compose::Guide;
use crate::skills::{Skill, SkillId};
use crate::store::cache::Cache;
use crate::text::secrets::Secrets;

#[derive(Default)]
pub struct Authored {
    /// By position in the library.
    pub guides: HashMap<SkillId, Guide>,
    /// The skills whose guides stay offline, and why.
    pub failures: Vec<(SkillId, Text)>,
}

pub struct Author<'a> {
    pub host: &'a Host,
    pub model: Model<'a>,
    pub secrets: &'a Secrets,
    pub language: Language,
    /// Without this it only reads its cache.
    pub may_call: bool,
}

/// A useless reply is remembered too, or every run would pay for it again.
type Cached = Result<Draft, Text>;

impl Author<'_> {
    /// Calls go to `wanted` in order, until the run's calls are used up.
    pub fn write(&self, skills: &[Skill], wanted: &[SkillId]) -> Authored {
        let mut authored = Authored::default();
        let progress = Progress::new("model", wanted.len());
        // Once the model is out of reach, asking again would only cost a time-out for each skill.
        let mut stopped: Option<Text> = None;
        for &id in wanted {
            progress.step();
            let skill = &skills[id];
            let cache = self.cache_file(&skills[id]);
            let cached = cache.as_ref().and_then(|path| {
                serde_json::from_slice::<Cached>(&files::read(path, limits::CONFIG_BYTES).ok()?)
                    .ok()
            });
            let draft = match (cached, &stopped) {
                (Some(cached), _) => cached,
                (None, _) if !self.may_call => continue,
                (None, Some(cause)) => Err(cause.clone()),
                (None, None) => match self.draft(skill) {
                    Ok(fresh) => {
                        // Without a cache the guide is merely asked for again.
                        let _ = cache
                            .map(|path| write::atomically(&path, json::pretty(&fresh).as_bytes()));
                        fresh
                    }
                    Err(failure) => Err(stopped.insert(failure.describe()).clone()),
                },
            };
            match draft {
                Ok(draft) => drop(authored.guides.insert(id, draft.into_guide(skill))),
                Err(cause) => authored.failures.push((id, cause)),
            }
        }
        authored
    }

    fn draft(&self, skill: &Skill) -> Result<Cached, Failure> {
        match self.model.ask::<Draft>(&draft::prompt(
            &self.secrets.mask(&skill.text),
            self.language,
        )) {
            Ok(draft) => Ok(draft.checked(self.language)),
            Err(Failure::BadReply(cause)) => Ok(Err(cause)),
            Err(other) => Err(other),
        }
    }

    fn cache_file(&self, skill: &Skill) -> Option<PathBuf> {
        let config = self.model.config;
        let model = format!(
            "{:?} {} {:?} {}",
            config.url, config.name, config.command, config.max_tokens
        );
        let key =
            Fingerprint::of([&skill.hash, self.language.code(), &model, draft::VERSION]).finish();
        Some(Cache::open(self.host)?.model_guide(&key))
    }
}
