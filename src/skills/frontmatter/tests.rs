use super::*;

fn read(block: &str) -> (Frontmatter, Vec<(usize, FaultKind)>) {
    let (front, faults) = parse(&format!("---\n{block}\n---\nbody"));
    (
        front,
        faults
            .into_iter()
            .map(|fault| (fault.line, fault.kind))
            .collect(),
    )
}

#[test]
fn an_unquoted_colon_is_repaired_at_its_line_in_the_file() {
    let (front, faults) = read("name: a\n\ndescription: Use when: sowing");
    assert_eq!(front.text("description").unwrap(), "Use when: sowing");
    assert!(matches!(&faults[..], [(4, FaultKind::Unquoted { key, .. })] if key == "description"));
}

#[test]
fn one_broken_key_costs_no_other() {
    let (front, faults) = read("name: a\nmetadata: {\"x\": {\ndescription: >\n  Folded\n  text.");
    assert_eq!(
        (
            front.text("name").unwrap(),
            front.text("description").unwrap()
        ),
        ("a".into(), "Folded text.".into())
    );
    assert!(
        matches!(&faults[..], [(3, FaultKind::InvalidYaml { key: Some(key), .. })] if key == "metadata")
    );
}

#[test]
fn valid_forms_have_no_fault() {
    for block in [
        "description: d\nmetadata: {\n  \"a\": [1]  # note\n}",
        "  name: a\n  description: d",
        "name:\ta\ndescription: \"see #12\"",
    ] {
        assert_eq!(read(block).1, [], "{block}");
    }
}

#[test]
fn a_comment_that_cuts_the_description_is_noticed() {
    assert_eq!(
        read("description: Posts to #food daily").1,
        [(
            2,
            FaultKind::CutByComment {
                lost: "#food daily".into()
            }
        )]
    );
}

#[test]
fn misplaced_and_missing_fences_are_survived() {
    for (text, kind) in [
        (
            "\n\n---\ndescription: d\n---\n",
            FaultKind::BlankBeforeFence,
        ),
        ("---\ndescription: d\n\n# T", FaultKind::Unclosed),
    ] {
        let (front, faults) = parse(text);
        assert_eq!(
            (front.text("description").unwrap().as_str(), faults),
            ("d", vec![Fault { kind, line: 1 }])
        );
    }
}
