//! Follows `extends` from the operator's file to every file and pack under it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::layer::Layer;
use crate::base::error::suggestion;
use crate::base::host::expand;
use crate::base::{Result, Text, files, limits, paths};
use crate::text::escape;

const PACK_PREFIX: &str = "pack:";
const PACKS: &[(&str, &str)] = &[(
    "pack:authors",
    include_str!("../../rules/packs/authors.toml"),
)];

#[derive(Deserialize)]
struct Head {
    #[serde(default)]
    extends: Vec<Spanned<String>>,
}

/// The same for every spelling of one file, through links too.
#[derive(PartialEq)]
enum Identity {
    File(PathBuf),
    BuiltIn(String),
}

impl Identity {
    fn of(layer: &Layer) -> Self {
        match &layer.path {
            Some(path) => Self::File(paths::real(path)),
            None => Self::BuiltIn(layer.name.clone()),
        }
    }
}

#[derive(Default)]
pub struct Reader<'a> {
    home: Option<&'a Path>,
    /// The weakest first. Each comes once, after all that it extends.
    pub layers: Vec<Layer>,
    /// Every file that was asked for, even one that is missing or broken.
    pub named: Vec<PathBuf>,
    done: Vec<Identity>,
    /// The files that lead to the one being read, with their names.
    chain: Vec<(Identity, String)>,
}

impl<'a> Reader<'a> {
    pub fn new(home: Option<&'a Path>) -> Self {
        Self {
            home,
            ..Self::default()
        }
    }

    pub fn add(&mut self, mut layer: Layer) -> Result<()> {
        layer.parse(self.home, !self.chain.is_empty())?;
        let head: Head = toml::from_str(&layer.text).map_err(|error| layer.parse_error(&error))?;
        self.chain.push((Identity::of(&layer), layer.name.clone()));
        for written in &head.extends {
            let at_its_line = |problem| layer.error_at(Some(written.span().start), problem);
            let below = self.open(&layer, written.get_ref()).map_err(at_its_line)?;
            let identity = Identity::of(&below);
            if let Some(problem) = self.loop_through(&identity) {
                return Err(at_its_line(problem));
            }
            if !self.done.contains(&identity) {
                self.add(below)?;
            }
        }
        self.done
            .extend(self.chain.pop().map(|(identity, _)| identity));
        self.layers.push(layer);
        Ok(())
    }

    fn open(&mut self, above: &Layer, written: &str) -> std::result::Result<Layer, Text> {
        if written.starts_with(PACK_PREFIX) {
            return pack(written);
        }
        if written.contains("://") {
            return Err(text!(
                "`extends` takes files on this machine, and downloads nothing. Clone or copy the file, and give its path.",
                "`extends` 只接受本机文件，不会下载任何内容。请先克隆或复制该文件，再写它的路径。"
            ));
        }
        let path = expand(written, self.home, above.dir().unwrap_or(Path::new("")));
        self.named.push(path.clone());
        let text = files::read_text(&path, limits::CONFIG_BYTES).map_err(|error| error.message)?;
        let Some(text) = text else {
            let path = escape::line(&path.to_string_lossy());
            let hint = suggestion(&format!("{PACK_PREFIX}{written}"), pack_names());
            return Err(text!(
                "it extends {path}, which does not exist. Correct the path, which is relative to this file.{hint}",
                "它继承的 {path} 不存在。请修正路径（相对于本文件）。{hint}";
                hint
            ));
        };
        Ok(Layer::file(Some(path), text))
    }

    fn loop_through(&self, identity: &Identity) -> Option<Text> {
        let start = self.chain.iter().position(|(open, _)| open == identity)?;
        let round = self.chain[start..].iter().chain([&self.chain[start]]);
        let names: Vec<&str> = round.map(|(_, name)| name.as_str()).collect();
        let names = names.join(" -> ");
        Some(text!(
            "`extends` goes round in a loop: {names}. Take one of these out.",
            "`extends` 形成了循环：{names}。请去掉其中一处。"
        ))
    }
}

fn pack_names() -> impl Iterator<Item = &'static str> {
    PACKS.iter().map(|(name, _)| *name)
}

fn pack(written: &str) -> std::result::Result<Layer, Text> {
    if let Some((name, text)) = PACKS.iter().find(|(name, _)| *name == written) {
        return Ok(Layer::pack(name, text));
    }
    let hint = suggestion(written, pack_names());
    let known = pack_names().collect::<Vec<_>>().join(", ");
    let written = escape::line(written);
    Err(
        text!("there is no pack `{written}`; there are {known}.{hint}", "没有规则包 `{written}`，现有：{known}。{hint}"; hint),
    )
}
