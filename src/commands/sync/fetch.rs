//! Downloads a revision, and has this machine's rules vet it.

use std::path::Path;

use super::links::Link;
use super::revisions::Revision;
use super::store::SharedStore;
use crate::agents::Library;
use crate::agents::openclaw::install_policy::Decision;
use crate::base::{Error, Result, Text, files};
use crate::commands::gate::policy::Policy;
use crate::commands::vet;
use crate::rules::Pipeline;
use crate::settings::rules::Severity;
use crate::skills::bundle::{Bundle, Packer};
use crate::skills::walk::Walker;

/// What is made once for all the skills of a pull.
pub struct Tools<'a> {
    pub library: &'a Library,
    pub pipeline: Pipeline<'a>,
    pub packer: Packer,
    pub walker: Walker,
}

/// The files to install, with anything to say about them; or why the rules refuse them.
pub enum Fetched {
    Passed(Bundle, Option<Text>),
    Refused(Text),
}

impl SharedStore<'_> {
    pub(super) fn fetch(
        &self,
        name: &str,
        link: &Link,
        head: &Revision,
        tools: &Tools,
    ) -> Result<Fetched> {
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
                .skill(Path::new(name))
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
        let remark = Text::join(&remarks, [", ", "、"]);
        Ok(Fetched::Passed(
            bundle,
            Some(remark).filter(|remark| !remark.is_empty()),
        ))
    }
}
