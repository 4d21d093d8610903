//! What one call may use: the operator's limits, grown to fit the input.

use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

use crate::base::limits::MIB;
use crate::settings::plugins::Limits;

#[derive(Clone, Copy)]
pub struct Budget {
    pub fuel: u64,
    pub time: Duration,
    pub memory: usize,
    pub table_entries: usize,
    pub instances: usize,
    pub output: usize,
    pub findings: usize,
}

impl Budget {
    /// For a call that is handed `input` bytes.
    pub fn new(limits: &Limits, input: u64) -> Self {
        let or = |limit: Option<NonZeroU32>, default: u32| {
            u64::from(limit.map_or(default, NonZeroU32::get))
        };
        let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        let mebibytes = input / MIB;
        Self {
            // A JavaScript plugin burns about 400 for each byte of a skill; this allows 1,000.
            fuel: limits
                .fuel
                .map_or(1_000_000_000, NonZeroU64::get)
                .saturating_mul(1 + mebibytes),
            time: Duration::from_secs(or(limits.seconds, 10) + mebibytes),
            // The input itself, and room for a few copies of it.
            memory: size(or(limits.memory_mib, 64) * MIB + 4 * input),
            table_entries: size(or(limits.table_entries, 100_000)),
            // A Python plugin needs more than 16.
            instances: size(or(limits.instances, 64)),
            output: size((or(limits.output_kib, 1024) * 1024).saturating_mul(1 + mebibytes)),
            findings: size(or(limits.findings, 500)),
        }
    }
}
