//! Puts the rules in order, runs them, and applies the operator's overrides to what they return.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::audience::{Audience, Selection};
use super::checks;
use super::finding::{Finding, Topic};
use super::pattern::Pattern;
use super::plugin::{self, Absent};
use super::rule::{About, Input, Rule, Wanted};
use super::verdict::{Pair, Verdict};
use crate::agents::Library;
use crate::base::error::suggestion;
use crate::base::{Error, Host, Result, Text};
use crate::settings::Settings;
use crate::settings::classes::Visibility;
use crate::settings::rules::RuleEntry;
use crate::skills::SkillId;
use crate::store::answers::Answers;
use crate::text::secrets::Secrets;

pub struct Pipeline<'a> {
    settings: &'a Settings,
    rules: Vec<Box<dyn Rule + 'a>>,
    host: Host,
    /// Read on first use, which a scan with no news never comes to.
    answers: OnceLock<Result<Answers>>,
    pub secrets: Secrets,
    pub absent: Absent,
    /// A rule that the command line turned on.
    forced: Option<&'static str>,
    selections: Vec<Selection<'a>>,
    /// A request to install a skill does not say for which agent.
    is_for_gate: bool,
}

/// Which skills a run is about. [`Input`] explains each part.
pub struct Focus<'a> {
    pub findings: &'a [bool],
    pub pairs: &'a [bool],
    pub newcomers: &'a [bool],
}

/// What the rules made of a library. Classes have one verdict a skill.
pub struct Assessment {
    /// By skill, file and line.
    pub findings: Vec<Finding>,
    pub visibility: Vec<Verdict<Visibility>>,
    pub category: Vec<Verdict<String>>,
    /// The strongest first.
    pub pairs: Vec<Pair>,
    pub failures: Vec<Error>,
}

impl<'a> Pipeline<'a> {
    pub fn new(host: &Host, settings: &'a Settings) -> Result<Self> {
        let pipeline = Self {
            is_for_gate: false,
            ..Self::for_gate(host, settings)?
        };
        pipeline
            .unknown_in_gate()
            .into_iter()
            .next()
            .map_or(Ok(pipeline), Err)
    }

    /// It bears with unknown ids in `[gate] block`, which must not stop the known ones from blocking.
    pub fn for_gate(host: &Host, settings: &'a Settings) -> Result<Self> {
        let mut rules: Vec<Box<dyn Rule>> = checks::ALL
            .iter()
            .map(|rule| Box::new(*rule) as _)
            .collect();
        for entry in settings.rules.iter().filter(|entry| {
            entry.has_pattern() || entry.message.is_some() || entry.replace.is_some()
        }) {
            let id = &entry.id;
            if entry.has_pattern() && !checks::RESERVED_IDS.contains(&id.as_str()) {
                rules.retain(|rule| rule.id() != id);
            }
            let problem = match (
                rules.iter().any(|rule| rule.id() == id),
                entry.has_pattern(),
            ) {
                (false, true) => {
                    rules.push(Box::new(Pattern::new(entry, &settings.origin)?));
                    continue;
                }
                (true, _) => text!(
                    "`{id}` is a built-in rule, which takes only `enabled`, `severity`, `agents`, `paths` and `skip`. Give yours another id.",
                    "`{id}` 是内置规则，只接受 `enabled`、`severity`、`agents`、`paths` 和 `skip`。请给自己的规则换一个 id。"
                ),
                (false, false) => {
                    text!(
                        "the rule `{id}` needs `phrases`, a `regex`, `max_lines` or `allow_hosts`.",
                        "规则 `{id}` 需要 `phrases`、`regex`、`max_lines` 或 `allow_hosts`。"
                    )
                }
            };
            return Err(settings.origin.error(id, problem));
        }
        let is_taken = |name: &str| {
            checks::RESERVED_IDS.contains(&name)
                || settings
                    .rules
                    .iter()
                    .any(|entry| entry.id == name && entry.has_pattern())
        };
        let (plugins, absent) = plugin::load_all(host, settings, is_taken)?;
        rules.retain(|rule| plugins.iter().all(|plugin| plugin.id() != rule.id()));
        // Some built-in rules give every skill a verdict, so a plugin after them would never be heard.
        rules.splice(..0, plugins.into_iter().map(|plugin| Box::new(plugin) as _));
        rules.sort_by_key(|rule| {
            settings
                .pipeline
                .iter()
                .position(|id| id == rule.id())
                .unwrap_or(usize::MAX)
        });
        let pipeline = Self {
            settings,
            rules,
            secrets: settings.masker()?,
            absent,
            forced: None,
            selections: Selection::all(host, settings)?,
            is_for_gate: true,
            host: host.clone(),
            answers: OnceLock::new(),
        };
        let entries = settings.rules.iter().map(|entry| &entry.id);
        let suppressed = settings.skills.iter().flat_map(|entry| &entry.suppress);
        let mistakes = pipeline.unknown(settings.pipeline.iter().chain(entries).chain(suppressed));
        mistakes.into_iter().next().map_or(Ok(pipeline), Err)
    }

