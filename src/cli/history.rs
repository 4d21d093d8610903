//! `history`, `diff` and `restore`

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

use super::{Context, Where, table};
use crate::base::error::Status;
use crate::base::{Error, Result, Text, files, json};
use crate::skills::Skill;
use crate::skills::bundle::Bundle;
use crate::skills::walk::Walker;
use crate::store::history::{
    History, Version, {self},
};
use crate::text::escape;
use crate::text::secrets::Secrets;

const SHORT: usize = 8;

/// List the versions of a skill that scans have seen
#[derive(clap::Args)]
#[command(after_help = examples!["history weather"])]
pub struct List {
    #[command(flatten)]
    skill: Which,
}

/// Show what changed in a skill, supporting files included; by default, its last change
#[derive(clap::Args)]
#[command(after_help = examples!["diff weather", "diff weather 3fa1c2d9"])]
pub struct Diff {
    #[command(flatten)]
    skill: Which,
    /// A version, as `history` shows it
    from: Option<String>,
    /// [default: what is on disk]
    to: Option<String>,
}

/// Put an earlier version of a skill back, or bring back a removed skill; what it replaces is kept
#[derive(clap::Args)]
#[command(after_help = examples![
    "restore weather   # Undo its last change",
    "restore weather 3fa1c2d9",
])]
pub struct Restore {
    #[command(flatten)]
    skill: Which,
    /// A version, as `history` shows it [default: the one before the last change]
    version: Option<String>,
    /// Show the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
struct Which {
    /// A skill's name, its folder's name or its path
    name: String,
    #[command(flatten)]
    place: Where,
}

/// One skill's past and present.
struct Timeline<'a> {
    history: History<'a>,
    walker: Walker,
    name: String,
    dir: PathBuf,
    /// The oldest first; never empty.
    versions: Vec<Version>,
    /// `None` if the skill was removed.
    current: Option<Bundle>,
    /// Says which other folders answer to the same name.
    ambiguity: Option<Text>,
}

impl Which {
    fn timeline(self, context: &Context) -> Result<Timeline<'_>> {
        let (host, settings, scope, name) = (&context.host, context.settings()?, context.scope(self.place), self.name);
        let none = || {
            Error::usage(text!(
                "there is no history of `{name}`. Each `skill-guardian scan` keeps the versions that it sees.",
                "没有 `{name}` 的历史记录。每次 `skill-guardian scan` 都会保存它看到的版本。"
            ))
        };
        let history = History::existing(host, settings)?.ok_or_else(none)?;
        let library = scope.library(host, settings);
        let copies = library.iter().flat_map(|library| {
            library.find(host, &name).unwrap_or_default().into_iter().map(|at| &library.skills[at])
        });
        let installed = copies.clone().next();
        // A removed skill is known only to the history, which other roots share.
        let roots = library.iter().flat_map(|library| &library.inventory.roots);
        let in_scope =
            |version: &Version| library.is_err() || roots.clone().any(|root| version.dir.starts_with(&root.dir));
        let path = host.absolute(&name);
        let is_meant = |version: &&Version| {
            version.dir == path
                || version.dir == files::parent(&path) && path.ends_with("SKILL.md")
                || ((version.name == name || files::file_name(&version.dir) == name) && in_scope(version))
        };
        let removed =
            || history.versions.iter().rfind(is_meant).map(|version| (version.name.clone(), version.dir.clone()));
        let (known_as, dir) =
            installed.map(|skill| (skill.name.clone(), skill.dir().to_owned())).or_else(removed).ok_or_else(none)?;
        // A skill that moved brings its past along.
        let is_its = |version: &&Version| {
            version.dir == dir || (version.name == known_as && in_scope(version) && !version.dir.exists())
        };
        let mut versions: Vec<Version> = history.versions.iter().filter(is_its).cloned().collect();
        versions.dedup_by(|later, earlier| later.hash == earlier.hash);
        versions.first().ok_or_else(none)?;
        let walker = scope.walker(host, settings)?;
        let current = history.current(&dir, &walker)?.map(|(_, bundle)| bundle);
        let seen = history.versions.iter().filter(is_meant).map(|version| version.dir.as_path());
        let others = copies.map(Skill::dir).chain(seen.filter(|other| installed.is_none() && other.exists()));
        let others: BTreeSet<String> = others.filter(|other| *other != dir).map(|other| host.shorten(other)).collect();
        let ambiguity = (!others.is_empty()).then(|| {
            let (own, others) = (host.shorten(&dir), Text::list(&Vec::from_iter(others), 5));
            text!(
                "`{name}` is in {own}, and also in {others}. Give a folder's path to choose.",
                "`{name}` 既在 {own}，也在 {others}。请用文件夹路径指定其中一个。";
                others
            )
        });
        Ok(Timeline { history, walker, name: known_as, dir, versions, current, ambiguity })
    }
}

impl Timeline<'_> {
    fn find(&self, wanted: &str) -> Result<&Version> {
        let mut matching =
            self.versions.iter().rev().filter(|version| wanted.len() >= 4 && version.hash.starts_with(wanted));
        matching.next().filter(|first| matching.all(|other| other.hash == first.hash)).ok_or_else(|| {
            let name = escape::shell(&self.name);
            Error::usage(text!(
                "`{wanted}` names no single version. `skill-guardian history {name}` lists them.",
                "`{wanted}` 无法唯一确定一个版本。可用 `skill-guardian history {name}` 查看。"
            ))
        })
    }

    /// The version before the last change.
    fn previous(&self) -> Option<&Version> {
        let now = self.current.as_ref().map(Bundle::hash);
        self.versions.iter().rfind(|version| Some(&version.hash) != now.as_ref())
    }

    fn diff(&self, context: &Context, old: &Bundle, new: &Bundle) -> Result<String> {
        let secrets = Secrets::new(context.settings()?)?;
        Ok(old.diff(new, |text| secrets.mask(text)))
    }

    fn note_ambiguity(&self, context: &Context) {
        self.ambiguity.iter().for_each(|ambiguity| context.note(&context.say(ambiguity)));
    }

    fn unchanged(&self) -> Text {
        let name = &self.name;
        text!("`{name}` has not changed since it was first seen.", "`{name}` 自首次发现以来没有改动。")
    }
}

