//! The stages of a scan up to and including the rules.

use jiff::Timestamp;

use crate::agents::Library;
use crate::agents::discovery::{Discovery, Reach};
use crate::base::json::Record;
use crate::base::write::Lock;
use crate::base::{Language, Result, files};
use crate::commands::Job;
use crate::commands::scope::Scope;
use crate::guides::compose::Composer;
use crate::guides::folder::GuidesFolder;
use crate::guides::templates::Templates;
use crate::rules::{Assessment, Focus, Pipeline, Wanted};
use crate::store::cache::{Cache, ScanCache};
use crate::store::locations::Locations;
use crate::store::registry::Registry;
use crate::store::registry::compare::{Changes, compare};
use crate::text::language::language_of_most;

pub const EVERYTHING: &[Wanted] = &[
    Wanted::Visibility,
    Wanted::Category,
    Wanted::Pairs,
    Wanted::Findings,
];

#[derive(Clone, Copy)]
pub struct Options {
    /// `--language`.
    pub language: Option<Language>,
    pub dry_run: bool,
    pub with_guides: bool,
}

/// What every stage draws on.
pub struct Scan<'a> {
    pub job: &'a Job<'a>,
    pub options: Options,
    pub locations: Locations,
    pub(super) started: Timestamp,
    pub pipeline: Pipeline<'a>,
    pub(super) templates: Templates,
    pub(super) composer: Composer,
    pub(super) cache: Option<ScanCache>,
}

/// What earlier scans left.
pub struct Stored {
    pub registry: Registry,
    /// Why the registry could not be parsed.
    pub registry_damage: Option<String>,
    pub folder: GuidesFolder,
}

pub struct Compared {
    library: Library,
    stored: Stored,
    changes: Changes,
}

pub struct Judged {
    pub library: Library,
    pub stored: Stored,
    pub changes: Changes,
    pub assessment: Assessment,
    /// The guides' language.
    pub language: Language,
}

impl Judged {
    pub(super) fn into_compared(self) -> Compared {
        Compared {
            library: self.library,
            stored: self.stored,
            changes: self.changes,
        }
    }
}

impl<'a> Scan<'a> {
    /// Loads all that the settings can get wrong. It takes no lock, since a wrong call must write nothing.
    pub fn prepare(job: &'a Job<'a>, options: Options) -> Result<Self> {
        // The time comes first, so that a plugin replaced while it loads is not taken to have run.
        let started = job.host.now().timestamp();
        let pipeline = job.pipeline()?;
        let templates = Templates::load(job.settings)?;
        let composer = Composer::new(job.settings)?;
        let locations = job.locations()?;
        let cache = Cache::open(job.host)
            .and_then(|cache| cache.of_scans(job.settings, &locations.registry));
        Ok(Self {
            job,
            options,
            locations,
            started,
            pipeline,
            templates,
            composer,
            cache,
        })
    }

    /// Finds the skills, and takes the registry's lock unless nothing will be written.
    pub fn discover(&self) -> Result<(Discovery, Option<Lock>)> {
        let dir = files::parent(&self.locations.registry);
        let writes = !self.options.dry_run;
        // The first scan has no folder to lock yet, and makes one only once it has something to keep there.
        let mut lock = (writes && dir.exists())
            .then(|| Lock::take(dir))
            .transpose()?;
        let scope = Scope {
            reach: Reach::Tracked,
            ..self.job.scope.clone()
        };
        let discovery = scope.discover(self.job.host, self.job.settings)?;
        let inventory = &discovery.inventory;
        if writes && lock.is_none() && (inventory.blind.is_empty() || !inventory.found.is_empty()) {
            lock = Some(Lock::take(dir)?);
        }
        Ok((discovery, lock))
    }

    pub fn read(&mut self, discovery: Discovery) -> Result<(Library, Stored)> {
        let read_library = || -> Result<Library> {
            let Some(memos) = self.cache.as_ref().map(ScanCache::load_memos) else {
                return Library::read(discovery, self.job.settings);
            };
            let mut library = Library::read_knowing(discovery, self.job.settings, &memos.hashes)?;
            memos.hand_out(&mut library.skills);
            Ok(library)
        };
        let (library, stored) = rayon::join(read_library, || self.open_stored());
        let library = library?;
        let stored = stored?;
        let answers = self.pipeline.answers()?;
        if !self.options.dry_run
            && crate::review::upgrade::take_in_cached_guides(
                self.job.host,
                &library,
                &stored.registry,
                &stored.folder.ledger,
                answers,
            )?
        {
            self.pipeline.forget_answers();
        }
        Ok((library, stored))
    }

    /// A renamed skill is compared with what was known under its old name.
    pub fn compare(&self, library: Library, mut stored: Stored) -> Compared {
        let mut changes = compare(&library, &stored.registry);
        let renamed = super::renames::find(self.job, &library, &stored.registry, &changes);
        if !renamed.is_empty() {
            for (new, old) in &renamed {
                stored.registry.rename(old, new);
            }
            changes = compare(&library, &stored.registry);
            for new in renamed.keys() {
                changes.changed.entry(new.clone()).or_default();
            }
            changes.renamed = renamed;
        }
        Compared {
            library,
            stored,
            changes,
        }
    }

    pub fn apply_rules(&self, compared: Compared, wanted: &[Wanted]) -> Judged {
        let Compared {
            library,
            stored,
            changes,
        } = compared;
        let all = vec![true; library.skills.len()];
        let focus = Focus {
            findings: &all,
            // A first report also counts the overlaps among the skills that the predecessor knew.
            pairs: if stored.registry.version == 0 {
                &all
            } else {
                &changes.arrived
            },
            newcomers: &changes.arrived,
        };
        let assessment = self.pipeline.run_on(&library, &focus, wanted);
        let language = self.language_of_guides(&library, &stored);
        Judged {
            library,
            stored,
            changes,
            assessment,
            language,
        }
    }

    pub(super) fn open_stored(&self) -> Result<Stored> {
        let (registry, registry_damage) = match Registry::open(&self.locations.registry)? {
            Record::Found(registry) => (registry, None),
            Record::Damaged(cause) => (Registry::default(), Some(cause)),
            Record::Missing => (Registry::default(), None),
        };
        Ok(Stored {
            registry,
            registry_damage,
            folder: GuidesFolder::open(&self.locations.guides)?,
        })
    }

    pub(super) fn language_of_guides(&self, library: &Library, stored: &Stored) -> Language {
        let own = library.primaries().filter(|&id| !library.is_shipped(id));
        self.job
            .settings
            .language
            .or(stored.registry.language)
            .or(self.options.language)
            .or_else(|| stored.folder.language())
            .or(self.job.host.locale())
            .or_else(|| language_of_most(own.map(|id| library.skills[id].description.as_str())))
            .unwrap_or_default()
    }
}
