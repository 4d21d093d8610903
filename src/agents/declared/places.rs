//! Turns the paths of an `[[agent]]` entry into folders of this machine.

use std::path::{Path, PathBuf};

use crate::base::Host;
use crate::base::host::expand;
use crate::settings::Settings;
use crate::settings::agents::Projects;

pub enum Place {
    Fixed(PathBuf),
    InEachProject(PathBuf),
}

impl Place {
    pub fn dirs(&self, projects: &[PathBuf]) -> Vec<PathBuf> {
        match self {
            Self::Fixed(dir) => vec![dir.clone()],
            Self::InEachProject(rest) => projects.iter().map(|top| top.join(rest)).collect(),
        }
    }
}

pub struct Places {
    agent_home: Option<PathBuf>,
    pub user_home: Option<PathBuf>,
    /// The folder of `rules.toml`.
    base: PathBuf,
    /// Where the agent may be started: the working directory, and the projects that the settings name.
    starts: Vec<PathBuf>,
}

impl Places {
    pub fn new(host: &Host, settings: &Settings, agent_home: Option<PathBuf>) -> Self {
        let named = settings.scan.projects.iter();
        let named = named.map(|written| settings.origin.resolve(host, written));
        Self {
            agent_home,
            user_home: host.home().ok(),
            base: settings.origin.dir().unwrap_or(&host.cwd).to_owned(),
            starts: named.chain([host.cwd.clone()]).collect(),
        }
    }

    /// `None` for a path below a home that the agent does not have.
    pub fn place(&self, written: &str) -> Option<Place> {
        if let Some(rest) = below(written, "{home}") {
            return Some(Place::Fixed(self.agent_home.as_ref()?.join(rest)));
        }
        Some(match below(written, "{project}") {
            Some(rest) => Place::InEachProject(rest.into()),
            None => Place::Fixed(self.expand(written, &self.base)),
        })
    }

    /// The nearest project's comes first.
    pub fn paths(&self, written: &str, projects: &[PathBuf]) -> Vec<PathBuf> {
        self.place(written)
            .map(|place| place.dirs(projects))
            .unwrap_or_default()
    }

    /// Settings files, with the nearest project's last, since it is the strongest.
    pub fn files<'a>(
        &self,
        written: impl IntoIterator<Item = &'a String>,
        projects: &[PathBuf],
    ) -> Vec<PathBuf> {
        written
            .into_iter()
            .flat_map(|file| self.paths(file, projects).into_iter().rev())
            .collect()
    }

    pub fn expand(&self, written: &str, base: &Path) -> PathBuf {
        expand(written, self.user_home.as_deref(), base)
    }

    /// What `{project}` stands for, given the projects that the command is about.
    pub fn projects(&self, reach: Projects, projects: &[PathBuf]) -> Vec<PathBuf> {
        let starts = projects.iter().filter(|dir| self.starts.contains(dir));
        match reach {
            Projects::Repository => projects.to_vec(),
            Projects::WorkingDirectory => starts.cloned().collect(),
            Projects::Upwards => starts.flat_map(|start| upwards(start)).collect(),
        }
    }
}

fn upwards(start: &Path) -> Vec<PathBuf> {
    let mut dirs = Vec::new();
    for dir in start.ancestors() {
        dirs.push(dir.to_owned());
        if dir.join(".git").exists() {
            break;
        }
    }
    dirs
}

pub fn below<'a>(written: &'a str, marker: &str) -> Option<&'a str> {
    written
        .strip_prefix(marker)
        .map(|rest| rest.trim_start_matches('/'))
}
