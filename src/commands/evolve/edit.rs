//! Turns the model's draft into exact bytes, or says why not. No other byte of the skill changes.

use std::path::Path;

use super::prompt::Edit;
use crate::base::Text;
use crate::settings::evolve::Evolve;
use crate::skills::bundle::{Bundle, File};
use crate::skills::walk::SKILL_FILE;
use crate::text::{escape, words};

/// Replaces every occurrence of each edit's text, since a stale value is usually written more than once.
pub fn refine(base: &Bundle, edits: &[Edit], limits: &Evolve) -> Result<Bundle, Text> {
    let source = base
        .skill_file()
        .and_then(|(name, file)| Some((name, str::from_utf8(&file.bytes).ok()?)));
    let (name, old) =
        source.ok_or_else(|| text!("SKILL.md is not UTF-8", "SKILL.md 不是 UTF-8 编码"))?;
    let as_saved = |text: &str| {
        if old.contains("\r\n") {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text.to_owned()
        }
    };
    let mut text = old.to_owned();
    let mut removed = 0;
    let mut added = 0;
    for edit in edits {
        let find = as_saved(&edit.find);
        let replace = as_saved(&edit.replace);
        let times = if find.trim().is_empty() {
            0
        } else {
            text.matches(&find).count()
        };
        if times == 0 {
            let find = words::clip(&escape::line(&find), 60);
            return Err(text!(
                "“{find}” is not in the skill",
                "Skill 中没有“{find}”"
            ));
        }
        (removed, added) = (
            removed + times * find.chars().count(),
            added + times * replace.chars().count(),
        );
        let most = limits.max_edit_chars;
        if removed.max(added) > most {
            return Err(text!(
                "it changes more than {most} characters",
                "改动超过 {most} 个字符"
            ));
        }
        text = text.replace(&find, &replace);
    }
    if text == old {
        return Err(text!("it changes nothing", "没有任何改动"));
    }
    let mut candidate = base.clone();
    candidate
        .files
        .entry(name.clone())
        .and_modify(|file| file.bytes = text.into_bytes());
    // The other keys decide who sees a skill and what it may do.
    let fixed_part = |bundle: &Bundle| {
        let mut values = bundle.skill(Path::new(""))?.front.values;
        values.remove("description");
        Some(values)
    };
    if fixed_part(base) == fixed_part(&candidate) {
        Ok(candidate)
    } else {
        Err(text!(
            "it changes frontmatter other than the description",
            "改动了 description 以外的 frontmatter"
        ))
    }
}

pub fn create(name: &str, description: &str, body: &str, limits: &Evolve) -> Result<Bundle, Text> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    if name.len() > 64 || !name.split('-').all(is_word) {
        return Err(text!(
            "its name is not lower-case words with hyphens",
            "名称不是用连字符连接的小写单词"
        ));
    }
    if description.trim().is_empty() || body.trim().is_empty() {
        return Err(text!("it lacks a description or a body", "缺少描述或正文"));
    }
    // A JSON string is also one in YAML.
    let [name, description] = [name, &escape::line(description)].map(serde_json::Value::from);
    let text = format!(
        "---\nname: {name}\ndescription: {description}\n---\n\n{}\n",
        body.trim()
    );
    let most = limits.max_new_skill_chars;
    if text.chars().count() <= most {
        Ok(Bundle {
            files: [(
                SKILL_FILE.to_owned(),
                File {
                    bytes: text.into_bytes(),
                    ..File::default()
                },
            )]
            .into(),
        })
    } else {
        Err(text!(
            "it is longer than {most} characters",
            "长度超过 {most} 个字符"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    const SKILL: &str =
        "\u{feff}---\r\nname: a\r\ndescription: Port 91.\r\n---\r\nUse 91.  \r\nDone.";

    fn refined(find: &str, replace: &str) -> Result<String, String> {
        let base = Bundle {
            files: [(
                SKILL_FILE.into(),
                File {
                    bytes: SKILL.into(),
                    ..File::default()
                },
            )]
            .into(),
        };
        let edit = Edit {
            find: find.into(),
            replace: replace.into(),
        };
        let bundle =
            refine(&base, &[edit], &Settings::with("").evolve).map_err(|cause| cause.en)?;
        Ok(String::from_utf8(bundle.files[SKILL_FILE].bytes.clone()).unwrap())
    }

    #[test]
    fn an_edit_keeps_every_other_byte() {
        assert_eq!(refined("91", "92"), Ok(SKILL.replace("91", "92")));
        assert_eq!(
            refined("\nDone", "\nWait.\nDone"),
            Ok(SKILL.replace("Done", "Wait.\r\nDone"))
        );
    }

    #[test]
    fn an_edit_that_is_blind_idle_large_or_in_the_frontmatter_is_refused() {
        let long = "x".repeat(401);
        for (find, replace, cause) in [
            ("93", "94", "not in the skill"),
            ("", "x", "not in the skill"),
            ("91", "91", "nothing"),
            ("91", &long, "more than 800"),
            ("name: a", "name: b", "frontmatter"),
            ("name: a", "name: a\nalways: true", "frontmatter"),
        ] {
            assert!(
                refined(find, replace).unwrap_err().contains(cause),
                "{find}"
            );
        }
    }
}
