//! Finds where a setting is written among `openclaw.json` and the files that it includes.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;

use super::config::agent_id;
use crate::agents::editing::{Edit, uneditable};
use crate::agents::json_file::{JsonFiles, Place};
use crate::base::{Result, files};

const INCLUDE: &str = "$include";
/// The configuration has loaded, so this only stops a circle that was made since.
const INCLUDE_DEPTH: usize = 10;

/// All that merges into one value, the weakest first.
pub type Layers = Vec<Place>;

pub struct Places {
    files: JsonFiles,
    pub top: Layers,
}

impl Places {
    pub fn open(file: &Path) -> Result<Self> {
        let mut places = Self {
            files: JsonFiles::default(),
            top: Vec::new(),
        };
        let top = places.files.open(file)?;
        places.top = places.layers(top, 0)?;
        Ok(places)
    }

    pub fn find(&mut self, from: &[Place], keys: &[&str]) -> Result<Layers> {
        let mut found = from.to_vec();
        for key in keys {
            let mut below = Vec::new();
            for place in found.iter().filter_map(|place| place.get(key)) {
                below.extend(self.layers(place, 0)?);
            }
            found = below;
        }
        Ok(found)
    }

    /// An agent's entry. It is empty for the agent that a configuration without any has.
    pub fn agent(&mut self, id: &str) -> Result<Layers> {
        let agents = self.find(&self.top.clone(), &["agents"])?;
        let entries = self.find(&agents, &["entries"])?;
        let mut keys = entries.iter().flat_map(Place::keys);
        if let Some(key) = keys.find(|key| key != INCLUDE && agent_id(key) == id) {
            return self.find(&entries, &[&key]);
        }
        for item in self.find(&agents, &["list"])?.iter().flat_map(Place::items) {
            let entry = self.layers(item, 0)?;
            let written = self.find(&entry, &["id"])?.last().and_then(Place::text);
            if agent_id(&written.unwrap_or_default()) == id {
                return Ok(entry);
            }
        }
        Ok(Vec::new())
    }

    /// Writes in the file that has the last word on the key, or else on the nearest object above it.
    pub fn set(
        &mut self,
        from: &[Place],
        parents: &[&str],
        key: &str,
        value: CstInputValue,
    ) -> Result<()> {
        for depth in (0..=parents.len()).rev() {
            let (present, missing) = parents.split_at(depth);
            let layers = self.find(from, present)?;
            let next = missing.first().unwrap_or(&key);
            let holder = layers.iter().rfind(|place| place.get(next).is_some());
            let filled = layers.iter().rfind(|place| place.keys() != [INCLUDE]);
            if let Some(place) = holder.or(filled) {
                return place.set(missing, key, value);
            }
        }
        Err(uneditable(
            &self.top[self.top.len() - 1].file,
            text!(
                "the agent has no entry for `{key}` to go in",
                "该智能体没有可写入 `{key}` 的条目"
            ),
        ))
    }

    pub fn into_edits(self) -> Result<Vec<Edit>> {
        self.files.into_edits()
    }

    fn layers(&mut self, place: Place, depth: usize) -> Result<Layers> {
        let mut layers = Vec::new();
        if let Some(include) = place.get(INCLUDE).filter(|_| depth < INCLUDE_DEPTH) {
            let listed = include.items();
            for name in listed.iter().chain([&include]).filter_map(Place::text) {
                let top = self.files.open(&files::parent(&place.file).join(name))?;
                layers.extend(self.layers(top, depth + 1)?);
            }
        }
        layers.push(place);
        Ok(layers)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The changed files, by name, after the skill `tides` is turned off.
    fn turn_off(given: &[(&str, &str)]) -> Result<Vec<(String, String)>> {
        let dir = tempfile::tempdir().unwrap();
        for (name, text) in given {
            fs::write(dir.path().join(name), text).unwrap();
        }
        let mut places = Places::open(&dir.path().join("openclaw.json"))?;
        places.set(
            &places.top.clone(),
            &["skills", "entries", "tides"],
            "enabled",
            false.into(),
        )?;
        let named = |edit: Edit| {
            (
                files::file_name(&edit.path),
                String::from_utf8(edit.after).unwrap(),
            )
        };
        Ok(places.into_edits()?.into_iter().map(named).collect())
    }

    #[test]
    fn only_the_value_changes_in_json5() {
        let text = "\u{feff}// Ours.\r\n{a: 'b', n: +.5, skills: {entries: {'tides': {enabled: true, /* why */},},},}\r\n";
        let edits = turn_off(&[("openclaw.json", text)]).unwrap();
        assert_eq!(
            edits,
            [("openclaw.json".to_owned(), text.replace("true", "false"))]
        );
    }

    #[test]
    fn a_new_key_goes_into_the_included_file() {
        let edits = turn_off(&[
            ("openclaw.json", "{skills: {$include: './skills.json5'}}"),
            ("skills.json5", "{entries: {}} // kept"),
        ])
        .unwrap();
        let [(name, text)] = edits.as_slice() else {
            panic!("{edits:?}")
        };
        assert_eq!(name, "skills.json5");
        assert!(text.ends_with("// kept"));
        let tree = crate::base::json::parse_json5(text).unwrap();
        assert_eq!(tree["entries"]["tides"]["enabled"], false);
    }

    #[test]
    fn a_value_of_another_kind_is_not_overwritten() {
        assert!(turn_off(&[("openclaw.json", "{skills: {entries: [1]}}")]).is_err());
    }
}
