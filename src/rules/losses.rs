//! What one more skill costs the others: their place, or their descriptions.

use std::collections::BTreeMap;

use super::Pipeline;
use super::checks::{count_limit, dropped_from_prompt, prompt_budget, shadowed};
use crate::agents::Library;
use crate::agents::listing::Shown;
use crate::agents::not_loaded::Obstacle;
use crate::agents::view::{AgentView, Loaded};
use crate::base::{Host, Text};
use crate::skills::{Skill, SkillId};
use crate::text::words;

const MOST_NAMES: usize = 5;
const NAME_CHARS: usize = 40;

/// The same harm to some skills, in one agent or several.
pub struct Loss {
    /// The rule that would report it after the install.
    pub rule: &'static str,
    pub message: Text,
    /// The prompt was over its budget already, and no skill is harmed in a new way.
    pub is_slight: bool,
}

/// The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Hidden,
    OverCount,
    Dropped,
    Description,
    CutFurther,
}

/// Compares each of the library's agents with the same agent `before` the newcomer came.
pub fn of(
    host: &Host,
    pipeline: &Pipeline,
    library: &Library,
    before: &[AgentView],
    newcomer: SkillId,
) -> Vec<Loss> {
    let mut agents: BTreeMap<(Kind, Vec<SkillId>), Vec<&str>> = BTreeMap::new();
    for (earlier, agent) in before.iter().zip(&library.agents) {
        let mut losers: BTreeMap<Kind, Vec<SkillId>> = BTreeMap::new();
        for loaded in earlier
            .loaded
            .iter()
            .filter(|loaded| loaded.status.is_offered())
        {
            if let Some(kind) = Kind::of(library, loaded, agent, newcomer) {
                losers.entry(kind).or_default().push(loaded.skill);
            }
        }
        for (kind, mut skills) in losers {
            let audience = pipeline.audience(library);
            if !pipeline.is_enabled(kind.rule()) || audience.is_exempt(kind.rule(), newcomer) {
                continue;
            }
            skills.retain(|&skill| audience.admits(kind.rule(), &[newcomer, skill]));
            // The operator's own are named first.
            skills.sort_by_key(|&skill| library.is_shipped(skill));
            if !skills.is_empty() {
                agents.entry((kind, skills)).or_default().push(&agent.id);
            }
        }
    }
    let mut losses = Vec::new();
    for ((kind, skills), agents) in agents {
        let skills: Vec<&Skill> = skills.iter().map(|&id| &library.skills[id]).collect();
        let message = kind.message(host, &skills, &agents);
        losses.push(Loss {
            rule: kind.rule(),
            message: Text::each(|language| pipeline.secrets.mask(message.get(language))),
            is_slight: kind == Kind::CutFurther,
        });
    }
    losses
}

impl Kind {
    fn of(library: &Library, was: &Loaded, agent: &AgentView, newcomer: SkillId) -> Option<Self> {
        let Some(now) = agent.get(was.skill) else {
            // The version that an update replaces is neither loaded nor refused.
            return match agent.refused.get(&was.skill)?.obstacle {
                Obstacle::Shadowed { by } if by == newcomer => {
                    let is_a_copy = says_the_same(&library.skills[was.skill], &library.skills[by]);
                    (!is_a_copy).then_some(Self::Hidden)
                }
                Obstacle::CountLimit => Some(Self::OverCount),
                _ => None,
            };
        };
        match (&was.shown, &now.shown) {
            (was, Shown::Dropped) if was.is_listed() => Some(Self::Dropped),
            (Shown::Whole | Shown::Capped(_), now) if now.loses_description() => {
                Some(Self::Description)
            }
            (Shown::Shortened(_), Shown::NameOnly) => Some(Self::Description),
            (Shown::Shortened(was), Shown::Shortened(now)) if now.len() < was.len() => {
                Some(Self::CutFurther)
            }
            _ => None,
        }
    }

    fn rule(self) -> &'static str {
        match self {
            Self::Hidden => shadowed::RULE.id,
            Self::OverCount => count_limit::RULE.id,
            Self::Dropped => dropped_from_prompt::RULE.id,
            Self::Description | Self::CutFurther => prompt_budget::RULE.id,
        }
    }

    fn message(self, host: &Host, skills: &[&Skill], agents: &[&str]) -> Text {
        let names: Vec<String> = skills
            .iter()
            .map(|skill| format!("`{}`", words::clip(&skill.name, NAME_CHARS)))
            .collect();
        let names = Text::list(&names, MOST_NAMES);
        let agents = Text::list(agents, MOST_NAMES);
        match self {
            Self::Hidden => {
                let dir = host.shorten(skills[0].dir());
                text!(
                    "would hide {names}, now in use by {agents}: it has the same name as the different skill in {dir}",
                    "会遮蔽 {agents} 正在使用的 {names}：它与 {dir} 中内容不同的 Skill 同名";
                    names, agents
                )
            }
            Self::OverCount => text!(
                "would pass a count limit, so {agents} would no longer load {names}",
                "会超出数量上限，{agents} 将不再加载 {names}";
                names, agents
            ),
            Self::Dropped => text!(
                "would leave no room in the prompt of {agents} for {names}. `skill-guardian tidy` makes room",
                "会把 {names} 挤出 {agents} 的提示词。`skill-guardian tidy` 可以腾出空间";
                names, agents
            ),
            Self::Description => text!(
                "would overfill the prompt of {agents}, cutting or removing the descriptions of {names}. `skill-guardian tidy` makes room",
                "会使 {agents} 的提示词超出预算，以下 Skill 的描述将被截短或省略：{names}。`skill-guardian tidy` 可以腾出空间";
                names, agents
            ),
            Self::CutFurther => text!(
                "the prompt of {agents} is over budget already, and these descriptions would be cut further: {names}",
                "{agents} 的提示词已超出预算，以下 Skill 的描述会被进一步截短：{names}";
                names, agents
            ),
        }
    }
}

/// Whether an agent that gets one in place of the other has lost nothing.
fn says_the_same(a: &Skill, b: &Skill) -> bool {
    a.description == b.description
        && a.body() == b.body()
        && a.supporting.hash() == b.supporting.hash()
}
