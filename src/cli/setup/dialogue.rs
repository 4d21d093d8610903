//! Asks for what the flags left open, and only about what this machine can do.

use std::path::PathBuf;

use super::flags::{Flags, WEBHOOKS};
use crate::agents::openclaw::cron::Chat;
use crate::base::{Host, Language, Result, Text};
use crate::cli::terminal::Terminal;
use crate::commands::schedule::{Expression, Scheduler};
use crate::commands::setup::answers::{
    Address, Answers, Daily, Notices, Review, USUAL_TIME, Webhook, is_web_address,
};
use crate::commands::setup::machine::{Machine, Offer};
use crate::settings::model::Preset;
use crate::settings::notify::ChannelKind;

pub struct Dialogue<'a, 'b> {
    pub terminal: &'a mut Terminal<'b>,
    pub host: &'a Host,
    pub machine: &'a Machine,
}

#[derive(Clone, Copy)]
enum Reviewer {
    AsItIs,
    Nobody,
    Preset(Preset),
    Api,
}

#[derive(Clone, Copy)]
enum Destination {
    AsItIs,
    Chat,
    Webhook(ChannelKind),
}

impl Dialogue<'_, '_> {
    pub fn complete(&mut self, flags: &Flags, answers: &mut Answers) -> Result<()> {
        if answers.language.is_none() {
            answers.language = Some(self.language()?);
        }
        self.terminal.begin(&text!(
            "Enter takes the answer in brackets. Nothing changes until you have seen every change and agreed.",
            "直接回车即采用方括号中的答案。在你看过所有改动并同意之前，不会做任何改动。"
        ))?;
        if answers.review.is_none() {
            answers.review = self.review()?;
        }
        if !flags.settles_the_schedule() {
            answers.daily = self.daily()?;
        }
        if answers.notices.is_none() {
            answers.notices = self.notices()?;
        }
        if !flags.no_chat_skill {
            let about = text!(
                "The chat skill lets people ask their agent to \"check for new skills\".",
                "有了对话 Skill，就可以直接对智能体说“检查新 Skill”。"
            );
            answers.chat_skill = self.offer(&self.machine.chat_skill, &about, true)?;
        }
        if !answers.gate {
            let about = text!(
                "The gate has OpenClaw ask before it installs a duplicate, broken or dangerous skill.",
                "安装把关会让 OpenClaw 在安装重复、损坏或危险的 Skill 之前先询问。"
            );
            answers.gate = self.offer(&self.machine.gate, &about, false)?;
        }
        self.terminal.say(&Text::default())
    }

    fn language(&mut self) -> Result<Language> {
        let mut choices = [
            (Language::En, Text::same("English")),
            (Language::Zh, Text::same("中文")),
        ];
        choices.sort_by_key(|(language, _)| *language != self.terminal.language);
        self.terminal.say(&Text::same("Language / 语言"))?;
        self.terminal.language = self.terminal.choose(&choices)?;
        Ok(self.terminal.language)
    }

    fn review(&mut self) -> Result<Option<Review>> {
        self.terminal.begin(&text!(
            "A model judges duplicates and writes guides better than the rules alone. The text of your skills is sent to it. Which one should review them?",
            "模型判定重复、撰写指南的效果比只用规则更好，但 Skill 的文本会发送给它。由哪个模型来评审？"
        ))?;
        let mut choices = Vec::new();
        if self.machine.has_model {
            let label = text!("The one in rules.toml", "沿用 rules.toml 中的模型");
            choices.push((Reviewer::AsItIs, label));
        }
        choices.push((Reviewer::Nobody, text!("None", "不用模型")));
        if self.machine.runs_openclaw {
            let label = text!("The one that OpenClaw uses", "OpenClaw 所用的模型");
            choices.push((Reviewer::Preset(Preset::Openclaw), label));
        }
        let label = text!("An OpenAI-compatible API", "兼容 OpenAI 的 API");
        choices.push((Reviewer::Api, label));
        Ok(match self.terminal.choose(&choices)? {
            Reviewer::AsItIs => None,
            Reviewer::Nobody => Some(Review::Off),
            Reviewer::Preset(preset) => Some(Review::Preset(preset)),
            Reviewer::Api => Some(Review::Api {
                url: self.address(&text!("The API's base URL", "API 的基础 URL"))?,
                name: self.word(&text!("The model's name", "模型名称"))?,
                key_file: self.key_file(&text!(
                    "A file that holds its key (Enter for none)",
                    "存有密钥的文件（没有则回车）"
                ))?,
            }),
        })
    }

