//! Compares two skills as they are on disk.

use std::path::PathBuf;

use crate::agents::Library;
use crate::base::{Error, Result, Text, files};
use crate::commands::Job;
use crate::skills::SkillId;
use crate::skills::bundle::{LeftOut, Packer};
use crate::text::escape;

pub struct Comparison {
    pub from: Side,
    pub to: Side,
    /// Empty if no compared file differs.
    pub diff: String,
    /// Which copy a name was taken to mean, and what was not compared.
    pub notes: Vec<Text>,
}

pub struct Side {
    pub name: String,
    pub dir: PathBuf,
}

/// Each of the two is a skill's name, its folder's name or its path.
pub fn compare(job: &Job, from: &str, to: &str) -> Result<Comparison> {
    let wanted = [from.to_owned(), to.to_owned()];
    let (library, _) = job.scope.library_about(job.host, job.settings, &wanted)?;
    let mut notes = Vec::new();
    let mut from_copies = meant(job, &library, from)?;
    let mut to_copies = meant(job, &library, to)?;
    // A name that also fits the other side means another of its copies.
    if to_copies.len() > 1 {
        to_copies.retain(|&id| id != from_copies[0]);
    }
    from_copies.retain(|&id| id != to_copies[0]);
    if from_copies.is_empty() {
        return Err(Error::usage(text!(
            "`{from}` and `{to}` are the same skill. Name two skills, or leave out --against to see its last change.",
            "`{from}` 和 `{to}` 是同一个 Skill。请指定两个不同的 Skill，或去掉 --against 查看它最近的改动。"
        )));
    }
    let packer = Packer::new(job.settings)?;
    let mut read = |word: &str, copies: &[SkillId]| {
        let skill = &library.skills[copies[0]];
        let dir = escape::line(&job.host.shorten(skill.dir()));
        if copies.len() > 1 {
            notes.push(text!(
                "Several skills are called `{word}`; this is the one in {dir}. Give a folder's path to choose.",
                "有多个 Skill 名为 `{word}`，这里用的是 {dir}。可用文件夹路径指定。"
            ));
        }
        let packed = packer.pack(skill)?;
        if !packed.losses().is_empty() {
            let names = LeftOut::list(packed.losses(), 5);
            notes.push(text!(
                "Some files in {dir} were not compared: {names}.",
                "{dir} 中的部分文件未参与比较：{names}。";
                names
            ));
        }
        let side = Side {
            name: skill.name.clone(),
            dir: skill.dir().to_owned(),
        };
        Ok::<_, Error>((side, packed.bundle))
    };
    let (from, old) = read(from, &from_copies)?;
    let (to, new) = read(to, &to_copies)?;
    let secrets = job.settings.masker()?;
    let diff = old.diff(&new, |text| secrets.mask(text));
    Ok(Comparison {
        from,
        to,
        diff,
        notes,
    })
}

/// Never empty. A path comes before a name, as in other commands.
fn meant(job: &Job, library: &Library, word: &str) -> Result<Vec<SkillId>> {
    let path = job.host.absolute(word);
    if let Some(id) = library.at_path(&path) {
        return Ok(vec![id]);
    }
    library.find(job.host, word).map_err(|error| {
        if !path.is_dir() {
            return error;
        }
        let name = files::file_name(&path);
        Error::usage(text!(
            "the folder `{name}` has no SKILL.md of its own. Name one skill's folder.",
            "文件夹 `{name}` 本身没有 SKILL.md。请指定单个 Skill 的文件夹。"
        ))
    })
}
