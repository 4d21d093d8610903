//! Brings a store's skills here. Only a folder that is exactly as sync left it is ever replaced.

use super::fetch::{Fetched, Tools};
use super::links::Link;
use super::store::SharedStore;
use super::transfer::{Outcome, Transfer, refuse_odd_folder, refuse_odd_name};
use crate::agents::Library;
use crate::agents::known::shared_root;
use crate::base::error::suggestion;
use crate::base::{Error, Result, Text};
use crate::rules::Pipeline;
use crate::skills::bundle::{Bundle, Packer, is_taken};
use crate::store::history::{self, History};

impl SharedStore<'_> {
    /// These skills, or else all but those that the settings skip. One that fails does not stop the others.
    pub fn pull(&mut self, library: &Library, names: &[String]) -> Result<Vec<Result<Transfer>>> {
        let host = self.host;
        let settings = self.settings;
        let tools = Tools {
            library,
            pipeline: Pipeline::new(host, settings)?,
            packer: Packer::new(settings)?,
            walker: self.scope.walker(host, settings)?,
        };
        let mut known = self.bucket.skills()?;
        if let Some(name) = names.iter().find(|name| !known.contains(name)) {
            let address = &self.bucket.address;
            let hint = suggestion(name, known.iter().map(String::as_str));
            return Err(Error::usage(
                text!("{address} has no skill `{name}`.{hint}", "{address} 中没有 Skill `{name}`。{hint}"; hint),
            ));
        }
        known.retain(|name| {
            names.contains(name) || (names.is_empty() && !settings.sync.skip.contains(name))
        });
        Ok(known
            .iter()
            .filter_map(|name| self.pull_one(name, &tools).transpose())
            .collect())
    }

    fn pull_one(&mut self, name: &str, tools: &Tools) -> Result<Option<Transfer>> {
        let Some(head) = self.bucket.head(name)? else {
            return Ok(None);
        };
        refuse_odd_name(name)?;
        let done = |outcome| Transfer::new(name, outcome, &head);
        let link = self.link(name, tools.library)?;
        refuse_odd_folder(&link.dir)?;
        let local = tools
            .packer
            .pack_folder(&link.dir, &tools.walker)?
            .map(|(_, bundle)| bundle);
        let here = local.as_ref().map(Bundle::hash);
        if here == head.hash {
            if link.arriving.is_some() && !self.dry_run {
                history::tidy(self.host, &link.dir)?;
            }
            if !link.has_seen(&head) {
                self.remember(name, link.at_revision(&head, here))?;
            }
            return Ok(Some(done(Outcome::Unchanged)));
        }
        // A withdrawal does not concern a skill that never came from the store.
        if here.is_some() && (link.has_seen(&head) || (link.revision == 0 && head.hash.is_none())) {
            return Ok(Some(done(Outcome::Unchanged)));
        }
        let unshared = local
            .as_ref()
            .and_then(|local| self.unshared_if_unedited(&link, local, tools));
        if unshared.is_none()
            && let Some(reason) = self.reason_to_keep(&link, &here)
        {
            return Ok(Some(done(Outcome::Kept).with(reason)));
        }
        let (mut bundle, remark) = match self.fetch(name, &link, &head, tools)? {
            Fetched::Passed(bundle, remark) => (bundle, remark),
            Fetched::Refused(cause) => return Ok(Some(done(Outcome::Refused).with(cause))),
        };
        let hash = head.hash.as_ref().map(|_| bundle.hash());
        let validated = head.validated && hash == head.hash;
        if hash.is_some() {
            for (path, file) in unshared.into_iter().flat_map(|unshared| unshared.files) {
                bundle.files.entry(path).or_insert(file);
            }
        }
        if !self.dry_run {
            let arriving = Link {
                stored: link.base().cloned(),
                hash: here,
                arriving: hash.as_ref().map(|_| bundle.hash()),
                ..link.clone()
            };
            self.install(name, arriving, &bundle, tools)?;
            self.remember(name, link.at_revision(&head, hash))?;
        }
        let outcome = if head.hash.is_some() {
            Outcome::Pulled
        } else {
            Outcome::Withdrawn
        };
        Ok(Some(Transfer {
            remark,
            validated,
            ..done(outcome)
        }))
    }

    /// The link is stored first, so that the next pull knows the files of an interrupted one for its own.
    fn install(&mut self, name: &str, link: Link, bundle: &Bundle, tools: &Tools) -> Result<()> {
        self.remember(name, link.clone())?;
        let ensure_unchanged = |now: Option<&Bundle>| {
            if now.map(Bundle::hash) == link.hash {
                return Ok(());
            }
            Err(Error::incomplete(text!(
                "`{name}` changed during the pull. Run again.",
                "`{name}` 在拉取期间被修改。请重试。"
            )))
        };
        History::open(self.host, self.settings)?.replace(
            &link.dir,
            bundle,
            &tools.walker,
            ensure_unchanged,
        )?;
        Ok(())
    }

    /// Earlier releases shared nothing in `cache/` or `logs/`, and shared some files that are now private. A folder that
    /// differs from its last revision only in those was not edited. Returns the files that the store has never had.
    fn unshared_if_unedited(&self, link: &Link, local: &Bundle, tools: &Tools) -> Option<Bundle> {
        if link.hash == Some(local.hash()) {
            return None;
        }
        // Without that revision there is no proof, and the folder is kept as an edited one.
        let base = self.bucket.download(link.base()?).ok()?;
        let mut unshared = Bundle::default();
        for path in base.changed_paths(local) {
            match (base.files.get(path), local.files.get(path)) {
                (None, Some(file)) if tools.packer.is_in_volatile_folder(path) => {
                    unshared.files.insert(path.clone(), file.clone());
                }
                (Some(file), None) if tools.packer.is_private(path, file) => {}
                _ => return None,
            }
        }
        Some(unshared)
    }

    /// `here` is the hash of the skill in the link's folder, if there is one.
    fn reason_to_keep(&self, link: &Link, here: &Option<String>) -> Option<Text> {
        let dir = self.host.shorten(&link.dir);
        let what = match here {
            None if is_taken(&link.dir) => {
                text!(
                    "{dir} is a link, a file or a folder of other skills",
                    "{dir} 是链接、文件，或存放着其他 Skill"
                )
            }
            None => return None,
            Some(_) if *here == link.hash || *here == link.arriving => return None,
            Some(_) if link.revision == 0 => text!("{dir} is a local skill", "{dir} 是本地 Skill"),
            Some(_) => text!("{dir} was edited here", "{dir} 在本机被修改过"),
        };
        Some(
            text!("{what}. To follow the store, move it away.", "{what}。要与存储保持一致，请先移走它。"; what),
        )
    }

    /// Where the skill is or would go. One that sync has never touched has revision 0.
    fn link(&self, name: &str, library: &Library) -> Result<Link> {
        let shared = shared_root(self.host, self.settings).map(|root| root.join(name));
        // A push may come from a folder that no agent loads, such as a checkout. That is its owner's alone.
        let is_installed = |link: &&Link| {
            library.at_path(&link.dir).is_some()
                || shared
                    .as_ref()
                    .is_ok_and(|dir| dir.exists() && link.dir == *dir)
        };
        if let Some(link) = self
            .links
            .get(&self.bucket.address, name)
            .iter()
            .rfind(is_installed)
        {
            return Ok(link.clone());
        }
        let local = library
            .names
            .get(name)
            .into_iter()
            .flatten()
            .find(|&&id| !library.is_shipped(id));
        let dir = match local {
            Some(&id) => library.skills[id].dir().to_owned(),
            None => shared?,
        };
        Ok(Link {
            dir,
            revision: 0,
            stored: None,
            hash: None,
            arriving: None,
        })
    }

    fn remember(&mut self, name: &str, link: Link) -> Result<()> {
        if self.dry_run {
            Ok(())
        } else {
            self.links.set(&self.bucket.address, name, link)
        }
    }
}
