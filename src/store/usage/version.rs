//! Tells whether a use was of a skill as it is now.
//!
//! A transcript shows the `SKILL.md` that was read, but not the scripts that were run. So each reading notes the
//! scripts of every skill in use. Only a change of content starts a new period; copying a skill does not.

use jiff::Timestamp;

use super::store::{Period, Store};
use super::turn::version_of;
use crate::agents::Library;
use crate::base::hash::Fingerprint;
use crate::base::{Result, files, limits};
use crate::skills::Skill;
use crate::skills::walk::SupportingFile;

const SCRIPT_EXTENSIONS: [&str; 16] = [
    "py", "sh", "bash", "zsh", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "go", "ps1",
    "bat", "cmd",
];

/// A skill's present version.
pub struct Present {
    text: String,
    scripts: String,
    /// The oldest first.
    periods: Vec<Period>,
}

impl Present {
    pub fn of(skill: &Skill, store: &Store) -> Result<Self> {
        Ok(Self {
            text: version_of(&skill.as_written().text),
            scripts: hash_of_scripts(skill),
            periods: store.periods(&skill.path)?,
        })
    }

    pub fn has_text(&self, version: Option<&str>) -> bool {
        version == Some(&self.text)
    }

    /// The first scripts that were seen count as always there.
    pub fn had_scripts_at(&self, at: Timestamp) -> bool {
        let period = self.periods.iter().rfind(|period| period.since <= at);
        period
            .or(self.periods.first())
            .is_none_or(|period| period.scripts == self.scripts)
    }
}

pub(super) fn note_scripts(library: &Library, store: &Store, now: Timestamp) -> Result<()> {
    for name in store.used_skills()? {
        for &id in library.names.get(&name).into_iter().flatten() {
            let skill = &library.skills[id];
            let hash = hash_of_scripts(skill);
            let last = store.periods(&skill.path)?.pop();
            if last.as_ref().is_some_and(|last| last.scripts == hash) {
                continue;
            }
            // The files tell when they changed, unless the change was to remove one.
            let changed = scripts(skill).map(|file| file.stamp.changed).max();
            let since = changed
                .and_then(|time| Timestamp::from_nanosecond(time).ok())
                .filter(|&time| last.as_ref().is_some_and(|last| time > last.since))
                .map_or(now, |time| time.min(now));
            let period = Period {
                since,
                scripts: hash,
            };
            store.add_period(&skill.path, &period)?;
        }
    }
    Ok(())
}

/// Not the data beside them, which a skill may write each time that it runs.
fn scripts(skill: &Skill) -> impl Iterator<Item = &SupportingFile> {
    skill.supporting.files.iter().filter(|file| {
        let is_script = match file.path.extension() {
            Some(extension) => SCRIPT_EXTENSIONS.iter().any(|known| extension == *known),
            None => file.stamp.executable,
        };
        file.regular && is_script
    })
}

fn hash_of_scripts(skill: &Skill) -> String {
    let mut all = Fingerprint::default();
    for file in scripts(skill) {
        all.add(file.path.as_os_str().as_encoded_bytes());
        all.add([u8::from(file.stamp.executable)]);
        match files::read(&skill.dir().join(&file.path), limits::BUNDLE_FILE_BYTES) {
            Ok(bytes) => all.add(bytes),
            // Too large or not readable: its size is all that is known.
            Err(_) => all.add(file.stamp.size.to_string()),
        }
    }
    all.short()
}
