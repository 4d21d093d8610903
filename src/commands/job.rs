//! What nearly every command is given.

use crate::agents::Library;
use crate::base::{Error, Host, Result};
use crate::commands::scope::Scope;
use crate::rules::{Assessment, Pipeline, Wanted};
use crate::settings::Settings;
use crate::skills::walk::Walker;
use crate::store::locations::Locations;

pub struct Job<'a> {
    pub host: &'a Host,
    pub settings: &'a Settings,
    pub scope: Scope,
}

/// A library with what the rules made of it.
pub struct Assessed {
    pub library: Library,
    pub assessment: Assessment,
    /// The skills that were asked about.
    pub focus: Vec<bool>,
}

impl<'a> Job<'a> {
    pub fn library(&self) -> Result<Library> {
        self.scope.library(self.host, self.settings)
    }

    pub fn pipeline(&self) -> Result<Pipeline<'a>> {
        Pipeline::new(self.host, self.settings)
    }

    pub fn locations(&self) -> Result<Locations> {
        self.scope.locations(self.host, self.settings)
    }

    pub fn walker(&self) -> Result<Walker> {
        self.scope.walker(self.host, self.settings)
    }

    /// Runs the rules about the skills that `names` means: all, if it is empty.
    pub fn assess(&self, names: &[String], wanted: &[Wanted]) -> Result<Assessed> {
        let pipeline = self.pipeline()?;
        let (library, focus) = self.scope.library_about(self.host, self.settings, names)?;
        let mut assessment = pipeline.run(&library, &focus, wanted);
        self.scope.complete_hints(&mut assessment);
        Ok(Assessed {
            library,
            assessment,
            focus,
        })
    }
}

impl Assessed {
    /// What could not be read or checked.
    pub fn errors(&self) -> Vec<Error> {
        self.library
            .errors()
            .chain(self.assessment.failures.iter().cloned())
            .collect()
    }
}
