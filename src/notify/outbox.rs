//! The notices that each channel has yet to get. Use it only under the lock of its registry.
//!
//! A report is queued before the registry is saved, and counts only once the registry carries its id. So a scan
//! that is killed in between leaves a notice that the next one discards, as it finds the same news again.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::channel::Sender;
use super::{Message, Stdout};
use crate::base::hash::Fingerprint;
use crate::base::json::{self, Record};
use crate::base::{Error, Host, Language, Result, Text, files, paths, write};
use crate::settings::Settings;
use crate::settings::notify::Channel;

const VERSION: u64 = 1;
/// Notices kept for one channel.
const BACKLOG: usize = 50;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u64,
    stdout: Queue,
    /// By id. One that has left the settings keeps its notices, since this run may be under other `--rules`.
    channels: BTreeMap<String, Queue>,
}

#[derive(Default, Serialize, Deserialize)]
struct Queue {
    notices: VecDeque<Notice>,
    /// How many were pushed out of the backlog, which the channel is still to hear.
    dropped: usize,
}

#[derive(Clone, Serialize, Deserialize)]
struct Notice {
    /// What is still to be sent of it.
    text: String,
    /// The id that the registry must carry for it to count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    awaits: Option<String>,
}

impl Queue {
    fn is_empty(&self) -> bool {
        self.notices.is_empty() && self.dropped == 0
    }

    fn settle(&mut self, last_report: Option<&str>) {
        self.notices.retain_mut(|notice| {
            notice
                .awaits
                .take()
                .is_none_or(|id| Some(id.as_str()) == last_report)
        });
        while self.notices.len() > BACKLOG {
            self.notices.pop_front();
            self.dropped = self.dropped.saturating_add(1);
        }
    }

    fn next(&self, language: Language) -> Option<String> {
        let count = self.dropped;
        let apology = text!(
            "Older notices from skill-guardian that could not be delivered and were dropped: {count}. For the present state: skill-guardian list",
            "skill-guardian 有 {count} 条较早的通知未能送达，已被丢弃。查看现状：skill-guardian list"
        );
        if count > 0 {
            Some(apology.get(language).to_owned())
        } else {
            Some(self.notices.front()?.text.clone())
        }
    }

    /// Records that all of `next` but `rest` has arrived.
    fn advance(&mut self, rest: &str) {
        if std::mem::take(&mut self.dropped) == 0 {
            self.notices.pop_front();
        }
        if !rest.is_empty() {
            self.notices.push_front(Notice {
                text: rest.to_owned(),
                awaits: None,
            });
        }
    }
}

pub struct Outbox<'a> {
    host: &'a Host,
    settings: &'a Settings,
    /// `None` with no data folder, where stdout gets just one try.
    path: Option<PathBuf>,
    stored: Stored,
    last_report: Option<String>,
    has_news: bool,
    errors: Vec<Error>,
}

impl<'a> Outbox<'a> {
    /// `last_report` is what the registry at `registry` carries.
    pub fn open(
        host: &'a Host,
        settings: &'a Settings,
        registry: &Path,
        last_report: Option<String>,
    ) -> Result<Self> {
        let real = paths::canonical(files::parent(registry))
            .map(|dir| dir.join(files::file_name(registry)));
        let name = Fingerprint::of([real
            .as_deref()
            .unwrap_or(registry)
            .as_os_str()
            .as_encoded_bytes()])
        .short();
        let path = host
            .data_dir()
            .ok()
            .map(|dir| dir.join("outbox").join(name).join("notices.json"));
        if path.is_none() && !settings.channels.is_empty() {
            return Err(Error::usage(text!(
                "[[notify]] needs a folder for undelivered notices. Set HOME or XDG_DATA_HOME.",
                "[[notify]] 需要一个文件夹来保存未送达的通知。请设置 HOME 或 XDG_DATA_HOME。"
            )));
        }
        let mut stored = Stored::default();
        let mut errors = Vec::new();
        if let Some(path) = path.as_deref().filter(|path| path.exists()) {
            match json::open(path, VERSION)? {
                Record::Found(found) => stored = found,
                Record::Damaged(cause) => errors.push(set_aside(path, &cause)?),
                Record::Missing => {}
            }
        }
        stored.version = VERSION;
        let mut outbox = Self {
            host,
            settings,
            path,
            stored,
            last_report,
            has_news: false,
            errors,
        };
        outbox.settle();
        Ok(outbox)
    }

    /// Stores a scan's report, if it has one, and returns the id that the registry must be saved with.
    pub fn queue(&mut self, report: Option<&str>) -> Result<Option<String>> {
        if let Some(report) = report.filter(|report| !report.trim().is_empty()) {
            // Made from the one before, so that it differs from it even where the text and the second are the same.
            self.last_report = Some(
                Fingerprint::of([self.last_report.as_deref().unwrap_or_default(), report]).short(),
            );
            let notice = Notice {
                text: report.trim_end().to_owned(),
                awaits: self.last_report.clone(),
            };
            self.push(&notice);
            self.stored.stdout.notices.push_back(notice);
            self.has_news = true;
            match self.save() {
                // A home that is read-only, as in many containers, does not stop a scan that only prints.
                Err(_)
                    if self.settings.channels.is_empty()
                        && !self.path.as_deref().is_some_and(Path::exists) =>
                {
                    self.path = None;
                }
                saved => saved?,
            }
        }
        Ok(self.last_report.clone())
    }

