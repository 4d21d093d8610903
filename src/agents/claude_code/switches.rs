//! Claude Code's switches: `skillOverrides`, and the listing's share of the window.

use std::path::{Path, PathBuf};

use super::budget::DEFAULT_FRACTION;
use super::config::{BUDGET_VARIABLE, Config, Override};
use super::{ID, Installation};
use crate::agents::editing::{Outcome, Request, Switches, Turn};
use crate::agents::json_file::{JsonFiles, number};
use crate::base::{Result, Text};

const OVERRIDES: &str = "skillOverrides";
const FRACTION: &str = "skillListingBudgetFraction";

impl Switches for Installation {
    fn product(&self) -> &str {
        ID
    }

    fn plan(&self, requests: &[Request], outcome: &mut Outcome) -> Result<()> {
        let mut files = JsonFiles::default();
        for request in requests {
            for turn in &request.turns {
                outcome.refusals.extend(self.turn(&mut files, turn)?);
            }
            if let Some((size, budget)) = request.larger_size().zip(request.budget()) {
                outcome
                    .refusals
                    .extend(self.make_room(&mut files, size, budget)?);
            }
        }
        let edits = files.into_edits()?;
        for edit in &edits {
            // Claude Code ignores the whole of a file that it cannot read, and our edit with it.
            super::config::check_settings(&edit.path)?;
        }
        outcome.edits.files.extend(edits);
        Ok(())
    }
}

impl Installation {
    fn in_force(&self) -> &Config {
        self.config(self.discovered().is_for_scan)
    }

    /// Returns why not, if it cannot be done.
    fn turn(&self, files: &mut JsonFiles, turn: &Turn) -> Result<Option<Text>> {
        let name = &turn.loaded.name;
        let mut sources = self.discovered().sources.iter();
        let source = sources.find(|source| {
            source.kind() == turn.loaded.root && turn.loaded.path.starts_with(&source.dir)
        });
        if let Some(plugin) = source.and_then(|source| source.plugin.as_ref()) {
            return Ok((!turn.on).then(|| text!(
                "Claude Code has no switch for `{name}`, since it comes with a plugin. Turn the whole plugin {plugin} off with `/plugin` in Claude Code.",
                "`{name}` 来自插件，Claude Code 没有针对它的开关。请在 Claude Code 中用 `/plugin` 关闭整个插件 {plugin}。"
            )));
        }
        let set = self.in_force().choices.overrides.get(name);
        let is_done = match set.map_or(Override::On, |set| set.value) {
            Override::On | Override::NameOnly => turn.on,
            Override::Off => !turn.on,
            Override::UserInvocableOnly => false,
        };
        if is_done {
            return Ok(None);
        }
        let user = self.paths.user_settings();
        let file = set.map_or(&user, |set| &set.file);
        if let Some(refusal) = self.if_managed(file, name) {
            return Ok(Some(refusal));
        }
        let top = files.open(file)?;
        match top.get(OVERRIDES) {
            // Below any other file lies a weaker one, which may say "off" too.
            Some(overrides) if turn.on && *file == user => overrides.remove(name),
            _ => top.set(
                &[OVERRIDES],
                name,
                if turn.on { "on" } else { "off" }.into(),
            )?,
        }
        Ok(None)
    }

    /// Returns why not, if it cannot be done.
    fn make_room(&self, files: &mut JsonFiles, size: usize, budget: usize) -> Result<Option<Text>> {
        let choices = &self.in_force().choices;
        let present = choices.budget_fraction.unwrap_or(DEFAULT_FRACTION);
        let fraction = fraction_for(size, budget, present)
            .filter(|_| !choices.variables.contains_key(BUDGET_VARIABLE));
        let (parents, key, value): (&[&str], _, _) = match fraction {
            Some(fraction) => (&[], FRACTION, number(fraction)),
            None => (&["env"], BUDGET_VARIABLE, size.to_string().into()),
        };
        let file = self.last_word(parents, key);
        if let Some(refusal) = self.if_managed(&file, key) {
            return Ok(Some(refusal));
        }
        files.open(&file)?.set(parents, key, value)?;
        Ok(None)
    }

    /// The strongest readable file that sets the key, or else the user's.
    fn last_word(&self, parents: &[&str], key: &str) -> PathBuf {
        let project = (!self.discovered().is_for_scan).then_some(self.paths.cwd.as_path());
        let sets_key = |file: &PathBuf| {
            super::config::read_json::<serde_json::Value>(file).is_ok_and(|tree| {
                parents
                    .iter()
                    .fold(&tree, |tree, parent| &tree[parent])
                    .get(key)
                    .is_some()
            })
        };
        let found = self
            .paths
            .settings_files(project)
            .into_iter()
            .rfind(sets_key);
        found.unwrap_or_else(|| self.paths.user_settings())
    }

    fn if_managed(&self, file: &Path, key: &str) -> Option<Text> {
        let is_managed = self.paths.managed.iter().any(|dir| file.starts_with(dir));
        let file = file.display();
        is_managed.then(|| {
            text!(
                "Claude Code's administrator has set `{key}` in {file}. Ask them to change it.",
                "Claude Code 的管理员已在 {file} 中设置了 `{key}`。请联系管理员修改。"
            )
        })
    }
}

/// The share of the window that holds `size`, where the share `present` gives `budget`.
fn fraction_for(size: usize, budget: usize, present: f64) -> Option<f64> {
    let thousandths = (present * size as f64 / budget as f64 * 1000.0).floor() + 1.0;
    (thousandths <= 1000.0).then_some(thousandths / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fraction_is_rounded_up_and_never_more_than_the_window() {
        assert_eq!(fraction_for(20_100, 8_000, 0.01), Some(0.026));
        assert_eq!(fraction_for(900_000, 8_000, 0.01), None);
        assert_eq!(fraction_for(100, 0, 0.0), None);
    }
}
