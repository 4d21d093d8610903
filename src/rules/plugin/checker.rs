//! A running plugin's functions, called in the present contract's types whichever version it was built for.

use wasmtime::component::{ComponentNamedList, Func, Instance, Lift, Lower};
use wasmtime::{AsContextMut, Error, Result};

use super::contract::{Export, Version, wit};
use super::v1_0;

/// What a plugin returns: a value, or its reason for having none.
pub type Answer<T> = std::result::Result<T, String>;

/// Each with the position of the skill that it is about.
type Reports<R> = Vec<(u32, R)>;

pub struct Checker {
    version: Version,
    describe: Func,
    configure: Func,
    check_skill: Func,
    check_library: Func,
}

impl Checker {
    pub fn new(mut store: impl AsContextMut, instance: &Instance, export: &Export) -> Result<Self> {
        let interface = instance.get_export_index(&mut store, None, &export.name);
        let mut find = |name: &str| {
            instance
                .get_export_index(&mut store, interface.as_ref(), name)
                .and_then(|index| instance.get_func(&mut store, index))
                .ok_or_else(|| Error::msg(format!("no function `{name}`")))
        };
        let checker = Self {
            version: export.version,
            describe: find("describe")?,
            configure: find("configure")?,
            check_skill: find("check-skill")?,
            check_library: find("check-library")?,
        };
        match export.version {
            Version::V1_0 => checker.verify_types::<v1_0::Skill, v1_0::Report>(store)?,
            Version::V1_1 => checker.verify_types::<wit::Skill, wit::Report>(store)?,
        }
        Ok(checker)
    }

    /// So that a plugin with the wrong records fails once, as it loads, and not on every skill.
    fn verify_types<S: Lower, R: Lift>(&self, store: impl AsContextMut) -> Result<()> {
        self.check_skill.typed::<(S,), (Answer<R>,)>(&store)?;
        self.check_library
            .typed::<(&[S],), (Answer<Reports<R>>,)>(&store)?;
        Ok(())
    }

    pub fn describe(&self, store: impl AsContextMut) -> Result<wit::Manifest> {
        call(store, self.describe, ())
    }

    pub fn configure(&self, store: impl AsContextMut, settings: &str) -> Result<Answer<()>> {
        call(store, self.configure, (settings,))
    }

    pub fn check_skill(
        &self,
        store: impl AsContextMut,
        skill: &wit::Skill,
    ) -> Result<Answer<wit::Report>> {
        match self.version {
            Version::V1_1 => call(store, self.check_skill, (skill,)),
            Version::V1_0 => {
                let answer: Answer<v1_0::Report> =
                    call(store, self.check_skill, (v1_0::Skill::from(skill),))?;
                Ok(answer.map(Into::into))
            }
        }
    }

    pub fn check_library(
        &self,
        store: impl AsContextMut,
        skills: &[wit::Skill],
    ) -> Result<Answer<Reports<wit::Report>>> {
        match self.version {
            Version::V1_1 => call(store, self.check_library, (skills,)),
            Version::V1_0 => {
                let skills: Vec<v1_0::Skill> = skills.iter().map(Into::into).collect();
                let answer: Answer<Reports<v1_0::Report>> =
                    call(store, self.check_library, (skills.as_slice(),))?;
                Ok(answer.map(|reports| {
                    reports
                        .into_iter()
                        .map(|(position, report)| (position, report.into()))
                        .collect()
                }))
            }
        }
    }
}

fn call<P, R>(store: impl AsContextMut, function: Func, parameters: P) -> Result<R>
where
    P: ComponentNamedList + Lower,
    R: Lift + 'static,
{
    let function = function.typed::<P, (R,)>(&store)?;
    Ok(function.call(store, parameters)?.0)
}
