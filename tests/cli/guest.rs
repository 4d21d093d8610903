//! Plugins written in WAT, so that tests need no WASM toolchain. Answers are laid out by the canonical ABI.

use wit_component::{ComponentEncoder, StringEncoding};

const WIT: &str = include_str!("../../plugins/wit/plugin.wit");
const WIT_1_0: &str = include_str!("../../plugins/wit/1.0.0/plugin.wit");
const DATA_START: u32 = 16;

/// By default it is `demo`, and reports `demo/seen` on line 2 of every skill.
#[derive(Clone)]
pub struct Guest {
    pub name: &'static str,
    pub contract: &'static str,
    pub library: bool,
    pub reads_files: bool,
    /// With it, the plugin also calls every skill internal.
    pub category: Option<&'static str>,
    pub rule: &'static str,
    pub message: &'static str,
    pub file: Option<&'static str>,
    pub line: u32,
    pub span: Option<[u32; 2]>,
    pub edit: Option<([u32; 2], &'static str)>,
    pub findings: usize,
    /// The skill that a library plugin reports on.
    pub position: u32,
    pub imports: &'static str,
    pub items: &'static str,
    /// Instructions that run in each check, before it answers. `$say` logs "last words".
    pub check: &'static str,
}

impl Default for Guest {
    fn default() -> Self {
        Self {
            name: "demo",
            contract: "1.1.0",
            library: false,
            reads_files: false,
            category: None,
            rule: "seen",
            message: "was seen",
            file: None,
            line: 2,
            span: None,
            edit: None,
            findings: 1,
            position: 0,
            imports: "",
            items: "",
            check: "",
        }
    }
}

#[derive(Default)]
struct Data(Vec<u8>);

impl Data {
    fn put(&mut self, bytes: &[u8]) -> u32 {
        self.0.resize(self.0.len().next_multiple_of(4), 0);
        let address = DATA_START + self.0.len() as u32;
        self.0.extend(bytes);
        address
    }

    fn words(&mut self, parts: &[&[u32]]) -> u32 {
        self.put(
            &parts
                .concat()
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .collect::<Vec<_>>(),
        )
    }

    fn string(&mut self, text: &str) -> [u32; 2] {
        [self.put(text.as_bytes()), text.len() as u32]
    }

    fn option(&mut self, text: Option<&str>) -> Vec<u32> {
        text.map_or(vec![0; 3], |text| [&[1], &self.string(text)[..]].concat())
    }

    fn text(&mut self, en: &str) -> Vec<u32> {
        [&self.string(en)[..], &[0; 3]].concat()
    }
}

impl Guest {
    pub fn doing(check: &'static str) -> Self {
        Self {
            check,
            ..Self::default()
        }
    }

    /// A core module, as `cargo build` makes. It accepts only empty settings.
    pub fn module(&self) -> Vec<u8> {
        let mut data = Data::default();
        let (words, id) = (data.text("some words"), data.string("seen"));
        let rules = data.words(&[&id, &[1], &words, &words, &words]);
        let flags = u32::from_le_bytes([
            self.library.into(),
            self.reads_files.into(),
            self.category.is_some().into(),
            0,
        ]);
        let (name, version) = (data.string(self.name), data.string("0.1.0"));
        let manifest = data.words(&[&name, &version, &words, &[flags, rules, 1]]);
        let is_1_0 = self.contract.starts_with("1.0.");
        let mut finding = [
            &data.string(self.rule)[..],
            &data.text(self.message),
            &[0; 6],
            &data.option(self.file),
            &[self.line],
        ]
        .concat();
        if !is_1_0 {
            finding.extend(self.span.map_or([0; 3], |[start, end]| [1, start, end]));
            finding.extend(match self.edit {
                Some((span, text)) => [&[1], &span[..], &data.string(text)].concat(),
                None => vec![0; 5],
            });
        }
        let findings = data.words(&[&finding.repeat(self.findings)]);
        let internal = if self.category.is_some() { 0x0101 } else { 0 };
        let report = [
            &[findings, self.findings as u32, internal],
            &data.option(self.category)[..],
            &[0; 6],
        ]
        .concat();
        let (for_skill, reports) = (
            data.words(&[&[0], &report]),
            data.words(&[&[self.position], &report]),
        );
        let (for_library, accepted) = (data.words(&[&[0, reports, 1]]), data.words(&[&[0; 3]]));
        let (reason, [said, said_length]) = (
            data.string("no setting is known"),
            data.string("last words"),
        );
        let rejected = data.words(&[&[1], &reason]);

        let Self {
            contract,
            imports,
            items,
            check,
            ..
        } = self;
        let bytes: String = data.0.iter().map(|byte| format!("\\{byte:02x}")).collect();
        let heap = DATA_START as usize + data.0.len();
        let (pages, checker) = (
            heap / 65536 + 1,
            format!("skill-guardian:plugin/checker@{contract}"),
        );
        let mut module = wat::parse_str(format!(
            r#"(module
              (import "skill-guardian:plugin/host@{contract}" "log" (func $log (param i32 i32)))
              {imports}
              (memory (export "memory") {pages})
              (data (i32.const {DATA_START}) "{bytes}")
              (global $heap (mut i32) (i32.const {heap}))
              (func $say (call $log (i32.const {said}) (i32.const {said_length})))
              (func (export "cabi_realloc") (param i32 i32 i32) (param $size i32) (result i32) (local $at i32)
                (local.set $at (i32.and (i32.add (global.get $heap) (i32.const 7)) (i32.const -8)))
                (global.set $heap (i32.add (local.get $at) (local.get $size)))
                (loop $more
                  (if (i32.ge_u (i32.shr_u (global.get $heap) (i32.const 16)) (memory.size))
                    (then (drop (memory.grow (i32.const 1))) (br $more))))
                (local.get $at))
              (func (export "{checker}#describe") (result i32) (i32.const {manifest}))
              (func (export "{checker}#configure") (param i32 i32) (result i32)
                (select (i32.const {accepted}) (i32.const {rejected}) (i32.eq (local.get 1) (i32.const 2))))
              (func (export "{checker}#check-skill")
                (param $name i32) (param $name_length i32) (param i32 i32 i32 i32 i32 i32 i32 i32)
                (param $body_line i32) (param $files i32) (param $file_count i32) {agents} (result i32)
                {check} (global.set $heap (i32.const {heap})) (i32.const {for_skill}))
              (func (export "{checker}#check-library") (param i32 i32) (result i32)
                {library_check} (i32.const {for_library}))
              {items})"#,
            agents = if is_1_0 { "" } else { "(param $agents i32) (param $agent_count i32)" },
            library_check = if self.library { check } else { "" },
        ))
        .unwrap();
        let mut resolve = wit_parser::Resolve::default();
        let (wit, version) = if is_1_0 {
            (WIT_1_0, "@1.0.0")
        } else {
            (WIT, "@1.1.0")
        };
        let package = resolve
            .push_str("plugin.wit", &wit.replace(version, &format!("@{contract}")))
            .unwrap();
        let world = resolve.select_world(&[package], None).unwrap();
        wit_component::embed_component_metadata(&mut module, &resolve, world, StringEncoding::UTF8)
            .unwrap();
        module
    }

    pub fn component(&self) -> Vec<u8> {
        ComponentEncoder::default()
            .module(&self.module())
            .unwrap()
            .encode()
            .unwrap()
    }
}
