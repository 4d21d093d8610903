use super::prelude::*;

pub const RULE: Builtin = Builtin {
    id: "too-long",
    severity: Severity::Warning,
    gives: FINDINGS,
    summary: [
        "The name is over 64 characters, or the description over 1024.",
        "name 超过 64 个字符，或 description 超过 1024 个字符。",
    ],
    consequence: [
        "It takes room from other skills in every prompt, and stricter agents cut or refuse it.",
        "它会在每次提示词里挤占其他 Skill 的位置，较严格的智能体还会截断或拒绝它。",
    ],
    help: [
        "Shorten it, and move the detail into the body.",
        "请缩短，把细节移到正文。",
    ],
    run,
};

pub const LIMITS: [(&str, usize); 2] = [("name", 64), ("description", 1024)];

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_skill(|id, skill| {
        let finding = |(key, most): (&str, usize)| {
            let length = skill.front.text(key)?.chars().count();
            let message = text!(
                "`{key}` has {length} characters, and the limit is {most}",
                "`{key}` 有 {length} 个字符，上限是 {most}"
            );
            (length > most).then(|| Finding::new(id, skill.line_of(key), RULE.severity, message))
        };
        LIMITS.into_iter().filter_map(finding).collect()
    }))
}
