//! The answers that go into `rules.toml`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use toml_edit::{DocumentMut, InlineTable, Table, Value};

use super::answers::{Address, Answers, Notices, Review, is_web_address};
use crate::base::{Error, Host, Result, files, limits, write};
use crate::settings::Settings;
use crate::settings::edit::{self, Edit};
use crate::settings::notify::ChannelKind;

/// A secret that was typed, and the new file that is to hold it.
pub struct SecretFile {
    pub path: PathBuf,
    content: String,
}

/// The keys of an entry. `None` takes one out.
type Keys = Vec<(&'static str, Option<Value>)>;

pub fn prepare(
    host: &Host,
    named: Option<&Path>,
    starter: &str,
    answers: &Answers,
) -> Result<(Edit, Option<SecretFile>)> {
    Edit::prepare_from(host, named, starter, |document, before| {
        if let Some(language) = answers.language {
            edit::set_at_top(document, "language", language.code());
        }
        if let Some(review) = &answers.review {
            set_model(host, document, before, review)?;
        }
        match &answers.notices {
            Some(notices) => set_channel(host, document, before, notices),
            None => Ok(None),
        }
    })
}

fn set_model(
    host: &Host,
    document: &mut DocumentMut,
    before: &Settings,
    review: &Review,
) -> Result<()> {
    let mut keys: Keys = vec![("enabled", turned_on(before)), ("command", None)];
    match review {
        Review::Off if before.model.is_none() => return Ok(()),
        Review::Off => keys = vec![("enabled", Some(false.into()))],
        Review::Preset(preset) => {
            let name = preset.to_possible_value();
            keys.push(("with", name.map(|name| name.get_name().into())));
            keys.extend(["url", "name", "key"].map(|key| (key, None)));
        }
        Review::Api {
            url,
            name,
            key_file,
        } => {
            keys.push(("with", None));
            keys.push(("url", Some(url.into())));
            keys.push(("name", Some(name.into())));
            // One server's key must not be sent to another.
            let old_url = before.model.as_ref().and_then(|model| model.url.as_ref());
            if key_file.is_some() || old_url != Some(url) {
                keys.push(("key", key_in(host, key_file.as_deref())?));
            }
        }
    }
    if let Some(table) = edit::table(document, "model") {
        fill(table, keys);
    }
    Ok(())
}

fn set_channel(
    host: &Host,
    document: &mut DocumentMut,
    before: &Settings,
    notices: &Notices,
) -> Result<Option<SecretFile>> {
    let mut secret = None;
    let mut details: Keys = vec![("enabled", turned_on(before))];
    let kind = match notices {
        Notices::Chat(chat) => {
            details.push(("channel", Some(chat.channel.as_str().into())));
            details.push(("target", Some(chat.to.as_str().into())));
            ChannelKind::OpenClaw.name()
        }
        Notices::Webhook(webhook) => {
            let file = match &webhook.address {
                Address::InFile(file) => holding_an_address(host, file)?,
                Address::Typed(address) => {
                    let name = format!("{}-url", webhook.kind.name());
                    let usual = before.origin.resolve(host, &name);
                    secret = SecretFile::unless_in(&usual, address)?;
                    secret.as_ref().map_or(usual, |new| new.path.clone())
                }
            };
            details.push(("url", Some(named_file(host, &file))));
            if let Some(key) = key_in(host, webhook.key_file.as_deref())? {
                details.push(("key", Some(key)));
            }
            if let Some(keyword) = &webhook.keyword {
                details.push(("keyword", Some(keyword.into())));
            }
            webhook.kind.name()
        }
    };
    let mut keys: Keys = vec![("id", Some(kind.into())), ("kind", Some(kind.into()))];
    keys.extend(details);
    match edit::position(document, "notify", kind) {
        Some(at) => {
            if let Some(entry) = edit::entry(document, "notify", at) {
                fill(entry, keys);
            }
        }
        None => {
            let mut entry = Table::new();
            fill(&mut entry, keys);
            edit::append(document, "notify", entry);
        }
    }
    Ok(secret)
}

/// On is the default, and needs saying only over a file that may have turned it off.
fn turned_on(before: &Settings) -> Option<Value> {
    (before.origin.layers().len() > 1).then(|| true.into())
}

fn fill(table: &mut dyn toml_edit::TableLike, keys: Keys) {
    for (key, value) in keys {
        match value {
            Some(value) => edit::set(table, key, value),
            None => drop(table.remove(key)),
        }
    }
}

fn key_in(host: &Host, file: Option<&Path>) -> Result<Option<Value>> {
    let Some(file) = file else {
        return Ok(None);
    };
    // The name is not repeated, since it may be the key itself.
    if content(file)?.is_empty() {
        return Err(Error::usage(text!(
            "the key's file is missing or empty. Put the key in a file, and give that file's path.",
            "密钥文件不存在或为空。请把密钥存入文件，再给出该文件的路径。"
        )));
    }
    Ok(Some(named_file(host, file)))
}

fn holding_an_address(host: &Host, file: &Path) -> Result<PathBuf> {
    if is_web_address(&content(file)?) {
        return Ok(host.absolute(file));
    }
    Err(Error::usage(text!(
        "--webhook-file must name a file that holds the webhook's address, which starts with https:// or http://.",
        "--webhook-file 须指向存有 Webhook 地址的文件，地址以 https:// 或 http:// 开头。"
    )))
}

/// Empty if there is no such file.
fn content(file: &Path) -> Result<String> {
    let text = files::read_text(file, limits::CONFIG_BYTES).map_err(Error::into_usage)?;
    Ok(text.unwrap_or_default().trim().to_owned())
}

fn named_file(host: &Host, file: &Path) -> Value {
    InlineTable::from_iter([("file", host.shorten(file))]).into()
}

impl SecretFile {
    /// `None` if `usual` holds it already. A file that holds something else is left alone.
    fn unless_in(usual: &Path, secret: &str) -> Result<Option<Self>> {
        Ok((content(usual)? != secret).then(|| Self {
            path: write::unused_name(usual, ""),
            content: format!("{secret}\n"),
        }))
    }

    pub fn save(&self) -> Result<()> {
        let dir = files::parent(&self.path);
        let save = || -> std::io::Result<()> {
            std::fs::create_dir_all(dir)?;
            // Only its owner may read a temporary file.
            let mut file = tempfile::NamedTempFile::with_prefix_in(write::TEMPORARY_PREFIX, dir)?;
            file.write_all(self.content.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist_noclobber(&self.path)?;
            Ok(())
        };
        save().map_err(|error| Error::writing(&self.path, error))
    }
}
