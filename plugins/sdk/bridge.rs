//! Joins a [`Plugin`] to the generated bindings. Only `export!` may use it.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Once;

use bindings::exports::skill_guardian::plugin::checker::Guest;
pub(crate) use bindings::skill_guardian::plugin::host::log;
use bindings::skill_guardian::plugin::types as wit;

use crate::{
    Agent, Edit, File, Finding, Manifest, Plugin, Report, Rule, Severity, Skill, Text, Visibility,
};

pub mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        world: "plugin",
        pub_export_macro: true,
        export_macro_name: "export_bindings",
    });
}

pub struct Bridge<P>(PhantomData<P>);

thread_local! {
    // A static cannot be generic over the plugin's type.
    static CONFIGURED: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
}

/// Without this, the host sees a panic as a bare `unreachable`.
fn log_panics() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| std::panic::set_hook(Box::new(|panic| log(&panic.to_string()))));
}

fn with_plugin<P: Plugin, T>(check: impl FnOnce(&P) -> crate::Result<T>) -> Result<T, String> {
    CONFIGURED.with_borrow(|plugin| {
        let plugin = plugin
            .as_ref()
            .and_then(|plugin| plugin.downcast_ref())
            .ok_or("`configure` was not called")?;
        check(plugin).map_err(|error| error.to_string())
    })
}

impl<P: Plugin> Guest for Bridge<P> {
    fn describe() -> wit::Manifest {
        log_panics();
        P::manifest().into()
    }

    fn configure(settings: String) -> Result<(), String> {
        log_panics();
        // Going through a value keeps lines and columns of JSON that the operator never wrote out of the errors.
        let settings = serde_json::from_str(&settings).map_err(|error| error.to_string())?;
        let plugin: P = crate::configure(settings).map_err(|error| error.to_string())?;
        CONFIGURED.set(Some(Box::new(plugin)));
        Ok(())
    }

    fn check_skill(skill: wit::Skill) -> Result<wit::Report, String> {
        with_plugin(|plugin: &P| plugin.check(&skill.into())).map(Into::into)
    }

    fn check_library(skills: Vec<wit::Skill>) -> Result<Vec<(u32, wit::Report)>, String> {
        let skills: Vec<Skill> = converted(skills);
        let reports = with_plugin(|plugin: &P| plugin.check_library(&skills))?;
        if reports.len() != skills.len() {
            return Err(format!(
                "`check_library` returned {} reports for {} skills",
                reports.len(),
                skills.len()
            ));
        }
        let telling = (0..)
            .zip(reports)
            .filter(|(_, report)| *report != Report::default());
        Ok(telling
            .map(|(position, report)| (position, report.into()))
            .collect())
    }
}

fn converted<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

impl From<wit::Skill> for Skill {
    fn from(
        wit::Skill {
            name,
            folder,
            description,
            frontmatter,
            source,
            body_line,
            files,
            agents,
        }: wit::Skill,
    ) -> Self {
        let (files, frontmatter_json) = (converted(files), frontmatter);
        Self {
            name,
            folder,
            description,
            source,
            body_line,
            files,
            agents: converted(agents),
            frontmatter_json,
            frontmatter: OnceCell::new(),
        }
    }
}

impl From<wit::Agent> for Agent {
    fn from(agent: wit::Agent) -> Self {
        Self {
            id: agent.id,
            product: agent.product,
            usable: agent.usable,
        }
    }
}

impl From<wit::File> for File {
    fn from(
        wit::File {
            path,
            executable,
            text,
        }: wit::File,
    ) -> Self {
        Self {
            path,
            executable,
            text,
        }
    }
}

impl From<Text> for wit::Text {
    fn from(Text { en, zh }: Text) -> Self {
        Self { en, zh }
    }
}

impl From<Manifest> for wit::Manifest {
    fn from(manifest: Manifest) -> Self {
        Self {
            name: manifest.name.into(),
            version: manifest.version.into(),
            summary: manifest.summary.into(),
            scope: if manifest.library {
                wit::Scope::Library
            } else {
                wit::Scope::Skill
            },
            reads_files: manifest.reads_files,
            gives_verdicts: manifest.gives_verdicts,
            rules: converted(manifest.rules),
        }
    }
}

impl From<Rule> for wit::Rule {
    fn from(
        Rule {
            id,
            severity,
            summary,
            consequence,
            help,
        }: Rule,
    ) -> Self {
        let severity = match severity {
            Severity::Note => wit::Severity::Note,
            Severity::Warning => wit::Severity::Warning,
            Severity::Error => wit::Severity::Error,
        };
        Self {
            id: id.into(),
            severity,
            summary: summary.into(),
            consequence: consequence.into(),
            help: help.into(),
        }
    }
}

impl From<Finding> for wit::Finding {
    fn from(
        Finding {
            rule,
            line,
            message,
            help,
            file,
            span,
            edit,
        }: Finding,
    ) -> Self {
        Self {
            rule: rule.into(),
            message: message.into(),
            help: help.map(Into::into),
            file,
            line,
            span: span.map(Into::into),
            edit: edit.map(Into::into),
        }
    }
}

impl From<Range<usize>> for wit::Span {
    // A `usize` has 32 bits here.
    fn from(span: Range<usize>) -> Self {
        Self {
            start: span.start as u32,
            end: span.end as u32,
        }
    }
}

impl From<Edit> for wit::Edit {
    fn from(Edit { span, text }: Edit) -> Self {
        Self {
            span: span.into(),
            text,
        }
    }
}

impl From<Report> for wit::Report {
    fn from(
        Report {
            findings,
            visibility,
            category,
            evidence,
        }: Report,
    ) -> Self {
        let visibility = visibility.map(|visibility| match visibility {
            Visibility::User => wit::Visibility::User,
            Visibility::Internal => wit::Visibility::Internal,
        });
        Self {
            findings: converted(findings),
            visibility,
            category,
            evidence: evidence.map(Into::into),
        }
    }
}