    fn daily(&mut self) -> Result<Option<Daily>> {
        let machine = self.machine;
        self.terminal.begin(&text!(
            "A daily scan reports what is new, and is silent when nothing is.",
            "每日扫描会报告新情况，没有新情况就不出声。"
        ))?;
        if let Offer::Barred(cause) = &machine.schedule {
            self.terminal.say(&barred(cause))?;
        }
        if machine.schedulers.is_empty() {
            return Ok(None);
        }
        let mut choices: Vec<_> = (machine.schedulers.iter())
            .map(|&with| match with {
                Scheduler::Crontab => (Some(with), text!("From your crontab", "由 crontab 运行")),
                Scheduler::Schtasks => (
                    Some(with),
                    text!("From Task Scheduler", "由任务计划程序运行"),
                ),
                Scheduler::Openclaw => (
                    Some(with),
                    text!(
                        "From OpenClaw, whose gateway must be running",
                        "由 OpenClaw 运行（网关须在运行）"
                    ),
                ),
            })
            .collect();
        let no_job = (None, text!("Not now", "暂不添加"));
        match &machine.job {
            Some((with, entry)) => {
                let (name, cron) = (with.name(), &entry.cron);
                let label = text!(
                    "Keep the job as it is ({cron}, with {name})",
                    "保留现有任务（{cron}，由 {name} 运行）"
                );
                choices.insert(0, (None, label));
            }
            None if machine.schedule == Offer::Open => choices.push(no_job),
            None => choices.insert(0, no_job),
        }
        let with = loop {
            let Some(with) = self.terminal.choose(&choices)? else {
                return Ok(None);
            };
            match with.find(self.host) {
                Ok(_) => break with,
                Err(error) => self.terminal.say(&barred(&error.message))?,
            }
        };
        let when =
            self.terminal
                .ask(&text!("At what time", "几点运行"), USUAL_TIME, |time| {
                    Expression::daily_at(time).map_err(|error| error.message)
                })?;
        Ok(Some(Daily { with, when }))
    }

    fn notices(&mut self) -> Result<Option<Notices>> {
        self.terminal
            .begin(&text!("Where should reports go?", "报告发到哪里？"))?;
        let present = Text::list(&self.machine.channels, 3);
        let label = if self.machine.channels.is_empty() {
            text!("Nowhere else than the scan's output", "只输出，不发送")
        } else {
            text!("As now: {present}", "保持不变：{present}"; present)
        };
        let mut choices = vec![(Destination::AsItIs, label)];
        if self.machine.runs_openclaw {
            let label = text!("A chat, through OpenClaw", "通过 OpenClaw 发到对话");
            choices.push((Destination::Chat, label));
        }
        choices.extend(WEBHOOKS.map(|kind| (Destination::Webhook(kind), service(kind))));
        Ok(match self.terminal.choose(&choices)? {
            Destination::AsItIs => None,
            Destination::Chat => Some(Notices::Chat(Chat {
                channel: self.word(&text!("The channel, such as telegram", "渠道，如 telegram"))?,
                to: self.word(&text!("The chat or person on it", "该渠道中的群或人"))?,
            })),
            Destination::Webhook(kind) => Some(Notices::Webhook(self.webhook(kind)?)),
        })
    }

    fn webhook(&mut self, kind: ChannelKind) -> Result<Webhook> {
        let address = self.address(&text!("The webhook's address", "Webhook 地址"))?;
        let mut webhook = Webhook {
            kind,
            address: Address::Typed(address),
            key_file: None,
            keyword: None,
        };
        if matches!(kind, ChannelKind::Feishu | ChannelKind::DingTalk) {
            webhook.key_file = self.key_file(&text!(
                "A file that holds the bot's signing key (Enter for none)",
                "存有机器人签名密钥的文件（没有则回车）"
            ))?;
            let question = text!(
                "The keyword that the bot demands (Enter for none)",
                "机器人要求的关键词（没有则回车）"
            );
            let keyword = self.terminal.ask(&question, "", |it| Ok(it.to_owned()))?;
            webhook.keyword = Some(keyword).filter(|word| !word.is_empty());
        }
        Ok(webhook)
    }