    pub fn unknown_in_gate(&self) -> Vec<Error> {
        self.unknown(self.settings.gate.block.iter())
    }

    fn unknown<'b>(&self, ids: impl Iterator<Item = &'b String>) -> Vec<Error> {
        let mut known: Vec<String> = self
            .rules
            .iter()
            .flat_map(|rule| rule.about())
            .map(|about| about.id)
            .collect();
        known.extend(self.rules.iter().map(|rule| rule.id().to_owned()));
        let mistake = |id: &String| {
            let hint = suggestion(id, known.iter().map(String::as_str));
            self.settings.origin.error(
                id,
                text!("there is no rule `{id}`.{hint}", "没有规则 `{id}`。{hint}"; hint),
            )
        };
        ids.filter(|id| !known.contains(id) && !self.absent.may_own(id))
            .map(mistake)
            .collect()
    }

    /// What a model has said about skills.
    pub fn answers(&self) -> Result<&Answers> {
        self.answers
            .get_or_init(|| Answers::load(&self.host))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Makes the next run read the answers again.
    pub fn forget_answers(&mut self) {
        self.answers.take();
    }

    /// Adds the strict profile.
    pub fn strict(self) -> Self {
        Self {
            forced: Some(checks::spec::RULE.id),
            ..self
        }
    }

    /// Every rule in order, with the operator's severity, and whether it is on.
    pub fn catalogue(&self) -> Vec<(About, bool)> {
        let entries = self.rules.iter().flat_map(|rule| {
            rule.about()
                .into_iter()
                .map(|about| (self.is_enabled(rule.id()), about))
        });
        let configured = |(on, about): (bool, About)| {
            let on = on && self.is_enabled(&about.id);
            let severity = self.entry(&about.id).and_then(|entry| entry.severity);
            (
                About {
                    severity: severity.unwrap_or(about.severity),
                    ..about
                },
                on,
            )
        };
        entries.map(configured).collect()
    }

    /// Whether the rule or plugin with this id is loaded and on.
    pub fn is_running(&self, id: &str) -> bool {
        self.is_enabled(id) && self.rules.iter().any(|rule| rule.id() == id)
    }

    /// The rule that speaks for overlaps, with the operator's severity.
    pub fn overlap_rule(&self) -> About {
        let about = checks::overlap::RULE.describe();
        let severity = self.entry(&about.id).and_then(|entry| entry.severity);
        About {
            severity: severity.unwrap_or(about.severity),
            ..about
        }
    }

    fn entry(&self, id: &str) -> Option<&RuleEntry> {
        self.settings.rules.iter().find(|entry| entry.id == id)
    }

    /// Whether a rule that is on gives this.
    pub fn gives(&self, what: Wanted) -> bool {
        self.rules
            .iter()
            .any(|rule| self.is_enabled(rule.id()) && rule.gives(what))
    }

    pub(super) fn is_enabled(&self, id: &str) -> bool {
        self.forced == Some(id)
            || self
                .entry(id)
                .is_none_or(|entry| entry.enabled != Some(false))
    }

    pub(super) fn audience<'b>(&'b self, library: &'b Library) -> Audience<'b> {
        Audience::new(&self.selections, self.settings, library)
    }

    /// The finding, unless the settings silence it. `source` is the id of its rule, or of its plugin.
    fn admit(&self, finding: Finding, source: &str, audience: &Audience) -> Option<Finding> {
        if !self.is_enabled(&finding.rule) {
            return None;
        }
        let sides = [finding.skill, finding.other.unwrap_or(finding.skill)];
        let mut homes: Option<Vec<&str>> = None;
        for id in [source, &finding.rule] {
            if audience.admits(id, &sides) {
                continue;
            }
            if !self.is_for_gate || finding.other.is_some() {
                return None;
            }
            let allowed = audience.other_homes(id, finding.skill);
            homes
                .get_or_insert_with(|| allowed.clone())
                .retain(|agent| allowed.contains(agent));
        }
        let Some(homes) = homes else {
            return Some(finding);
        };
        let ids = Text::list(&homes, 5);
        let message = &finding.message;
        let message = text!("{message} (if it is installed for {ids})", "{message}（如果是为 {ids} 安装）"; message, ids);
        (!homes.is_empty()).then(|| finding.says(message).on(Topic::Conditional))
    }

    /// Runs the rules that give any of `wanted`. One that fails does not stop the others.
    pub fn run(&self, library: &Library, focus: &[bool], wanted: &[Wanted]) -> Assessment {
        self.run_on(
            library,
            &Focus {
                findings: focus,
                pairs: focus,
                newcomers: focus,
            },
            wanted,
        )
    }

    pub fn run_on(&self, library: &Library, focus: &Focus, wanted: &[Wanted]) -> Assessment {
        let no_answers = Answers::default();
        let input = Input {
            library,
            settings: self.settings,
            answers: self.answers().unwrap_or(&no_answers),
            focus: focus.findings,
            pair_focus: focus.pairs,
            newcomers: focus.newcomers,
        };
        let mut assessment = self.assess(&input, wanted);
        assessment
            .failures
            .extend(self.answers().err().map(Error::into_incomplete));
        assessment
    }

    fn assess(&self, input: &Input, wanted: &[Wanted]) -> Assessment {
        let Input { library, focus, .. } = *input;
        let (mut visibility, mut category) = self.overrides(library);
        let audience = self.audience(library);
        let mut findings = Vec::new();
        let mut pairs = Vec::new();
        let mut failures = Vec::new();
        if wanted != [Wanted::Pairs] {
            failures.clone_from(&self.absent.failures);
        }
        let due: Vec<_> = self
            .rules
            .iter()
            .filter(|rule| {
                self.is_enabled(rule.id()) && wanted.iter().any(|&what| rule.gives(what))
            })
            .collect();
        // No rule sees another's output, so only the merging has to be in order.
        let outputs: Vec<_> = due
            .par_iter()
            .with_max_len(1)
            .map(|rule| (!rule.runs_alone()).then(|| rule.run(input)))
            .collect();
        for (rule, output) in due.into_iter().zip(outputs) {
            let mut output = match output.unwrap_or_else(|| rule.run(input)) {
                Ok(output) => output,
                Err(error) => {
                    failures.push(error);
                    continue;
                }
            };
            let heard = |skill: SkillId| audience.admits(rule.id(), &[skill]);
            for (skill, verdict) in output
                .visibility
                .into_iter()
                .filter(|(skill, _)| heard(*skill))
            {
                visibility[skill].get_or_insert(verdict);
            }
            for (skill, verdict) in output
                .category
                .into_iter()
                .filter(|(skill, _)| heard(*skill))
            {
                category[skill].get_or_insert(verdict);
            }
            findings.par_extend(
                output
                    .findings
                    .into_par_iter()
                    .filter(|finding| focus[finding.skill])
                    .filter_map(|finding| self.admit(finding, rule.id(), &audience))
                    .map(|finding| Finding {
                        message: Text::each(|language| {
                            self.secrets.mask(finding.message.get(language))
                        }),
                        severity: finding.severity_under(
                            self.entry(&finding.rule).and_then(|entry| entry.severity),
                        ),
                        ..finding
                    }),
            );
            output
                .pairs
                .retain(|pair| audience.admits(rule.id(), &[pair.a, pair.b]));
            output.pairs.append(&mut pairs);
            pairs = output.pairs;
            failures.extend(output.failures);
        }
        findings.sort_by(|a, b| (a.skill, &a.file, a.line).cmp(&(b.skill, &b.file, b.line)));
        pairs.par_sort_unstable_by(|x, y| {
            y.level
                .cmp(&x.level)
                .then(y.score.total_cmp(&x.score))
                .then((x.a, x.b).cmp(&(y.a, y.b)))
        });
        let last_category = self
            .settings
            .categories
            .last()
            .map(|category| category.id.clone())
            .unwrap_or_default();
        Assessment {
            visibility: or_else(visibility, &Visibility::User),
            category: or_else(category, &last_category),
            findings,
            pairs,
            failures,
        }
    }

    fn overrides(&self, library: &Library) -> (Verdicts<Visibility>, Verdicts<String>) {
        let reason = || text!("set in rules.toml", "由 rules.toml 指定");
        let entries = library
            .skills
            .iter()
            .map(|skill| skill.overrides(self.settings));
        let verdicts = entries.map(|entry| {
            let visibility = entry
                .and_then(|entry| entry.visibility)
                .map(|value| Verdict::new(value, reason()));
            (
                visibility,
                entry
                    .and_then(|entry| entry.category.clone())
                    .map(|value| Verdict::new(value, reason())),
            )
        });
        verdicts.unzip()
    }
}

type Verdicts<T> = Vec<Option<Verdict<T>>>;

fn or_else<T: Clone>(verdicts: Verdicts<T>, default: &T) -> Vec<Verdict<T>> {
    let by_default = || {
        Verdict::new(
            default.clone(),
            text!("no rule gave a verdict", "没有规则给出结论"),
        )
    };
    verdicts
        .into_iter()
        .map(|verdict| verdict.unwrap_or_else(by_default))
        .collect()
}
