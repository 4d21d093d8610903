//! How much of a stranger's file we accept. `docs/limits.md` lists these for users.

pub const MIB: u64 = 1 << 20;

/// Eight times what OpenClaw loads by default.
pub const SKILL_FILE_BYTES: u64 = 2 * MIB;
/// The text of all the `SKILL.md` files together. Ten thousand real ones have a third of this.
pub const LIBRARY_TEXT_BYTES: u64 = 256 * MIB;
pub const FRONTMATTER_BYTES: usize = 128 * 1024;
/// Top-level keys. Broken frontmatter is parsed once for each.
pub const FRONTMATTER_KEYS: usize = 1_000;
/// Past this a skill goes by its folder's name, since a name is repeated in every report and page.
pub const NAME_CHARS: usize = 1_024;
/// Real frontmatter nests 7 deep; the YAML and JSON5 parsers recurse, and overflow their stacks in the thousands.
pub const NESTING: usize = 64;
/// Frontmatter once its aliases are expanded.
pub const YAML_EXPANDED_BYTES: usize = 1 << 20;
pub const FILES_PER_SKILL: usize = 5_000;
/// Those that are checked though a change in them is no news, as in `node_modules`.
pub const UNTRACKED_FILES_PER_SKILL: usize = 50_000;
/// Supporting files past this are told apart by size and time, not by content.
pub const HASHED_BYTES_PER_SKILL: u64 = 256 * MIB;
/// What rules read of one skill's supporting files. A file that does not fit is a finding.
pub const CHECKED_BYTES_PER_SKILL: u64 = 256 * MIB;
/// How much of a supporting file a rule holds at once.
pub const WINDOW_BYTES: usize = 1 << 20;
pub const WINDOW_OVERLAP_BYTES: usize = 64 * 1024;
/// One rule's findings about one skill. To have more is a finding too.
pub const FINDINGS_PER_RULE: usize = 1_000;
pub const FOLDER_DEPTH: usize = 16;
/// Folders searched behind one link that leaves its root.
pub const FOLDERS_PER_LINK: usize = 30_000;
/// `rules.toml`, `openclaw.json`, templates and guides.
pub const CONFIG_BYTES: u64 = 2 * MIB;
/// A Python plugin is 18 MB, and 37 MB once compiled.
pub const PLUGIN_BYTES: u64 = 64 * MIB;
pub const COMPILED_PLUGIN_BYTES: u64 = 512 * MIB;
/// Supporting files past these reach a plugin without their text.
pub const PLUGIN_TEXT_PER_SKILL: usize = 16 << 20;
pub const PLUGIN_TEXT_PER_CALL: usize = 256 << 20;
/// Our own records, which grow with the library.
pub const RECORD_BYTES: u64 = 256 * MIB;
/// What a model, a webhook or a command sends back.
pub const REPLY_BYTES: u64 = 4 * MIB;
/// One supporting file in history or in a shared skill.
pub const BUNDLE_FILE_BYTES: u64 = 8 * MIB;
/// All of them together.
pub const BUNDLE_BYTES: u64 = 32 * MIB;
/// A bundle as it is stored or shared, in Base64.
pub const PACKED_BUNDLE_BYTES: u64 = 64 * MIB;
/// One event of a transcript. OpenClaw compresses none above 4 MiB; images make some larger.
pub const TRANSCRIPT_LINE_BYTES: u64 = 16 * MIB;
/// The evidence of one other machine.
pub const SHARED_EVIDENCE_BYTES: u64 = 16 * MIB;
/// The allocator reserves 64 MiB for a thread, and the Markdown tree of the densest `SKILL.md` takes 200 more.
pub const ADDRESS_SPACE_PER_THREAD: u64 = 512 * MIB;
