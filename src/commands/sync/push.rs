//! Advances a skill in the store: to what is here, or back to what it was.

use std::path::Path;

use super::links::Link;
use super::revisions::Revision;
use super::store::SharedStore;
use super::transfer::{Outcome, Transfer};
use crate::base::{Error, Result, decode};
use crate::commands::sync::transfer::{refuse_odd_folder, refuse_odd_name};
use crate::skills::Skill;
use crate::skills::bundle::{Bundle, LeftOut, Packed, Packer, Reason};
use crate::text::escape;

impl SharedStore<'_> {
    /// With `force`, it supersedes a revision that this machine has not seen; that one stays in the store.
    pub fn push(
        &mut self,
        skill: &Skill,
        is_validated: impl Fn(&str) -> bool,
        force: bool,
    ) -> Result<Transfer> {
        let name = &skill.name;
        if skill.is_command {
            let file = skill.path.display();
            return Err(Error::usage(text!(
                "{file} is a command file, and only a skill's folder can be shared. Make it the SKILL.md of a folder of its own.",
                "{file} 是命令文件，而只有 Skill 文件夹才能共享。请把它改成某个独立文件夹中的 SKILL.md。"
            )));
        }
        refuse_odd_name(name).map_err(Error::into_usage)?;
        refuse_odd_folder(skill.dir()).map_err(Error::into_usage)?;
        let Packed { bundle, left_out } = self.shareable(skill)?;
        let hash = bundle.hash();
        let head = self.bucket.head(name)?;
        // A folder that sync has never touched is taken for a copy of the one that it touched last.
        let links = self.links.get(&self.bucket.address, name);
        let link = links
            .iter()
            .find(|link| link.is_at(skill.dir()))
            .or(links.last());
        let has_seen = |head| link.is_some_and(|link| link.has_seen(head));
        let (outcome, revision) = match &head {
            Some(head) if head.hash.as_ref() == Some(&hash) => {
                if !self.dry_run {
                    // Its bundle may have been lost or damaged since.
                    self.bucket.upload(&bundle)?;
                }
                (Outcome::Unchanged, head.clone())
            }
            Some(head) if head.hash.is_some() && !has_seen(head) && !force => {
                return Err(overtaken(name, head.number));
            }
            _ => {
                let next = Revision::after(
                    head.as_ref(),
                    Some(hash.clone()),
                    is_validated(&hash),
                    self.host.now().timestamp(),
                );
                if !self.dry_run {
                    self.bucket.upload(&bundle)?;
                    self.advance(name, &next)?;
                }
                (Outcome::Pushed, next)
            }
        };
        if !self.dry_run {
            let link = Link {
                dir: skill.dir().to_owned(),
                revision: revision.number,
                stored: revision.hash.clone(),
                hash: Some(hash),
                arriving: None,
            };
            self.links.set(&self.bucket.address, name, link)?;
        }
        Ok(Transfer {
            left_out,
            ..Transfer::new(name, outcome, &revision)
        })
    }

    /// Whether this version is the store's current one, or ever was.
    pub fn has_had(&self, name: &str, hash: &str) -> Result<bool> {
        for number in (1..=self.bucket.head(name)?.map_or(0, |head| head.number)).rev() {
            if self.bucket.revision(name, number)?.hash.as_deref() == Some(hash) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the version before the current one current again, or withdraws a skill that had none.
    pub fn roll_back(&mut self, name: &str) -> Result<Transfer> {
        let address = &self.bucket.address;
        let head = self
            .bucket
            .head(name)?
            .filter(|head| head.previous > 0)
            .ok_or_else(|| {
                Error::usage(text!(
                    "{address} has no earlier version of `{name}`. To change it, edit it and push.",
                    "{address} 中没有 `{name}` 的更早版本。如需修改，请编辑后推送。"
                ))
            })?;
        let earlier = self.bucket.revision(name, head.previous)?;
        let mut next = Revision::after(
            Some(&head),
            earlier.hash,
            earlier.validated,
            self.host.now().timestamp(),
        );
        next.previous = earlier.previous;
        if !self.dry_run {
            self.advance(name, &next)?;
        }
        Ok(Transfer::new(name, Outcome::RolledBack, &next))
    }

    /// If the store's current version is `from`, replaces it with `to`, which `dir` has gone back to. An empty `to`
    /// withdraws the skill.
    pub fn take_back(
        &mut self,
        name: &str,
        dir: &Path,
        from: &str,
        to: &Bundle,
    ) -> Result<Option<Transfer>> {
        let Some(head) = self
            .bucket
            .head(name)?
            .filter(|head| head.hash.as_deref() == Some(from))
        else {
            return Ok(None);
        };
        let hash = (!to.files.is_empty()).then(|| to.hash());
        let earlier = (head.previous > 0)
            .then(|| self.bucket.revision(name, head.previous))
            .transpose()?;
        let mut next = Revision::after(
            Some(&head),
            hash.clone(),
            false,
            self.host.now().timestamp(),
        );
        // A later rollback must not bring back what this one takes away.
        (next.validated, next.previous) = match earlier.filter(|earlier| earlier.hash == hash) {
            Some(earlier) => (earlier.validated, earlier.previous),
            None => (false, head.previous),
        };
        if hash.is_some() {
            self.refuse_secrets(name, to)?;
            self.bucket.upload(to)?;
        }
        self.advance(name, &next)?;
        let link = Link {
            dir: dir.to_owned(),
            revision: next.number,
            stored: hash.clone(),
            hash,
            arriving: None,
        };
        self.links.set(&self.bucket.address, name, link)?;
        Ok(Some(Transfer::new(name, Outcome::RolledBack, &next)))
    }

    fn advance(&self, name: &str, next: &Revision) -> Result<()> {
        if self.bucket.advance(name, next)? {
            Ok(())
        } else {
            Err(overtaken(name, next.number))
        }
    }

    fn shareable(&self, skill: &Skill) -> Result<Packed> {
        let packed = Packer::new(self.settings)?.pack(skill)?;
        let name = &skill.name;
        let losses = packed.losses();
        if losses.iter().any(|loss| loss.reason == Reason::TooMany) {
            return Err(Error::usage(text!(
                "`{name}` cannot be shared whole: it has too many files. List those that it does not need under `[scan] ignore`.",
                "`{name}` 无法完整共享：文件过多。请把不需要的文件写入 `[scan] ignore`。"
            )));
        }
        if !losses.is_empty() {
            let paths = LeftOut::list(losses, 5);
            return Err(Error::usage(text!(
                "`{name}` cannot be shared whole, because of {paths}. Mend that, or list it under `[scan] ignore`.",
                "`{name}` 无法完整共享，原因是 {paths}。请处理，或把它写入 `[scan] ignore`。";
                paths
            )));
        }
        self.refuse_secrets(name, &packed.bundle)?;
        Ok(packed)
    }

    /// Nothing can be taken out of a store again.
    fn refuse_secrets(&self, name: &str, bundle: &Bundle) -> Result<()> {
        let secrets = self.settings.masker()?;
        match bundle.files.iter().find(|(_, file)| {
            secrets
                .find(&decode::decode(&file.bytes).0)
                .next()
                .is_some()
        }) {
            None => Ok(()),
            Some((path, _)) => Err(Error::usage(text!(
                "`{name}` was not pushed: {path} holds what looks like a real key. Move it to a .env file, which is never shared.",
                "未推送 `{name}`：{path} 含有疑似真实的密钥。请把它移到 .env 文件中，该文件不会被共享。"
            ))),
        }
    }
}

fn overtaken(name: &str, revision: u64) -> Error {
    let name = escape::shell(name);
    Error::incomplete(text!(
        "{name} was not pushed: someone else pushed revision {revision} first. To take theirs, move your copy away and `sync pull`; to replace it, `sync push {name} --force`.",
        "未推送 {name}：别人先推送了第 {revision} 版。要采用对方的版本，请移走本地副本后 `sync pull`；要取代它，请用 `sync push {name} --force`。"
    ))
}
