//! Turns the model's draft into exact bytes, or says why not. No other byte of the skill changes.

use std::path::Path;

use super::answer::Edit;
use crate::base::Text;
use crate::settings::evolve::Evolve;
use crate::skills::bundle::{Bundle, File};
use crate::skills::walk::{SKILL_FILE, is_skill_file};
use crate::text::{escape, words};

/// The Agent Skills format allows no more.
pub const MOST_DESCRIPTION_CHARS: usize = 1024;

/// Replaces every occurrence of each edit's text, since a stale value is usually written more than once.
/// Besides `SKILL.md`, only `scripts` may change.
pub fn refine(
    base: &Bundle,
    scripts: &[&str],
    edits: &[Edit],
    limits: &Evolve,
) -> Result<Bundle, Text> {
    let (skill_file, _) = skill_text(base)?;
    let mut candidate = base.clone();
    let mut removed = 0;
    let mut added = 0;
    for edit in edits {
        let path = target(&candidate, skill_file, scripts, edit)?;
        let text = text_of(&candidate, path).unwrap_or_default();
        let find = as_saved(text, &edit.find);
        let replace = as_saved(text, &edit.replace);
        let times = text.matches(&find).count();
        removed += times * edit.find.chars().count();
        added += times * edit.replace.chars().count();
        let most = limits.max_edit_chars;
        if removed.max(added) > most {
            return Err(text!(
                "it changes more than {most} characters",
                "改动超过 {most} 个字符"
            ));
        }
        let text = text.replace(&find, &replace);
        rewrite(&mut candidate, path, text);
    }
    checked(base, candidate)
}

/// The file that an edit is meant for, which has its text.
fn target<'a>(
    bundle: &Bundle,
    skill_file: &'a str,
    scripts: &[&'a str],
    edit: &Edit,
) -> Result<&'a str, Text> {
    let mut paths = [&[skill_file], scripts].concat();
    let named = edit.file.as_deref().filter(|file| !file.is_empty());
    if let Some(file) = named {
        let file = file.trim_start_matches("./");
        paths.retain(|path| path.eq_ignore_ascii_case(file));
        if paths.is_empty() {
            let file = words::clip(&escape::line(file), 60);
            return Err(text!(
                "{file} is neither SKILL.md nor a script that the evidence ran",
                "{file} 既不是 SKILL.md，也不是证据中运行过的脚本"
            ));
        }
    }
    paths.retain(|path| {
        !edit.find.trim().is_empty()
            && text_of(bundle, path).is_some_and(|text| text.contains(&as_saved(text, &edit.find)))
    });
    let find = words::clip(&escape::line(&edit.find), 60);
    match (&paths[..], named) {
        ([], None) => Err(text!(
            "“{find}” is not in the skill",
            "Skill 中没有“{find}”"
        )),
        ([], Some(file)) => {
            let file = escape::line(file);
            Err(text!(
                "“{find}” is not in the skill's {file}",
                "Skill 的 {file} 中没有“{find}”"
            ))
        }
        ([first, others @ ..], _) if others.is_empty() || *first == skill_file => Ok(*first),
        _ => Err(text!(
            "“{find}” is in several scripts, and the edit names no `file`",
            "多个脚本中都有“{find}”，但改动未指明 `file`"
        )),
    }
}

/// Puts a new description in the frontmatter, in place of however many lines the old one took.
pub fn describe(base: &Bundle, description: &str) -> Result<Bundle, Text> {
    let (path, old) = skill_text(base)?;
    let entry = as_saved(
        old,
        &format!("description: {}\n", quoted_description(description)?),
    );
    let mut lines: Vec<&str> = old.split_inclusive('\n').collect();
    let is_fence = |line: &&str| line.trim_start_matches('\u{feff}').trim_end() == "---";
    let fence = (1..lines.len())
        .find(|&at| is_fence(&lines[at]))
        .filter(|_| is_fence(&lines[0]));
    let fence = fence.ok_or_else(|| {
        text!(
            "the skill has no frontmatter to hold a description",
            "该 Skill 没有可写入描述的 frontmatter"
        )
    })?;
    let start = (1..fence)
        .find(|&at| lines[at].starts_with("description:"))
        .unwrap_or(fence);
    let end = (start + 1..fence)
        .find(|&at| !lines[at].starts_with(char::is_whitespace))
        .unwrap_or(fence);
    lines.splice(start..end, [entry.as_str()]);
    let mut candidate = base.clone();
    rewrite(&mut candidate, path, lines.concat());
    checked(base, candidate)
}

