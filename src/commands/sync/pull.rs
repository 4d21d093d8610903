//! Brings a store's skills here. Only a folder that is exactly as sync left it is ever replaced.

use super::links::Link;
use super::revisions::Revision;
use super::store::SharedStore;
use super::transfer::{Outcome, Transfer};
use crate::agents::Library;
use crate::agents::known::shared_root;
use crate::agents::openclaw::install_policy::Decision;
use crate::base::{Error, Result, Text, files};
use crate::commands::gate::policy::Policy;
use crate::commands::sync::transfer::{refuse_odd_folder, refuse_odd_name};
use crate::commands::vet;
use crate::rules::Pipeline;
use crate::settings::rules::Severity;
use crate::skills::bundle::{Bundle, Packer, is_taken};
use crate::skills::walk::Walker;
use crate::store::history::{self, History};

struct Tools<'a> {
    library: &'a Library,
    pipeline: Pipeline<'a>,
    packer: Packer,
    walker: Walker,
}

/// The files to install, with anything to say about them; or why the rules refuse them.
enum Fetched {
    Passed(Bundle, Option<Text>),
    Refused(Text),
}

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
            let hint = crate::base::error::suggestion(name, known.iter().map(String::as_str));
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
                self.remember(
                    name,
                    Link {
                        revision: head.number,
                        stored: head.hash.clone(),
                        hash: here,
                        arriving: None,
                        ..link
                    },
                )?;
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
            self.remember(
                name,
                Link {
                    stored: link.base().cloned(),
                    hash: here.clone(),
                    arriving: hash.as_ref().map(|_| bundle.hash()),
                    ..link.clone()
                },
            )?;
            History::open(self.host, self.settings)?.replace(
                &link.dir,
                &bundle,
                &tools.walker,
                |now| {
                    if now.map(Bundle::hash) == here {
                        Ok(())
                    } else {
                        Err(Error::incomplete(text!(
                            "`{name}` changed during the pull. Run again.",
                            "`{name}` 在拉取期间被修改。请重试。"
                        )))
                    }
                },
            )?;
            self.remember(
                name,
                Link {
                    revision: head.number,
                    stored: head.hash.clone(),
                    hash,
                    arriving: None,
                    ..link
                },
            )?;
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

    fn fetch(&self, name: &str, link: &Link, head: &Revision, tools: &Tools) -> Result<Fetched> {
        let Some(hash) = &head.hash else {
            return Ok(Fetched::Passed(Bundle::default(), None));
        };
        let sent = self.bucket.download(hash)?;
        let staged = sent.stage()?;
        // Packed again by this machine's settings, so that no key file comes in, whoever wrote to the store.
        let packed = tools.packer.pack_folder(staged.path(), &tools.walker)?;
        let bundle = packed.map(|(_, bundle)| bundle).filter(|bundle| {
            // One without a name of its own goes by its folder's.
            bundle
                .skill(std::path::Path::new(name))
                .is_some_and(|skill| skill.name == name)
        });
        let Some(bundle) = bundle else {
            return Ok(Fetched::Refused(text!(
                "it holds no skill of that name",
                "其中没有同名的 Skill"
            )));
        };
        let vetted = vet::vet(
            self.host,
            self.settings,
            self.scope,
            &tools.pipeline,
            bundle.stage()?.path(),
            &files::file_name(&link.dir),
            vet::Arrival::Revision,
        )?;
        if let Some(failure) = vetted.failures.first() {
            let cause = &failure.message;
            return Err(Error::incomplete(
                text!("`{name}` was not pulled, since it could not be checked: {cause}", "未能检查 `{name}`，因此没有拉取：{cause}"; cause),
            ));
        }
        let grounds = Policy::new(self.settings, &tools.pipeline)
            .judge(&vetted)
            .grounds;
        let blocked = grounds
            .iter()
            .find(|ground| ground.decision == Decision::Block)
            .map(|ground| (&ground.rule, &ground.message));
        let error = vetted
            .findings
            .iter()
            .find(|flaw| flaw.severity == Severity::Error)
            .map(|flaw| (&flaw.rule, &flaw.message));
        if let Some((rule, message)) = blocked.or(error) {
            return Ok(Fetched::Refused(
                text!("{message} [{rule}]", "{message} [{rule}]"; message),
            ));
        }
        let mut remarks: Vec<Text> = grounds
            .into_iter()
            .take(1)
            .map(|ground| ground.message)
            .collect();
        let left_out = Text::list(&sent.changed_paths(&bundle), 5);
        if !left_out.is_empty() {
            remarks.push(
                text!("without {left_out}, as [scan] says here", "按本机的 [scan] 设置未写入 {left_out}"; left_out),
            );
        }
        let remark =
            Text::each(|language| language.list(remarks.iter().map(|remark| remark.get(language))));
        Ok(Fetched::Passed(
            bundle,
            Some(remark).filter(|remark| !remark.is_empty()),
        ))
    }
}
