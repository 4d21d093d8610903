//! Writes starter settings, and the templates if they are wanted.

use std::path::{Path, PathBuf};

use crate::base::write::Batch;
use crate::base::{Host, Language, Result, files};
use crate::guides::templates::Template;
use crate::settings;

#[derive(Default)]
pub struct Written {
    pub written: Vec<PathBuf>,
    /// These were there already.
    pub kept: Vec<PathBuf>,
}

/// A `rules.toml` in which every setting is commented out.
pub fn starter(language: Language) -> &'static str {
    language.pick(
        include_str!("../../rules/starter/en.toml"),
        include_str!("../../rules/starter/zh.toml"),
    )
}

pub fn run(
    host: &Host,
    rules: Option<&Path>,
    language: Language,
    with_templates: bool,
    dry_run: bool,
) -> Result<Written> {
    let rules = match rules {
        Some(file) => host.absolute(file),
        None => settings::default_path(host)?,
    };
    let templates = files::parent(&rules).join(settings::TEMPLATES_DIR);
    let mut wanted = vec![(rules, starter(language))];
    if with_templates {
        for language in [Language::En, Language::Zh] {
            wanted.extend(Template::ALL.map(|template| {
                (
                    templates.join(template.file(language)),
                    template.embedded(language),
                )
            }));
        }
    }
    let mut result = Written::default();
    let mut batch = Batch::default();
    for (path, text) in wanted {
        if path.symlink_metadata().is_ok() {
            result.kept.push(path);
            continue;
        }
        if !dry_run {
            batch.add(&path, text.as_bytes())?;
        }
        result.written.push(path);
    }
    batch.commit()?;
    Ok(result)
}
