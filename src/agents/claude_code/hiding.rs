//! The ways in which a loaded skill is kept from the model, from users, or from both.

use super::config::{Config, Override};
use super::reading::Front;
use super::roots::{Holds, Source};
use crate::agents::status::{BlockKind, Status};

/// `skillOverrides` does not reach a plugin's skills.
pub fn override_of(name: &str, source: &Source, config: &Config) -> Override {
    let set = config
        .choices
        .overrides
        .get(name)
        .filter(|_| source.plugin.is_none());
    set.map_or(Override::On, |set| set.value)
}

pub fn status(name: &str, front: &Front, source: &Source, config: &Config) -> Status {
    let chosen = override_of(name, source, config);
    let mut status = Status {
        hidden_from_users: !front.is_for_users,
        ..Status::default()
    };
    if chosen == Override::Off {
        let file = config.choices.overrides[name].file.display();
        status.block(
            BlockKind::TurnedOff,
            text!(
                "`skillOverrides` turns it off",
                "`skillOverrides` 把它关闭了"
            ),
            text!(
                "Remove `\"{name}\": \"off\"` from `skillOverrides` in {file}.",
                "从 {file} 的 `skillOverrides` 中删除 `\"{name}\": \"off\"`。"
            ),
        );
    }
    let is_plain_skill = source.holds == Holds::Skills && source.plugin.is_none();
    if !front.is_for_the_model {
        status.hidden_from_model = Some("disable-model-invocation");
    } else if chosen == Override::UserInvocableOnly {
        status.hidden_from_model = Some("skillOverrides");
    } else if front.waits_for_paths && is_plain_skill {
        status.hidden_from_model = Some("paths");
    } else if source.plugin.is_some() && front.description.is_none() && front.when_to_use.is_none()
    {
        status.block(
            BlockKind::Unlisted,
            text!(
                "Claude Code finds no description in it, and lists a plugin's skill only with one",
                "Claude Code 在其中读不到 description，而插件的 Skill 必须有描述才会列出"
            ),
            text!(
                "Give it valid frontmatter with a `description`.",
                "给它加上合法的 frontmatter 和 `description`。"
            ),
        );
    }
    status
}