impl List {
    pub fn run(self, context: &Context) -> Result<Status> {
        #[derive(Serialize)]
        struct View<'a> {
            name: &'a str,
            dir: String,
            removed: bool,
            versions: Vec<Row<'a>>,
        }
        #[derive(Serialize)]
        struct Row<'a> {
            version: &'a str,
            seen: jiff::Timestamp,
            current: bool,
            changes: Vec<String>,
        }
        let timeline = self.skill.timeline(context)?;
        timeline.note_ambiguity(context);
        let (now, mut before, mut versions) = (timeline.current.as_ref().map(Bundle::hash), None::<Bundle>, Vec::new());
        for version in &timeline.versions {
            let bundle = timeline.history.bundle(version)?;
            let changes = before
                .iter()
                .flat_map(|before| history::summary(before, &bundle))
                .map(|part| context.say(&part))
                .collect();
            versions.insert(
                0,
                Row {
                    version: &version.hash[..SHORT],
                    seen: version.seen,
                    current: now.as_ref() == Some(&version.hash),
                    changes,
                },
            );
            before = Some(bundle);
        }
        let view = View { name: &timeline.name, dir: json::path(&timeline.dir), removed: now.is_none(), versions };
        context.emit(&view, || {
            let (language, zone) = (context.language(), context.host.now().time_zone().clone());
            let cells = |row: &Row| {
                let seen = zone.to_datetime(row.seen).strftime("%Y-%m-%d %H:%M").to_string();
                vec![
                    row.version.to_owned(),
                    seen,
                    if row.current { language.pick("yes", "是") } else { "" }.to_owned(),
                    language.list(&row.changes),
                ]
            };
            let heading = table::heading(language.pick("VERSION|SEEN|ON DISK|CHANGES", "版本|发现时间|当前|改动"));
            let state = if view.removed { language.pick(" (removed)", "（已移除）") } else { "" };
            format!(
                "{}{state}\n{}",
                context.host.shorten(&timeline.dir),
                table::render([heading].into_iter().chain(view.versions.iter().map(cells)))
            )
        })?;
        Ok(Status::Done)
    }
}

#[derive(Serialize)]
struct Difference<'a> {
    name: &'a str,
    dir: String,
    /// The version that is compared from, or restored.
    version: Option<&'a str>,
    diff: String,
}

impl Diff {
    pub fn run(self, context: &Context) -> Result<Status> {
        let timeline = self.skill.timeline(context)?;
        timeline.note_ambiguity(context);
        let from = self.from.map(|wanted| timeline.find(&wanted)).transpose()?.or_else(|| timeline.previous());
        let to = self
            .to
            .map(|wanted| timeline.history.bundle(timeline.find(&wanted)?))
            .transpose()?
            .or_else(|| timeline.current.clone());
        let diff = from
            .map(|from| timeline.diff(context, &timeline.history.bundle(from)?, &to.unwrap_or_default()))
            .transpose()?;
        let view = Difference {
            name: &timeline.name,
            dir: json::path(&timeline.dir),
            version: from.map(|from| &from.hash[..SHORT]),
            diff: diff.unwrap_or_default(),
        };
        match from {
            _ if context.wants_json() => context.emit(&view, String::new)?,
            None => context.note(&context.say(&timeline.unchanged())),
            // A diff's trailing spaces are part of it.
            Some(_) => context.print_raw(&escape::terminal(&view.diff))?,
        }
        Ok(Status::Done)
    }
}

impl Restore {
    pub fn run(self, context: &Context) -> Result<Status> {
        let timeline = self.skill.timeline(context)?;
        if let Some(ambiguity) = timeline.ambiguity {
            return Err(Error::usage(ambiguity));
        }
        let version = self.version.map(|wanted| timeline.find(&wanted)).transpose()?.or_else(|| timeline.previous());
        let version = version.ok_or_else(|| Error::usage(timeline.unchanged()))?;
        let bundle = timeline.history.bundle(version)?;
        let diff = timeline.diff(context, &timeline.current.clone().unwrap_or_default(), &bundle)?;
        if !self.dry_run && timeline.current.as_ref() != Some(&bundle) {
            timeline.history.replace(&timeline.dir, &bundle, &timeline.walker, |_| Ok(()))?;
        } else if !self.dry_run {
            crate::store::history::tidy(&context.host, &timeline.dir)?;
        }
        let (name, short, dir) = (&timeline.name, &version.hash[..SHORT], context.host.shorten(&timeline.dir));
        let view = Difference { name, dir: json::path(&timeline.dir), version: Some(short), diff };
        context.emit_change(self.dry_run, &view, || match (self.dry_run, &timeline.current) {
            (true, _) => view.diff.clone(),
            (false, Some(_)) => context.say(&text!(
                "Restored {name} to {short} in {dir}. What it replaced is in its history.",
                "已把 {dir} 中的 {name} 恢复为 {short}，被替换的内容已存入历史记录。"
            )),
            (false, None) => context.say(&text!(
                "Brought {name} back in {dir}. History keeps no .env or key files.",
                "已在 {dir} 找回 {name}。历史记录不含 .env 和密钥文件。"
            )),
        })?;
        Ok(Status::Done)
    }
}
