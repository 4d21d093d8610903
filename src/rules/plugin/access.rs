//! What a plugin's manifest asks for, which is all that the sandbox lets it do.

use super::contract::wit;
use super::loaded::Plugin;

#[derive(Clone, Copy)]
pub struct Access {
    /// It is handed every skill in one call.
    pub reads_library: bool,
    pub reads_files: bool,
    /// Visibility and category.
    pub gives_verdicts: bool,
}

impl Access {
    pub fn of(plugin: &Plugin) -> Self {
        let manifest = &plugin.manifest;
        Self {
            reads_library: matches!(manifest.scope, wit::Scope::Library),
            reads_files: manifest.reads_files,
            gives_verdicts: manifest.gives_verdicts,
        }
    }
}
