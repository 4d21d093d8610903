//! The Handlebars templates: ours, or the operator's in their place.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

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
    /// The path and text of the operator's own.
    own: Option<(PathBuf, String)>,
    compiled: OnceLock<Result<Compiled>>,
}

struct Compiled {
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
            let entry = Loaded {
                template,
                language,
                own: overriding(settings, &template.file(language))?,
                compiled: OnceLock::new(),
            };
            fingerprint.add_value(entry.own.as_ref().map(|(_, text)| text));
            use_frontmatter |= entry.source().contains("frontmatter");
            // An operator hears of a mistake at once. A run needs few of our own templates, or none.
            if entry.own.is_some() {
                entry.compiled()?;
            }
            loaded.push(entry);
        }
        Ok(Self {
            loaded,
            fingerprint: fingerprint.finish(),
            use_frontmatter,
        })
    }

    /// Whether the operator has replaced this template, in any language.
    pub fn is_replaced(&self, template: Template) -> bool {
        self.loaded
            .iter()
            .any(|entry| entry.template == template && entry.own.is_some())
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
    fn source(&self) -> &str {
        match &self.own {
            Some((_, text)) => text,
            None => self.template.embedded(self.language),
        }
    }

    fn path(&self) -> &Path {
        self.own.as_ref().map_or(Path::new(""), |(path, _)| path)
    }

    fn compiled(&self) -> Result<&Compiled> {
        let compile = || {
            let mut lenient = Handlebars::new();
            lenient.register_escape_fn(self.template.escape());
            lenient
                .register_template_string("template", self.source())
                .map_err(|error| broken(self.path(), error))?;
            let mut strict = lenient.clone();
            strict.set_strict_mode(true);
            Ok(Compiled { strict, lenient })
        };
        self.compiled
            .get_or_init(compile)
            .as_ref()
            .map_err(Clone::clone)
    }

    fn render(&self, data: &impl Serialize) -> Result<String> {
        let Compiled { strict, lenient } = self.compiled()?;
        let rendered = match strict.render("template", data) {
            Err(error) if lacks_frontmatter_key(&error) => lenient.render("template", data),
            rendered => rendered,
        };
        rendered.map_err(|error| broken(self.path(), error))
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
