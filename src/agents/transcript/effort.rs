//! How much work a run took.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Event, Position, Reader};
use crate::base::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Effort {
    /// Calls of tools, the failed ones included.
    pub steps: u32,
    #[serde(default)]
    pub failed_steps: u32,
}

/// Counts calls by their ids, since an agent may record one twice.
#[derive(Default)]
pub struct Tally {
    calls: HashSet<String>,
    failed: HashSet<String>,
}

impl Tally {
    pub fn add(&mut self, event: Event) {
        match event {
            Event::Call { id, .. } => self.calls.insert(id),
            Event::Outcome {
                call, failed: true, ..
            }
            | Event::Declined { call } => self.failed.insert(call),
            _ => false,
        };
    }

    pub fn effort(&self) -> Effort {
        Effort {
            steps: self.calls.len() as u32,
            failed_steps: self.failed.intersection(&self.calls).count() as u32,
        }
    }
}

impl Effort {
    /// Of all that these readers have, or `None` if they have no transcript.
    pub fn read(readers: &[Box<dyn Reader>]) -> Result<Option<Self>> {
        let mut tally: Option<Tally> = None;
        for reader in readers {
            for transcript in reader.transcripts() {
                let tally = tally.get_or_insert_default();
                reader.read(&transcript?, &Position::default(), &mut |event| {
                    tally.add(event);
                    Ok(())
                })?;
            }
        }
        Ok(tally.map(|tally| tally.effort()))
    }
}
