//! `evidence/<machine>.json`: each machine's recent turns, which only that machine rewrites.

use serde::{Deserialize, Serialize};

use super::store::SharedStore;
use crate::base::{Error, Result, json, limits};
use crate::store::usage::Evidence;
use crate::store::usage::turn::Turn;

const VERSION: u64 = 1;
const MOST_TURNS: u32 = 2000;
const TEXT_BYTES: usize = 2100;

#[derive(Serialize, Deserialize)]
struct Shared {
    version: u64,
    turns: Vec<Turn>,
}

#[derive(Default, Serialize)]
pub struct Exchange {
    pub uploaded: usize,
    pub downloaded: usize,
    /// Other machines' files that could not be used.
    #[serde(skip)]
    pub errors: Vec<Error>,
}

impl SharedStore<'_> {
    /// Uploads this machine's evidence if it has opted in, and takes in the others'.
    pub fn exchange_evidence(&mut self, evidence: &Evidence) -> Result<Exchange> {
        let own = format!("{}.json", self.links.machine(self.host)?);
        let mut exchange = Exchange::default();
        // Again, since patterns may have been added since, and another machine's may be fewer.
        let redact =
            |turn: Turn| turn.map_texts(|text| evidence.redactor.excerpt(text, TEXT_BYTES));
        if self.settings.sync.share_evidence {
            let mut room = limits::SHARED_EVIDENCE_BYTES as usize / 2;
            let mut turns = Vec::new();
            for turn in evidence
                .store
                .own_turns(MOST_TURNS)?
                .into_iter()
                .map(redact)
            {
                let Some(left) = room.checked_sub(json::pretty(&turn)?.len()) else {
                    break;
                };
                room = left;
                turns.push(turn);
            }
            exchange.uploaded = turns.len();
            self.bucket.overwrite(
                &["evidence", &own],
                json::pretty(&Shared {
                    version: VERSION,
                    turns,
                })?,
            )?;
        }
        let now = self.host.now().timestamp();
        for machine in self
            .bucket
            .list(&["evidence"])?
            .iter()
            .filter(|name| **name != own && name.ends_with(".json"))
        {
            let key = ["evidence", machine.as_str()];
            let read = self
                .bucket
                .get(&key, limits::SHARED_EVIDENCE_BYTES)
                .and_then(|bytes| {
                    bytes
                        .ok_or_else(|| text!("it is missing", "对象不存在"))
                        .and_then(|bytes| json::parse_versioned::<Shared>(&bytes, VERSION))
                        .map_err(|cause| self.bucket.unusable(&key, cause))
                });
            match read {
                Ok(shared) => {
                    // A date in the future would keep a turn for ever.
                    let turns: Vec<Turn> = shared
                        .turns
                        .into_iter()
                        .take(MOST_TURNS as usize)
                        .map(|turn| Turn {
                            at: turn.at.min(now),
                            ..redact(turn)
                        })
                        .collect();
                    exchange.downloaded += turns.len();
                    evidence
                        .store
                        .replace_shared(machine, &turns, evidence.oldest)?;
                }
                Err(error) => exchange.errors.push(error),
            }
        }
        Ok(exchange)
    }
}