    /// Delivers all that waits, and returns what went wrong. Every scan ends with this, after it has saved the
    /// registry; a quiet one needs only `open` before it.
    pub fn deliver(mut self, stdout: &Stdout, language: Language) -> Vec<Error> {
        self.settle();
        let printed = self.print(stdout, language);
        self.errors.extend(printed.err());
        for channel in &self.settings.channels {
            let drained = self.drain(channel, language, true);
            self.errors.extend(drained.err());
        }
        self.errors
    }

    pub(super) fn send(mut self, message: &Message) -> Result<(Vec<String>, Vec<Error>)> {
        self.push(&Notice {
            text: message.text.trim_end().to_owned(),
            awaits: None,
        });
        self.save()?;
        let mut reached = Vec::new();
        for channel in &self.settings.channels {
            match self.drain(channel, message.language, message.retry) {
                Ok(()) => reached.push(channel.id.clone()),
                Err(error) => {
                    self.errors.push(error);
                    if !message.retry {
                        self.queue_of(channel).notices.pop_back();
                        self.save()?;
                    }
                }
            }
        }
        Ok((reached, self.errors))
    }

    fn queue_of(&mut self, channel: &Channel) -> &mut Queue {
        self.stored.channels.entry(channel.id.clone()).or_default()
    }

    fn push(&mut self, notice: &Notice) {
        for channel in &self.settings.channels {
            self.queue_of(channel).notices.push_back(notice.clone());
        }
    }

    fn settle(&mut self) {
        let queues = self
            .stored
            .channels
            .values_mut()
            .chain([&mut self.stored.stdout]);
        queues.for_each(|queue| queue.settle(self.last_report.as_deref()));
    }

    fn print(&mut self, stdout: &Stdout, language: Language) -> Result<()> {
        match stdout {
            Stdout::Json(print) => {
                if print()? && self.has_news {
                    self.stored.stdout.notices.pop_back();
                    self.save()?;
                }
            }
            Stdout::Text(print) => {
                while let Some(text) = self.stored.stdout.next(language) {
                    if !print(&text)? {
                        break;
                    }
                    self.stored.stdout.advance("");
                    self.save()?;
                }
            }
        }
        Ok(())
    }

    /// Stops at the first failure, so that notices arrive in order.
    fn drain(&mut self, channel: &Channel, language: Language, retry: bool) -> Result<()> {
        let mut sender = Sender::new(self.host, &self.settings.origin, channel);
        while let Some(text) = self.queue_of(channel).next(language) {
            let rest = sender
                .send_part(&text)
                .map_err(|cause| undelivered(&channel.id, cause, retry))?;
            self.queue_of(channel).advance(rest);
            self.save()?;
        }
        Ok(())
    }

    /// An empty outbox leaves no file.
    fn save(&mut self) -> Result<()> {
        let Some(path) = &self.path else {
            return Ok(());
        };
        self.stored.channels.retain(|_, queue| !queue.is_empty());
        write::sweep(files::parent(path));
        if !self.stored.stdout.is_empty() || !self.stored.channels.is_empty() {
            return json::save(path, &self.stored);
        }
        match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::writing(path, error)),
            _ => {
                // It stays while it holds a damaged file that was set aside.
                let _ = fs::remove_dir(files::parent(path));
                Ok(())
            }
        }
    }
}

fn undelivered(id: &str, cause: Text, retry: bool) -> Error {
    let next = if retry {
        text!(
            "It is kept for the next scan. To try the channel: skill-guardian notify test",
            "通知已保留，下次扫描时重发。测试渠道：skill-guardian notify test"
        )
    } else {
        text!(
            "Check its [[notify]] entry.",
            "请检查对应的 [[notify]] 配置。"
        )
    };
    Error::incomplete(
        text!("a notice did not reach `{id}`: {cause}. {next}", "通知未送达 `{id}`：{cause}。{next}"; cause, next),
    )
}

/// Moves a damaged outbox out of the way, and returns the error that says so.
fn set_aside(path: &Path, cause: &str) -> Result<Error> {
    let aside = write::aside(path);
    write::rename(path, &aside).map_err(|error| Error::writing(&aside, error))?;
    let aside = aside.display();
    Ok(Error::incomplete(text!(
        "the outbox was damaged ({cause}), so its notices are not sent. Read them in {aside}.",
        "待发通知的文件已损坏（{cause}），其中的通知不会发送。可在 {aside} 中查看。"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_backlog_drops_the_oldest_and_says_so_first() {
        let notices = (0..BACKLOG + 2)
            .map(|number| Notice {
                text: number.to_string(),
                awaits: None,
            })
            .collect();
        let mut queue = Queue {
            notices,
            dropped: 0,
        };
        queue.settle(None);
        assert!(queue.next(Language::En).unwrap().contains("dropped: 2."));
        queue.advance("");
        assert_eq!(
            (
                queue.next(Language::En).unwrap().as_str(),
                queue.notices.len()
            ),
            ("2", BACKLOG)
        );
    }
}
