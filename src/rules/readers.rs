//! Weighs a finding about frontmatter by what the agents concerned make of the file.

use super::finding::Finding;
use crate::agents::reading::{Described, Hiding, Reading};
use crate::agents::{Library, known, openclaw};
use crate::base::Text;
use crate::base::decode::Encoding;
use crate::settings::Settings;
use crate::settings::rules::Severity;
use crate::skills::fault::{Fault, FaultKind};
use crate::skills::{Skill, SkillId};

/// The products that get one skill, each with its reading of the file.
pub struct Readers(Vec<(String, Reading)>);

impl Readers {
    pub fn of(library: &Library, settings: &Settings, id: SkillId) -> Self {
        Self(library.readings(settings, id, &library.skills[id]))
    }

    /// Only what this fault is to blame for. `None` where the rule's own words and severity stand.
    pub fn of_fault(
        library: &Library,
        settings: &Settings,
        id: SkillId,
        fault: &Fault,
    ) -> Option<Self> {
        let products = library.products_for(id);
        // The rules are worded for OpenClaw, which is also what stands in where there is no agent.
        let is_usual = library.asked.is_empty() && products.iter().all(|id| *id == openclaw::ID);
        let is_encoding = matches!(fault.kind, FaultKind::Encoding(_));
        let is_comment = matches!(fault.kind, FaultKind::CutByComment { .. });
        if is_usual || !(is_encoding || is_comment || is_in_frontmatter(fault)) {
            return None;
        }
        let skill = &library.skills[id];
        let as_utf8 = Skill::from_bytes(&skill.path, skill.text.as_bytes());
        let mut readers = Self(library.readings(settings, id, &as_utf8));
        if is_encoding {
            let mut as_saved = Self::of(library, settings, id);
            as_saved
                .0
                .retain(|reader| reader.1.harm().is_none() || !readers.0.contains(reader));
            return Some(as_saved);
        }
        let is_graver = |other: &Fault| is_in_frontmatter(other) && known::is_fatal(other);
        if is_comment || (!known::is_fatal(fault) && skill.faults.iter().any(is_graver)) {
            readers.retain(|reading| reading.harm().is_none() || (is_comment && is_cut(reading)));
        }
        if !is_comment {
            readers.retain(|reading| !is_cut(reading) || is_grave(reading));
        }
        Some(readers)
    }

    pub fn retain(&mut self, keep: impl Fn(&Reading) -> bool) {
        self.0.retain(|(_, reading)| keep(reading));
    }

    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.0.iter().map(|(_, reading)| reading)
    }

    /// The ids of those that do not take the file as it was meant.
    pub fn harmed(&self) -> Vec<&str> {
        self.ids(|reading| reading.harm().is_some())
    }

    fn ids(&self, is_wanted: impl Fn(&Reading) -> bool) -> Vec<&str> {
        let wanted = self.0.iter().filter(|(_, reading)| is_wanted(reading));
        wanted.map(|(id, _)| id.as_str()).collect()
    }

    /// Names the agents in the finding, and makes it an error only if one refuses or unhides the skill.
    pub fn weigh(&self, mut finding: Finding) -> Finding {
        finding.severity = if self.readings().any(is_grave) {
            Severity::Error
        } else {
            Severity::Warning
        };
        let harmed = self.harmed();
        if !harmed.is_empty() {
            let ids = Text::list(&harmed, 8);
            let message = finding.message;
            finding.message =
                text!("{message} (for {ids})", "{message}（涉及 {ids}）"; message, ids);
        }
        finding.so(self.consequence())
    }

    /// As [`Self::weigh`], but a fault that spoils the text for every reader keeps its own consequence.
    pub fn weigh_fault(&self, finding: Finding, fault: &Fault) -> Finding {
        let own = finding.consequence.clone();
        let finding = self.weigh(finding);
        let spoils_text = matches!(
            fault.kind,
            FaultKind::Encoding(Encoding::Legacy(_) | Encoding::Unknown)
                | FaultKind::CutByComment { .. }
                | FaultKind::TooComplex
        );
        if spoils_text && self.harmed().is_empty() {
            finding.so(own)
        } else {
            finding
        }
    }

    fn consequence(&self) -> Text {
        let mut sentences = Vec::new();
        for (id, reading) in &self.0 {
            sentences.extend(
                reading
                    .harm()
                    .map(|harm| text!("{id} {harm}.", "{id} {harm}。"; harm)),
            );
        }
        let unknown = self.ids(|reading| *reading == Reading::NotModelled);
        if !unknown.is_empty() {
            let ids = Text::list(&unknown, 8);
            sentences.push(text!("What {ids} makes of it is not modelled.", "{ids} 会如何处理它，尚未建模。"; ids));
        }
        let unharmed =
            self.ids(|reading| *reading != Reading::NotModelled && reading.harm().is_none());
        if !unharmed.is_empty() {
            let ids = Text::list(&unharmed, 8);
            sentences.push(text!("It does no harm in {ids}.", "它对 {ids} 没有影响。"; ids));
        }
        if self.harmed().is_empty() {
            sentences.push(text!(
                "Other agents may refuse the file.",
                "别的智能体可能会拒绝这个文件。"
            ));
        }
        Text::join(&sentences, [" ", ""])
    }
}

/// Whether the fault is in the frontmatter's structure, where it may cost an agent all of it.
pub fn is_in_frontmatter(fault: &Fault) -> bool {
    matches!(
        fault.kind,
        FaultKind::NoFrontmatter
            | FaultKind::BlankBeforeFence
            | FaultKind::Unclosed
            | FaultKind::NoDescription
            | FaultKind::Unquoted { .. }
            | FaultKind::FullWidthColon
            | FaultKind::InvalidYaml { .. }
            | FaultKind::TooComplex
    )
}

pub fn is_cut(reading: &Reading) -> bool {
    is_capped(reading)
        || matches!(reading, Reading::Offered(offer) if offer.described == Described::Cut)
}

pub fn is_capped(reading: &Reading) -> bool {
    matches!(reading, Reading::Offered(offer) if offer.described == Described::Capped)
}

fn is_grave(reading: &Reading) -> bool {
    match reading {
        Reading::NotModelled => false,
        Reading::Refused(_) => true,
        Reading::Offered(offer) => offer.hiding == Hiding::Lost,
    }
}
