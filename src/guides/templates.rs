//! The Handlebars templates: ours, or the operator's in their place.

use std::path::PathBuf;

use handlebars::Handlebars;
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
}

struct Loaded {
    template: Template,
    language: Language,
    path: PathBuf,
    engine: Handlebars<'static>,
}

impl Templates {
    pub fn load(settings: &Settings) -> Result<Self> {
        let mut loaded = Vec::new();
        let mut fingerprint = Fingerprint::default();
        for (template, language) in Template::ALL
            .into_iter()
            .flat_map(|kind| [(kind, Language::En), (kind, Language::Zh)])
        {
            let own = settings
                .templates_dir()
                .map(|dir| dir.join(template.file(language)));
            let text = own
                .as_ref()
                .map(|path| files::read_text(path, limits::CONFIG_BYTES))
                .transpose();
            let text = text.map_err(Error::into_usage)?.flatten();
            fingerprint.add_value(&text);
            let mut entry = Loaded {
                template,
                language,
                path: own.unwrap_or_default(),
                engine: Handlebars::new(),
            };
            // Strict, so that a misspelt variable is an error and not a blank in every guide.
            entry.engine.set_strict_mode(true);
            entry.engine.register_escape_fn(template.escape());
            let source = text.as_deref().unwrap_or(template.embedded(language));
            entry
                .engine
                .register_template_string("template", source)
                .map_err(|error| entry.error(error))?;
            loaded.push(entry);
        }
        Ok(Self {
            loaded,
            fingerprint: fingerprint.finish(),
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
        wanted
            .map(|entry| {
                entry
                    .engine
                    .render("template", data)
                    .map_err(|error| entry.error(error))
            })
            .collect()
    }
}

impl Loaded {
    fn error(&self, cause: impl std::fmt::Display) -> Error {
        let path = self.path.display();
        let cause = cause.to_string();
        let cause = cause.trim_end();
        Error::usage(text!(
            "the template {path} does not work: {cause}\nCorrect it, or delete it to get the built-in one back.",
            "模板 {path} 有误：{cause}\n请修正，或删除它以恢复内置模板。"
        ))
    }
}
