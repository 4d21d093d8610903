//! `list`

use serde::Serialize;

use super::{Context, Where, table};
use crate::base::error::Status;
use crate::base::{Result, json, words};
use crate::registry::shelf::Shelf;
use crate::render::reason_for_no_guide;
use crate::rules::Wanted;
use crate::settings::classes::Visibility;

/// List every skill file found
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    place: Where,
}

#[derive(Serialize)]
struct View<'a> {
    skills: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    description: &'a str,
    path: String,
    visibility: Visibility,
    category: &'a str,
    guide: Option<String>,
    /// Those that load this copy.
    agents: Vec<&'a str>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (host, settings, scope) = (&context.host, context.settings()?, context.scope(self.place));
        let pipeline = context.pipeline()?;
        let library = scope.library(host, settings)?;
        let assessment = pipeline.run(&library, &vec![false; library.skills.len()], &[Wanted::Classes]);
        let shelf = scope.locations(host, settings).and_then(|locations| Shelf::open(&locations.guides)).ok();
        let guide = |primary: usize| {
            let shelf = shelf.as_ref()?;
            let file = shelf.ledger.guides.get(&library.skills[primary].name)?.file.as_ref()?;
            let wanted = reason_for_no_guide(&library, &assessment, settings, &shelf.ledger, primary).is_none();
            (wanted && shelf.files.contains(file)).then(|| json::path(&shelf.dir.join(file)))
        };
        let copies = library.names.values().flat_map(|copies| copies.iter().map(|&at| (at, copies[0])));
        let rows = copies.map(|(at, primary)| Row {
            name: &library.skills[at].name,
            description: &library.skills[at].description,
            path: json::path(&library.skills[at].path),
            visibility: assessment.visibility[at].value,
            category: &assessment.category[at].value,
            guide: guide(primary),
            agents: library.loaders(at),
        });
        let view = View { skills: rows.collect() };
        context.emit(&view, || {
            let language = context.language();
            let cells = |row: &Row| {
                let visibility = match row.visibility {
                    Visibility::User => language.pick("user", "用户"),
                    Visibility::Internal => language.pick("internal", "内部"),
                };
                let folder = host.shorten(crate::base::files::parent(row.path.as_ref()));
                vec![words::clip(row.name, 40), visibility.to_owned(), row.category.to_owned(), folder]
            };
            let heading = table::heading(language.pick("SKILL|FOR|CATEGORY|FOLDER", "SKILL|面向|分类|文件夹"));
            table::render([heading].into_iter().chain(view.skills.iter().map(cells)))
        })?;
        Ok(context.complain(library.errors().chain(assessment.failures.iter().cloned())))
    }
}
