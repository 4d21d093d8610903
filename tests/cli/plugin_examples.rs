//! The committed example plugins and `plugin new`, with no WASM toolchain. `.ci/plugins` builds them from source.

use std::path::{Path, PathBuf};

use crate::support::{Home, assert_has, column};

fn plugins(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("plugins")
        .join(relative)
}

fn passes_its_fixtures(name: &str, cases: &[&str]) {
    let (home, wasm) = (
        Home::new(),
        std::fs::read(plugins(&format!("dist/{name}.wasm"))).unwrap(),
    );
    let text = String::from_utf8_lossy(&wasm);
    for trace in ["/home/", "/Users/", ".cargo", "registry/src"] {
        assert!(
            !text.contains(trace),
            "{name}.wasm holds {trace}; build it with plugins/build"
        );
    }
    home.write("plugin.wasm", &wasm);
    for (path, bytes) in home.tree(plugins(&format!("examples/{name}/fixtures"))) {
        home.write(format!("fixtures/{path}"), bytes);
    }
    let result = home.json("plugin test plugin.wasm");
    assert_eq!(result["plugin"], name);
    assert_eq!(column(&result["cases"], "name"), cases);
}

#[test]
fn hidden_text_passes_its_fixtures() {
    passes_its_fixtures("hidden-text", &["encoded", "harmless", "invisible"]);
}

#[test]
fn undeclared_needs_passes_its_fixtures() {
    passes_its_fixtures("undeclared-needs", &["declared", "undeclared"]);
}

#[test]
fn skill_links_passes_its_fixtures() {
    passes_its_fixtures("skill-links", &["complete", "missing"]);
}

#[test]
fn a_new_project_carries_the_whole_sdk_and_the_contract() {
    let home = Home::new();
    assert_has(
        &home.ok("plugin new house-style"),
        &["cd house-style", "plugin test", "release/house_style.wasm"],
    );
    assert_eq!(home.tree("house-style/sdk/src"), home.tree(plugins("sdk")));
    assert_eq!(home.tree("house-style/wit"), home.tree(plugins("wit")));
    assert_eq!(
        home.tree("house-style/fixtures"),
        home.tree(plugins("scaffold/fixtures"))
    );
    assert!(!home.read("house-style/README.md").contains("{{"));

    let manifest = |path: PathBuf| home.read(path).parse::<toml::Table>().unwrap();
    assert_eq!(
        manifest("house-style/Cargo.toml".into())["package"]["name"].as_str(),
        Some("house-style")
    );
    let (copy, original) = (
        manifest("house-style/sdk/Cargo.toml".into()),
        manifest(plugins("sdk-crate/Cargo.toml")),
    );
    assert_eq!(
        (&copy["dependencies"], &copy["target"]),
        (&original["dependencies"], &original["target"])
    );
}

#[test]
fn new_overwrites_nothing_and_refuses_bad_names() {
    let home = Home::new();
    home.write("mine/src/lib.rs", "my work");
    let before = home.tree("");
    assert_has(
        &home.run("plugin new mine").exits(2).stderr,
        &["mine already exists"],
    );
    for name in [
        "''",
        "Mine",
        "a_b",
        "a/b",
        "..",
        "1st",
        "a--b",
        "a-",
        "插件",
        &"a".repeat(65),
    ] {
        assert_has(
            &home.run(&format!("plugin new {name}")).exits(2).stderr,
            &["cannot be a plugin's name"],
        );
    }
    assert_has(
        &home.ok("plugin new other --dry-run"),
        &["Would write other/src/lib.rs"],
    );
    assert_eq!(home.tree(""), before);
    assert!(!home.path("other").exists());
}
