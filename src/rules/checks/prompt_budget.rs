use super::prelude::*;
use crate::agents::listing::Descriptions;
use crate::agents::view::AgentView;

pub const RULE: Builtin = Builtin {
    id: "prompt-budget",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "An agent's skills exceed its prompt budget, so their descriptions are cut.",
        "智能体的 Skill 超出提示词预算，描述因此被截断。",
    ],
    consequence: [
        "The model chooses skills by their descriptions, and now chooses worse.",
        "模型靠描述来选择 Skill，描述不全就容易选错。",
    ],
    help: [
        "`skill-guardian snapshot` says what to trim or which setting to raise.",
        "`skill-guardian snapshot` 会说明该精简什么或调高哪项设置。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    // One finding an agent, at the longest description that the operator could trim.
    let finding = |agent: &AgentView| {
        let listing = agent.listing.as_ref()?;
        let own = agent.shortened().filter(|loaded| !loaded.root.is_shipped);
        let longest = own.max_by_key(|loaded| loaded.description.len())?.skill;
        let id = &agent.id;
        let count = agent.shortened().count();
        let message = match listing.descriptions {
            Descriptions::CutTo(cap) => text!(
                "the prompt of {id} is over budget, so {count} descriptions are cut to {cap} characters; this is the longest",
                "{id} 的提示词超出预算，{count} 条描述被截至 {cap} 个字符，这一条最长"
            ),
            Descriptions::SomeDropped => text!(
                "the prompt of {id} is over budget, so {count} skills in it lose their descriptions; this is the longest",
                "{id} 的提示词超出预算，{count} 个 Skill 的描述被省略，这一条最长"
            ),
            _ => text!(
                "the prompt of {id} is over budget, so all {count} skills in it lose their descriptions",
                "{id} 的提示词超出预算，其中 {count} 个 Skill 的描述全部被省略"
            ),
        };
        Some(
            Finding::new(
                longest,
                input.library.skills[longest].line_of("description"),
                RULE.severity,
                message,
            )
            .help(listing.advice()),
        )
    };
    Ok(input
        .library
        .agents
        .iter()
        .filter_map(finding)
        .collect::<Vec<_>>()
        .into())
}
