//! Write skill-guardian plugins in Rust: implement [`Plugin`], and name the type in [`export!`].
//!
//! ```
//! use skill_guardian_sdk::{Finding, Manifest, NoSettings, Plugin, Report, Result, Rule, Severity, Skill};
//!
//! struct Short;
//!
//! impl Plugin for Short {
//!     type Settings = NoSettings;
//!
//!     fn manifest() -> Manifest {
//!         Manifest::new("short", "1.0.0", "Keeps skills short.").rule(Rule {
//!             id: "too-long",
//!             severity: Severity::Note,
//!             summary: "The body has more than 500 lines.".into(),
//!             consequence: "Every use of the skill fills the agent's context.".into(),
//!             help: "Move details to supporting files.".into(),
//!         })
//!     }
//!
//!     fn new(_: NoSettings) -> Result<Self> {
//!         Ok(Self)
//!     }
//!
//!     fn check(&self, skill: &Skill) -> Result<Report> {
//!         let excess = skill.body_lines().nth(500);
//!         Ok(excess.map(|line| Finding::new("too-long", line.number, "The body passes 500 lines.")).into_iter().collect())
//!     }
//! }
//!
//! skill_guardian_sdk::export!(Short);
//!
//! // Nothing above needs WebAssembly, so plain `cargo test` can call it.
//! let skill = Skill::sample("essay", &"word\n".repeat(501));
//! assert_eq!(Short.check(&skill).unwrap().places(), ["too-long:501"]);
//! ```
//!
//! A plugin has no files, network, clock or environment: `println!` is dropped and `Instant::now` traps. Use [`log`].

#![warn(missing_docs)]

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod bridge;
mod lines;
mod manifest;
mod report;
mod skill;

pub use lines::{Line, LineKind, lines, word_list};
pub use manifest::{Manifest, Rule, Severity, Text};
pub use report::{Edit, Finding, Report, Visibility};
pub use serde_json::{Value, json};
pub use skill::{Agent, File, Skill};

/// An error's text is shown to the operator. `?` works on any error, and `Err("why".into())` makes one.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A set of rules. Implement [`check`](Self::check), or with [`Manifest::library`],
/// [`check_library`](Self::check_library).
pub trait Plugin: Sized + 'static {
    /// The `settings` table of the plugin's entry in `rules.toml`. Give it `#[serde(default, deny_unknown_fields)]`,
    /// so that the table is optional and a misspelt key is an error.
    type Settings: serde::de::DeserializeOwned;

    /// The plugin's name and rules.
    fn manifest() -> Manifest;

    /// Validates the settings, and prepares whatever the checks share.
    fn new(settings: Self::Settings) -> Result<Self>;

    /// Checks one skill. Skills come in any order, so use nothing but this skill.
    fn check(&self, _skill: &Skill) -> Result<Report> {
        Err("the plugin has no `check`: implement it, or call `library()` on its manifest".into())
    }

    /// Checks all skills together, and returns one report for each, in the same order.
    fn check_library(&self, skills: &[Skill]) -> Result<Vec<Report>> {
        skills.iter().map(|skill| self.check(skill)).collect()
    }
}

/// The settings of a plugin that takes none. Any key is an error.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoSettings {}

/// Makes a plugin from JSON settings as the host does, for tests: `configure::<Mine>(json!({"limit": 3}))`.
pub fn configure<P: Plugin>(settings: Value) -> Result<P> {
    P::new(serde_json::from_value(settings)?)
}

/// Writes a line for the plugin's author. The host shows the last ones when the plugin fails; native tests print them.
pub fn log(message: impl AsRef<str>) {
    #[cfg(target_arch = "wasm32")]
    bridge::log(message.as_ref());
    #[cfg(not(target_arch = "wasm32"))]
    eprintln!("{}", message.as_ref());
}

/// Makes a [`Plugin`] the one that this crate's `.wasm` holds. Use it once.
#[macro_export]
macro_rules! export {
    ($plugin:ty) => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            type Exported = $crate::bridge::Bridge<$plugin>;
    $crate::bridge::bindings::export_bindings!(Exported with_types_in $crate::bridge::bindings);
        };
        // A native build exports nothing, and would otherwise call the whole plugin dead code.
        #[cfg(not(target_arch = "wasm32"))]
        const _: fn($crate::Value) -> $crate::Result<$plugin> = $crate::configure::<$plugin>;
    };
}
