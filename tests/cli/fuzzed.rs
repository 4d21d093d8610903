//! Replays the fuzzers' seeds, and every input with which they once found a fault.

use skill_guardian::fuzz;

#[test]
fn every_kept_input_passes() {
    type Target = fn(&[u8]);
    let targets: [(&str, Target); 7] = [
        ("exchange", fuzz::exchange),
        ("fix", fuzz::fix),
        ("guide", fuzz::guide),
        ("openclaw", fuzz::openclaw),
        ("rules", fuzz::rules),
        ("settings", fuzz::settings),
        ("transcript", fuzz::transcript),
    ];
    for (name, target) in targets {
        for file in std::fs::read_dir(format!(
            "{}/tests/fixtures/fuzz/{name}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
        {
            let path = file.unwrap().path();
            println!("{}", path.display());
            target(&std::fs::read(path).unwrap());
        }
    }
}
