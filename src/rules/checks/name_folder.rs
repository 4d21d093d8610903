use super::prelude::*;

pub const RULE: Builtin = Builtin {
    id: "name-folder",
    severity: Severity::Note,
    gives: FINDINGS,
    summary: [
        "The name differs from the folder's.",
        "name 与文件夹名不一致。",
    ],
    consequence: [
        "An agent goes by just one of the two, so an allowlist or setting that uses the other misses it.",
        "智能体只认其中一个，按另一个写的白名单或设置对它无效。",
    ],
    help: [
        "Rename the folder or the skill, so that they agree.",
        "修改文件夹名或 name，使两者一致。",
    ],
    run,
};

fn run(input: &Input) -> Result<Output> {
    Ok(input.each_skill(|id, skill| {
        let finding = || {
            let name = excerpt(&skill.name);
            let folder = excerpt(&skill.dirname);
            let message = text!(
                "the name `{name}` differs from the folder `{folder}`",
                "name `{name}` 与文件夹名 `{folder}` 不一致"
            );
            Finding::new(id, skill.line_of("name"), RULE.severity, message)
        };
        (skill.name != skill.dirname.trim())
            .then(finding)
            .into_iter()
            .collect()
    }))
}