    fn offer(&mut self, offer: &Offer, about: &Text, usual: bool) -> Result<bool> {
        let state = match offer {
            Offer::Absent => return Ok(false),
            Offer::Open => {
                self.terminal.begin(about)?;
                return self
                    .terminal
                    .confirm(&text!("Add it?", "要添加吗？"), usual);
            }
            Offer::InPlace => text!("It is in place.", "已经就绪。"),
            Offer::Barred(cause) => barred(cause),
        };
        self.terminal.begin(about)?;
        self.terminal.say(&state)?;
        Ok(false)
    }

    fn word(&mut self, question: &Text) -> Result<String> {
        self.terminal.ask(question, "", |line| match line {
            "" => Err(text!("This needs an answer.", "此项必填。")),
            _ => Ok(line.to_owned()),
        })
    }

    fn address(&mut self, question: &Text) -> Result<String> {
        self.terminal.ask(question, "", |line| {
            if is_web_address(line) {
                return Ok(line.to_owned());
            }
            Err(text!(
                "It must start with https:// or http://.",
                "地址须以 https:// 或 http:// 开头。"
            ))
        })
    }

    fn key_file(&mut self, question: &Text) -> Result<Option<PathBuf>> {
        let host = self.host;
        self.terminal
            .ask(question, "", |line| match host.expand(line, &host.cwd) {
                _ if line.is_empty() => Ok(None),
                file if file.is_file() => Ok(Some(file)),
                _ => Err(text!(
                    "There is no such file. Give a path, and not the key itself.",
                    "没有这个文件。请输入路径，而不是密钥本身。"
                )),
            })
    }
}

fn barred(cause: &Text) -> Text {
    text!("Not available: {cause}", "暂不可用：{cause}"; cause)
}

fn service(kind: ChannelKind) -> Text {
    match kind {
        ChannelKind::Slack => Text::same("Slack"),
        ChannelKind::Feishu => text!("Feishu", "飞书"),
        ChannelKind::WeCom => text!("WeCom", "企业微信"),
        ChannelKind::DingTalk => text!("DingTalk", "钉钉"),
        _ => text!("Another webhook, as JSON", "其他 Webhook（JSON）"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_openclaw() -> Machine {
        Machine {
            language: None,
            has_model: false,
            channels: Vec::new(),
            runs_openclaw: false,
            schedulers: Vec::new(),
            job: None,
            schedule: Offer::Barred(Text::same("no cron")),
            chat_skill: Offer::Open,
            gate: Offer::Absent,
        }
    }

    /// The answers, and all that was shown.
    fn talk(machine: &Machine, typed: &str) -> (Result<Answers>, String) {
        let mut input = typed.as_bytes();
        let mut shown = Vec::new();
        let mut answers = Answers::default();
        let mut dialogue = Dialogue {
            terminal: &mut Terminal::new(&mut input, &mut shown, Language::En),
            host: &Host::current(),
            machine,
        };
        let ended = dialogue.complete(&Flags::default(), &mut answers);
        (ended.map(|()| answers), String::from_utf8(shown).unwrap())
    }

    #[test]
    fn only_what_the_machine_can_do_is_offered() {
        let (answers, shown) = talk(&without_openclaw(), "\n\n\n\n");
        let answers = answers.unwrap();
        assert!(answers.chat_skill && !answers.gate && answers.daily.is_none());
        assert!(shown.contains("no cron") && !shown.contains("OpenClaw"));
    }

    #[test]
    fn a_wrong_answer_is_asked_again_in_the_chosen_language() {
        let typed = "2\n0\n1\n2\nhooks\nhttps://example.com/hook\n也许\n否\n";
        let (answers, shown) = talk(&without_openclaw(), typed);
        let answers = answers.unwrap();
        assert_eq!(answers.language, Some(Language::Zh));
        assert!(!answers.chat_skill);
        assert!(
            matches!(answers.notices, Some(Notices::Webhook(hook)) if hook.kind == ChannelKind::Slack)
        );
        for objection in ["1 到 2", "地址须以", "请输入 y 或 n"] {
            assert!(shown.contains(objection), "{shown}");
        }
    }

    #[test]
    fn the_end_of_input_is_not_taken_for_consent() {
        assert!(talk(&without_openclaw(), "\n\n\n").0.is_err());
    }
}
