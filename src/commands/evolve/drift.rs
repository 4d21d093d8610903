//! Skills change behind a proposal's back: by hand, by a pull, or by `restore`.

use super::evolver::Evolver;
use super::state::{Proposal, Status};
use super::tasks::EVALS;
use crate::base::Result;
use crate::skills::bundle::{Bundle, Packer};

impl Evolver<'_> {
    /// Brings each proposal in line with what is in its skill's folder now.
    pub fn catch_up(&self) -> Result<()> {
        if self.store.load()?.proposals.is_empty() {
            return Ok(());
        }
        let packer = Packer::new(self.settings)?;
        let walker = self.scope.walker(self.host, self.settings)?;
        self.store.update(|state| {
            for proposal in state
                .proposals
                .iter_mut()
                .filter(|it| it.status.is_open() || it.status.is_deployed())
            {
                // A folder that cannot be read is reported when something is to be put in it.
                let Ok(now) = packer.pack_folder(&proposal.dir, &walker) else {
                    continue;
                };
                let now = now.map(|(_, bundle)| bundle);
                let hash = now.as_ref().map(Bundle::hash);
                if proposal.status.is_deployed() {
                    // However it was undone, the edit must not come back by itself.
                    if hash.is_some() && hash == proposal.base {
                        proposal.status = Status::RolledBack;
                    }
                    continue;
                }
                // A deployment that was killed has the candidate in place, and is finished by the next.
                let is_in_place =
                    hash == proposal.base || hash.as_ref() == Some(&proposal.candidate);
                if !is_in_place && !self.take_in_evals(proposal, &now.unwrap_or_default())? {
                    proposal.status = Status::Stale;
                    // The same evidence may be put to the model again, with the skill as it is now.
                    state.asked.remove(&proposal.group);
                }
            }
            Ok(())
        })
    }

    /// Follows a change to `evals.json` alone, which no run sees, so that tasks can be added to an open proposal.
    fn take_in_evals(&self, proposal: &mut Proposal, now: &Bundle) -> Result<bool> {
        let Ok([base, mut candidate]) = self.store.bundles(proposal) else {
            return Ok(false);
        };
        if base.changed_paths(now) != [EVALS] {
            return Ok(false);
        }
        candidate.files.remove(EVALS);
        candidate.files.extend(
            now.files
                .get(EVALS)
                .map(|file| (EVALS.to_owned(), file.clone())),
        );
        (proposal.base, proposal.candidate) =
            (Some(self.store.keep(now)?), self.store.keep(&candidate)?);
        Ok(true)
    }
}
