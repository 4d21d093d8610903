//! Every way in which a plugin fails, and what each costs.

use crate::guest::Guest;
use crate::plugins::{ENTRY, FINDINGS, found, home};
use crate::support::*;

const LOOP: &str = "(loop $again (br $again))";

/// The run is incomplete, one message names the plugin and the cause, and a second plugin is not disturbed.
#[track_caller]
fn fails(plugin: &[u8], more: &str, cause: &[&str]) {
    let home = home(
        plugin,
        &format!("{more}\n[[plugin]]\npath = '~/other.wasm'"),
    );
    home.write(
        "other.wasm",
        Guest {
            name: "other",
            ..Guest::default()
        }
        .module(),
    );
    let ran = home.run(FINDINGS).exits(3);
    assert_has(&ran.stderr, &["demo.wasm"]);
    assert_has(&ran.stderr, cause);
    assert_eq!(ran.stderr.matches("error: ").count(), 1, "{}", ran.stderr);
    assert_eq!(
        (
            found(&ran, "demo/seen").len(),
            found(&ran, "other/seen").len()
        ),
        (0, 2)
    );
}

#[test]
fn a_file_that_is_no_plugin_does_not_load() {
    fails(b"#!/bin/sh\n", "", &["not a WebAssembly file"]);
    fails(
        &Guest::default().component()[..200],
        "",
        &["not a valid WebAssembly plugin"],
    );
    fails(
        &wat::parse_str("(module)").unwrap(),
        "",
        &["does not export"],
    );
}

#[test]
fn wasi_is_refused() {
    let imports = r#"(import "wasi_snapshot_preview1" "fd_write" (func (param i32 i32 i32 i32) (result i32)))"#;
    fails(
        &Guest {
            imports,
            ..Guest::default()
        }
        .module(),
        "",
        &["wasi_snapshot_preview1::fd_write", "no WASI"],
    );
    let component =
        r#"(component (import "wasi:cli/exit@0.2.0" (instance (export "exit" (func)))))"#;
    fails(
        &wat::parse_str(component).unwrap(),
        "",
        &["wasi:cli/exit@0.2.0", "no WASI"],
    );
}

#[test]
fn another_contract_is_refused_before_its_code_runs() {
    let built_for = |contract| {
        Guest {
            contract,
            items: "(func $s unreachable) (start $s)",
            ..Guest::default()
        }
        .module()
    };
    fails(
        &built_for("2.0.0"),
        "",
        &["contract version 2.0.0", "Upgrade skill-guardian"],
    );
    fails(
        &built_for("0.9.0"),
        "",
        &["contract version 0.9.0", "newer build"],
    );
}

#[test]
fn a_wrong_sha256_is_refused() {
    fails(
        &Guest::default().module(),
        &format!("sha256 = '{}'", "0".repeat(64)),
        &["sha256", "plugin add"],
    );
}

#[test]
fn a_loop_is_stopped_by_fuel_and_by_time() {
    fails(
        &Guest::doing(LOOP).module(),
        "limits.fuel = 100_000",
        &["plugin `demo`", "out of fuel", "limits.fuel"],
    );
    fails(
        &Guest::doing(LOOP).module(),
        "limits = { fuel = 9_000_000_000_000_000_000, seconds = 1 }",
        &["out of time"],
    );
    let at_start = Guest {
        items: "(func $s (loop $again (br $again))) (start $s)",
        ..Guest::default()
    };
    fails(&at_start.module(), "", &["did not load", "out of fuel"]);
}

#[test]
fn a_trap_shows_the_last_log_lines() {
    fails(
        &Guest::doing("(call $say) unreachable").module(),
        "",
        &["crashed", "`weather`", "log: last words"],
    );
    let recursing = Guest {
        items: "(func $deep (call $deep))",
        ..Guest::doing("(call $deep)")
    };
    fails(&recursing.module(), "", &["call stack exhausted"]);
}

#[test]
fn hogs_are_stopped() {
    let memory = Guest::doing("(loop $again (drop (memory.grow (i32.const 100))) (br $again))");
    fails(
        &memory.module(),
        "",
        &["too much memory", "limits.memory_mib"],
    );
    fails(
        &Guest {
            items: "(memory 600) (memory 600)",
            ..Guest::default()
        }
        .module(),
        "",
        &["too much memory"],
    );
    let table = Guest::doing(
        "(loop $again (drop (table.grow $t (ref.null func) (i32.const 9000))) (br $again))",
    );
    fails(
        &Guest {
            items: "(table $t 0 funcref)",
            ..table
        }
        .module(),
        "",
        &["limits.table_entries"],
    );
    fails(
        &Guest::default().module(),
        "limits.instances = 1",
        &["limits.instances"],
    );
}

#[test]
fn a_flood_of_findings_is_stopped() {
    fails(
        &Guest {
            findings: 501,
            ..Guest::default()
        }
        .module(),
        "",
        &["too many findings"],
    );
    fails(
        &Guest {
            findings: 400,
            ..Guest::default()
        }
        .module(),
        "limits.output_kib = 8",
        &["output is too large"],
    );
}

#[test]
fn a_plugin_cannot_speak_for_others() {
    let guest = Guest::default;
    fails(
        &Guest {
            rule: "overlap",
            ..guest()
        }
        .module(),
        "",
        &["undeclared rule `overlap`"],
    );
    fails(
        &Guest {
            name: "other/seen",
            ..guest()
        }
        .module(),
        "",
        &["lower-case letters"],
    );
    fails(
        &Guest {
            file: Some("../weather/SKILL.md"),
            ..guest()
        }
        .module(),
        "",
        &["not one of the skill's files"],
    );
    fails(
        &Guest {
            category: Some("nowhere"),
            ..guest()
        }
        .module(),
        "",
        &["unknown category `nowhere`"],
    );
    fails(
        &Guest {
            library: true,
            position: 2,
            ..guest()
        }
        .module(),
        "",
        &["position 2"],
    );
}

#[test]
fn a_trap_costs_only_its_skill() {
    let on_pantry_chef = "(if (i32.eq (local.get $name_length) (i32.const 11)) (then unreachable))";
    let mut home = home(&Guest::doing(on_pantry_chef).module(), "");
    home.env.insert("RAYON_NUM_THREADS".into(), "1".into());
    let ran = home.run(FINDINGS).exits(3);
    assert_has(&ran.stderr, &["failed on `pantry-chef`:"]);
    assert_has(
        &column(&found(&ran, "demo/seen").into(), "path").concat(),
        &["weather"],
    );
    home.write(
        RULES,
        format!("{ENTRY}[[skill]]\nid = 'pantry-chef'\nsuppress = ['demo']"),
    );
    home.ok(FINDINGS);
}

#[test]
fn memory_left_by_earlier_skills_is_not_held_against_the_next() {
    let mut home = home(
        &Guest::doing("(drop (memory.grow (i32.const 600)))").module(),
        "",
    );
    home.env.insert("RAYON_NUM_THREADS".into(), "1".into());
    assert_eq!(found(&home.run(FINDINGS).exits(0), "demo/seen").len(), 2);
}

#[test]
fn a_plugin_that_keeps_looping_is_given_up() {
    let mut home = home(&Guest::doing(LOOP).module(), "limits.fuel = 100_000");
    home.env.insert("RAYON_NUM_THREADS".into(), "1".into());
    for number in 0..28 {
        home.skill(
            &format!("s{number}"),
            skill(&format!("s{number}"), "Counts jars."),
        );
    }
    assert_has(
        &home.run(FINDINGS).exits(3).stderr,
        &["and 2 more", "given up, with 25 more unchecked"],
    );
}