/// Whether anything but `SKILL.md` differs.
pub fn touches_scripts(base: &Bundle, candidate: &Bundle) -> bool {
    base.changed_paths(candidate)
        .into_iter()
        .any(|path| !is_skill_file(path))
}

fn text_of<'a>(bundle: &'a Bundle, path: &str) -> Option<&'a str> {
    str::from_utf8(&bundle.files.get(path)?.bytes).ok()
}

/// The path and the text of `SKILL.md`.
fn skill_text(bundle: &Bundle) -> Result<(&str, &str), Text> {
    bundle
        .skill_file()
        .and_then(|(path, _)| Some((path.as_str(), text_of(bundle, path)?)))
        .ok_or_else(|| text!("SKILL.md is not UTF-8", "SKILL.md 不是 UTF-8 编码"))
}

/// `text`, with the line endings of `file`.
fn as_saved(file: &str, text: &str) -> String {
    if file.contains("\r\n") {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text.to_owned()
    }
}

/// The file keeps its mode.
fn rewrite(bundle: &mut Bundle, path: &str, text: String) {
    if let Some(file) = bundle.files.get_mut(path) {
        file.bytes = text.into_bytes();
    }
}

fn checked(base: &Bundle, candidate: Bundle) -> Result<Bundle, Text> {
    // The other keys decide who sees a skill and what it may do.
    let fixed_part = |bundle: &Bundle| {
        let mut values = bundle.skill(Path::new(""))?.front.values;
        values.remove("description");
        Some(values)
    };
    if candidate == *base {
        Err(text!("it changes nothing", "没有任何改动"))
    } else if fixed_part(base) != fixed_part(&candidate) {
        Err(text!(
            "it changes frontmatter other than the description",
            "改动了 description 以外的 frontmatter"
        ))
    } else {
        Ok(candidate)
    }
}

/// As a JSON string, which is also one in YAML.
fn quoted_description(description: &str) -> Result<String, Text> {
    let description = escape::line(description.trim());
    let most = MOST_DESCRIPTION_CHARS;
    if (1..=most).contains(&description.chars().count()) {
        Ok(serde_json::Value::from(description).to_string())
    } else {
        Err(text!(
            "its description is empty, or longer than {most} characters",
            "描述为空，或超过 {most} 个字符"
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
    let name = serde_json::Value::from(name);
    let description = quoted_description(description)?;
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
            file: None,
            find: find.into(),
            replace: replace.into(),
        };
        let bundle =
            refine(&base, &[], &[edit], &Settings::with("").evolve).map_err(|cause| cause.en)?;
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
        let long = "x".repeat(1501);
        for (find, replace, cause) in [
            ("93", "94", "not in the skill"),
            ("", "x", "not in the skill"),
            ("91", "91", "nothing"),
            ("91", &long, "more than 3000"),
            ("name: a", "name: b", "frontmatter"),
            ("name: a", "name: a\nalways: true", "frontmatter"),
        ] {
            assert!(
                refined(find, replace).unwrap_err().contains(cause),
                "{find}"
            );
        }
    }

    #[test]
    fn a_description_is_replaced_however_it_was_written() {
        let new = "description: \"New: one.\"\n";
        for (old, expected) in [
            ("description: Old.\nname: a\n", format!("{new}name: a\n")),
            (
                "name: a\ndescription: >\n  Old\n\n  one.\n",
                format!("name: a\n{new}"),
            ),
            ("name: a\n", format!("name: a\n{new}")),
        ] {
            let whole =
                |front: &str| format!("---\n{front}---\ndescription: body\n").replace('\n', "\r\n");
            let file = File {
                bytes: whole(old).into(),
                ..File::default()
            };
            let base = Bundle {
                files: [(SKILL_FILE.into(), file)].into(),
            };
            let described = describe(&base, "New: one.").unwrap();
            assert_eq!(text_of(&described, SKILL_FILE).unwrap(), whole(&expected));
        }
    }
}
