use skill_guardian_sdk::{configure, json};

use super::*;

fn shell(script: &str) -> Skill {
    Skill::sample("sample", &format!("```bash\n{script}\n```\n"))
}

/// The names in the findings' messages.
fn needs(skill: &Skill) -> Vec<String> {
    let plugin: UndeclaredNeeds = configure(json!({ "present": ["kubectl"] })).unwrap();
    let messages = plugin
        .check(skill)
        .unwrap()
        .findings
        .into_iter()
        .map(|finding| finding.message.en);
    messages
        .flat_map(|text| {
            text.split('`')
                .skip(1)
                .step_by(2)
                .map(str::to_owned)
                .collect::<Vec<_>>()
        })
        .collect()
}

#[test]
fn commands_are_found_wherever_one_can_start() {
    let script = "A=1 sudo ffmpeg -i a\ncurl x | jq .a && gh pr list\nid=$(yq .id f)\nif rg -q x; then bat f; fi\n$ fd x";
    assert_eq!(
        needs(&shell(script)),
        ["ffmpeg", "gh", "jq", "yq", "bat", "rg", "fd"]
    );
}

#[test]
fn what_is_not_a_program_is_quiet() {
    for script in [
        "cd x; echo \"a | b c\" # then | frob it",
        "curl x \\\n  frob it",
        "curl -d '{\n  frob it\n}' x",
        "cat <<'EOF' > f\nfrob it\nEOF",
        "frob() {\n  ls\n}\nfrob it",
        "alias frob='ls'\nfrob it",
        "ls --format json|csv now",
        "./frob it\nfrob.py it\nget_page now\ncolour = red\n运行 它\\",
        "case $1 in\n  start) ls ;;\nesac",
        "git commit -m \"$(cat <<'EOF'\nA 5\" disk\nfrob it\nEOF\n)\"",
        "import os\nbrowser action=open\nmy-tool run",
        "kubectl get pods",
    ] {
        assert_eq!(needs(&shell(script)), [""; 0], "{script}");
    }
    assert_eq!(
        needs(&shell("frob it").with_file("bin/frob.sh", "")),
        [""; 0]
    );
    assert_eq!(
        needs(&Skill::sample(
            "sample",
            "frob it\n```python\nimport os\n```\n```console\nfrob it\n```"
        )),
        [""; 0]
    );
}

#[test]
fn only_unset_credentials_and_addresses_are_needs() {
    let script = "curl $SHOP_API_URL/$ORDER_ID -u ${SHOP_TOKEN} $HOME $YOUR_KEY ${DB_HOST:-db} $A_KEY $B_KEY\n\
        export A_KEY=1\nread -s B_KEY";
    assert_eq!(needs(&shell(script)), ["SHOP_API_URL", "SHOP_TOKEN"]);
}

#[test]
fn any_agents_way_of_declaring_counts() {
    let requires = json!({ "openclaw": { "requires": { "bins": ["jq"], "env": ["SHOP_TOKEN"] } } });
    let uses = |frontmatter| needs(&shell("jq . $SHOP_TOKEN").with_frontmatter(frontmatter));
    assert_eq!(uses(json!({ "metadata": requires })), [""; 0]);
    assert_eq!(uses(json!({ "metadata": requires.to_string() })), [""; 0]);
    assert_eq!(
        uses(json!({ "compatibility": "Needs jq.", "description": "SHOP_TOKEN" })),
        ["SHOP_TOKEN"]
    );
}
