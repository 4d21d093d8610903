//! The Handlebars templates: ours, or the operator's in their place.

use std::path::{Path, PathBuf};

use handlebars::{Handlebars, RenderError, RenderErrorReason};
use serde::Serialize;

use crate::base::hash::Fingerprint;
use crate::base::{Error, Language, Result, files, limits};
use crate::settings::Settings;
use crate::text::escape;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Template {
    Guide,
    Readme,
    Report,
    Index,
    Status,
}

impl Template {
    pub const ALL: [Self; 5] = [
        Self::Guide,
        Self::Readme,
        Self::Report,
        Self::Index,
        Self::Status,
    ];

    /// Its path below the templates folder.
    pub fn file(self, language: Language) -> String {
        let name = match self {
            Self::Guide => "guide.md",
            Self::Readme => "readme.md",
            Self::Report => "report.txt",
            Self::Index => "index.html",
            Self::Status => "status.html",
        };
        format!("{}/{name}.hbs", language.code())
    }

    pub fn embedded(self, language: Language) -> &'static str {
        macro_rules! both {
            ($name:literal) => {
                language.pick(
                    include_str!(concat!("../../guides-templates/en/", $name)),
                    include_str!(concat!("../../guides-templates/zh/", $name)),
                )
            };
        }
        match self {
            Self::Guide => both!("guide.md.hbs"),
            Self::Readme => both!("readme.md.hbs"),
            Self::Report => both!("report.txt.hbs"),
            Self::Index => both!("index.html.hbs"),
            Self::Status => both!("status.html.hbs"),
        }
    }

    /// Values are escaped for where they land, so an operator's template is safe without thinking of it.
    fn escape(self) -> fn(&str) -> String {
        match self {
            Self::Guide | Self::Readme => escape::markdown,
            Self::Report => escape::line,
            Self::Index | Self::Status => escape::html,
        }
    }
}

pub struct Templates {
    loaded: Vec<Loaded>,
    /// Of the operator's own, as they were loaded.
    pub fingerprint: String,
    /// Whether any may show a skill's frontmatter, which is otherwise not worth copying.
    pub use_frontmatter: bool,
}

struct Loaded {
    template: Template,
    language: Language,
    path: PathBuf,
    /// So that a misspelt variable is an error and not a blank in every guide.
    strict: Handlebars<'static>,
    /// For a skill whose frontmatter lacks a key, which must not stop the scan.
    lenient: Handlebars<'static>,
}

impl Templates {
    pub fn load(settings: &Settings) -> Result<Self> {
        let mut loaded = Vec::new();
        let mut fingerprint = Fingerprint::default();
        let mut use_frontmatter = false;
        for (template, language) in Template::ALL
            .into_iter()
            .flat_map(|kind| [(kind, Language::En), (kind, Language::Zh)])
        {
            let (path, text) = overriding(settings, &template.file(language))?.unzip();
            let path = path.unwrap_or_default();
            fingerprint.add_value(&text);
            let source = text.as_deref().unwrap_or(template.embedded(language));
            use_frontmatter |= source.contains("frontmatter");
            let mut lenient = Handlebars::new();
            lenient.register_escape_fn(template.escape());
            lenient
                .register_template_string("template", source)
                .map_err(|error| broken(&path, error))?;
            let mut strict = lenient.clone();
            strict.set_strict_mode(true);
            loaded.push(Loaded {
                template,
                language,
                path,
                strict,
                lenient,
            });
        }
        Ok(Self {
            loaded,
            fingerprint: fingerprint.finish(),
            use_frontmatter,
        })
    }

    pub fn render(
        &self,
        template: Template,
        language: Language,
        data: &impl Serialize,
    ) -> Result<String> {
        let wanted = self
            .loaded
            .iter()
            .filter(|entry| (entry.template, entry.language) == (template, language));
        wanted.map(|entry| entry.render(data)).collect()
    }
}

impl Loaded {
    fn render(&self, data: &impl Serialize) -> Result<String> {
        let rendered = match self.strict.render("template", data) {
            Err(error) if lacks_frontmatter_key(&error) => self.lenient.render("template", data),
            rendered => rendered,
        };
        rendered.map_err(|error| broken(&self.path, error))
    }
}

fn lacks_frontmatter_key(error: &RenderError) -> bool {
    let RenderErrorReason::MissingVariable(Some(variable)) = error.reason() else {
        return false;
    };
    variable.contains("frontmatter.")
}

/// The path and text of this template, from beside the strongest file of settings that has it.
fn overriding(settings: &Settings, file: &str) -> Result<Option<(PathBuf, String)>> {
    for dir in settings.templates_dirs() {
        let path = dir.join(file);
        if let Some(text) =
            files::read_text(&path, limits::CONFIG_BYTES).map_err(Error::into_usage)?
        {
            return Ok(Some((path, text)));
        }
    }
    Ok(None)
}

fn broken(path: &Path, cause: impl std::fmt::Display) -> Error {
    let path = path.display();
    let cause = cause.to_string();
    let cause = cause.trim_end();
    Error::usage(text!(
        "the template {path} does not work: {cause}\nCorrect it, or delete it to get the built-in one back.",
        "模板 {path} 有误：{cause}\n请修正，或删除它以恢复内置模板。"
    ))
}
