//! `history`, `diff` and `restore`

mod diff;
mod list;
mod restore;
mod week;

pub use diff::Diff;
pub use list::List;
pub use restore::Restore;
use serde::Serialize;

use super::{Context, Where};
use crate::base::Result;
use crate::commands::history::Timeline;
use crate::skills::bundle::LeftOut;

#[derive(clap::Args)]
struct Which {
    /// A skill's name, its folder's name or its path
    name: String,
    #[command(flatten)]
    place: Where,
}

impl Which {
    fn timeline(self, context: &Context) -> Result<Timeline<'_>> {
        Timeline::find(&context.job(self.place)?, &self.name)
    }
}

fn note_ambiguity(context: &Context, timeline: &Timeline) {
    if let Some(ambiguity) = &timeline.ambiguity {
        context.note(&context.say(ambiguity));
    }
}

fn not_kept(context: &Context, left_out: &[LeftOut]) -> Option<String> {
    let list = LeftOut::list(left_out, 20);
    (!left_out.is_empty()).then(|| {
        context
            .say(&text!("History has no copy of {list}.", "历史记录中没有 {list} 的副本。"; list))
    })
}

#[derive(Serialize)]
struct Difference<'a> {
    name: &'a str,
    dir: String,
    /// The version that is compared from, or restored.
    version: Option<&'a str>,
    diff: String,
}
