//! Requests from the body: action headings, explained commands and lists of abilities.

use super::commands::{
    Command, {self},
};
use super::lexicon::Form;
use super::naming::Gist;
use super::sections::Section;
use super::wording::{Request, Source, Writer, takes_many};
use super::{clauses, described, prose, spoken};
use crate::skills::Skill;
use crate::skills::outline::{BlockKind, plain};
use crate::text::escape;

/// A guide shows twelve requests at most, so the rest of a long manual goes unread.
const PLENTY: usize = 30;

/// `main_job` is the first that the description names: what a command does if nothing else tells.
pub fn requests(
    writer: &Writer,
    skill: &Skill,
    sections: &[Section],
    main_job: Option<&Request>,
) -> Vec<Request> {
    let mut requests = Vec::from_iter(main_job.and_then(|job| from_hint(writer, skill, job)));
    for section in sections.iter().filter(|section| !section.role.notes) {
        if requests.len() >= PLENTY {
            break;
        }
        let commands = commands::of(writer.lexicon, section);
        let mut found: Vec<Request> = commands
            .iter()
            .filter_map(|command| from_command(writer, command, &section.heading, main_job))
            .collect();
        if !commands.is_empty() {
            found.extend(from_label(writer, &section.heading, Source::Documented));
        } else if section.is_ability
            || section.has_code() && !section.numbered && !prose::has_han(&section.heading)
        {
            found.extend(from_label(writer, &section.heading, Source::Listed));
        } else if section.level <= 3 && names_a_job(writer, &section.heading) {
            found.extend(from_label(writer, &section.heading, Source::Vague));
        }
        // Under a Chinese title, what comes first is mostly addressed to the agent.
        let introduces = section.level == 0 && !prose::has_han(writer.description);
        if section.role.abilities || introduces {
            found.extend(
                section
                    .items()
                    .chain(section.rows())
                    .filter_map(|item| from_ability(writer, &item)),
            );
        }
        if section.role.abilities
            || section.is_ability
            || introduces
            || section.has_code() && !section.numbered
        {
            let opening = section
                .blocks
                .first()
                .filter(|(kind, _)| *kind == BlockKind::Paragraph);
            let opening = opening.map(|(_, source)| plain(source)).filter(|text| {
                introduces
                    || writer
                        .lexicon
                        .verb(writer.lexicon.after_leads(text))
                        .is_some()
            });
            let opening = opening.filter(|text| !prose::has_han(text) || section.role.abilities);
            found.extend(
                opening
                    .into_iter()
                    .flat_map(|text| described::requests(writer, &text, Source::Listed)),
            );
        }
        requests.extend(
            found
                .into_iter()
                .map(|request| request.under(section.topic.as_ref())),
        );
    }
    requests
}

/// All that the introduction and the lists of abilities and examples name, for a skill that has given few requests.
pub fn gleanings(writer: &Writer, sections: &[Section]) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let mut requests = Vec::new();
    for section in sections
        .iter()
        .filter(|section| section.level == 0 || section.role.abilities || section.role.speech)
    {
        let is_offer = section.level == 0 || section.role.abilities;
        let opening = section
            .blocks
            .first()
            .filter(|(kind, _)| is_offer && *kind == BlockKind::Paragraph);
        let items = section
            .items()
            .chain(section.rows())
            .take(if section.level == 0 { 0 } else { PLENTY });
        for text in opening
            .map(|(_, source)| plain(source))
            .into_iter()
            .chain(items)
        {
            if is_offer {
                requests.extend(described::requests(writer, &text, Source::Listed));
            } else if lexicon.words.asking.any_in(&text) {
                requests.extend(spoken::whole(lexicon, &text));
            }
        }
    }
    requests
        .into_iter()
        .map(|request| Request {
            source: request.source.max(Source::Vague),
            ..request
        })
        .collect()
}

/// With no command under it, an order in a heading is a step for the agent. "Pricing a job" and "Cost analysis" are not.
fn names_a_job(writer: &Writer, heading: &str) -> bool {
    let verb = writer.lexicon.verb(heading);
    let is_study = || {
        writer
            .lexicon
            .words
            .studies
            .find(heading)
            .any(|at| at.end == heading.len())
    };
    verb.map_or_else(is_study, |(verb, _)| verb.form == Form::Gerund)
        && !writer.lexicon.headings.general.any_in(heading)
}

/// An `argument-hint` may end in a sample of what to give the skill.
fn from_hint(writer: &Writer, skill: &Skill, main_job: &Request) -> Option<Request> {
    let hint = escape::line(&skill.front.text("argument-hint")?);
    let (_, samples) = hint
        .split_once("如：")
        .or_else(|| hint.split_once("例如"))?;
    let sample = samples
        .split(['；', '/', '、'])
        .next()?
        .trim_matches([' ', '"', '“', '”', '「', '」', '）']);
    let fits = (3..=16).contains(&prose::length(sample))
        && !writer.lexicon.is_technical(sample)
        && !writer.lexicon.words.placeholders.any_in(sample)
        && !sample.contains(['"', '“', '”', '（', '\'']);
    let is_order = writer.lexicon.verb(sample).is_some();
    let text = if is_order {
        format!("帮我{sample}")
    } else if prose::length(&main_job.text) <= 7 {
        format!("{}：{sample}", main_job.text)
    } else {
        format!(
            "帮我{}：{sample}",
            Gist::of(writer.lexicon, main_job)?.text()
        )
    };
    (fits
        && main_job.source != Source::Vague
        && main_job.action.is_some()
        && prose::has_han(&main_job.text))
    .then_some(Request::new(text, Source::Worked, main_job.action))
}

fn from_command(
    writer: &Writer,
    command: &Command,
    heading: &str,
    main_job: Option<&Request>,
) -> Option<Request> {
    let lexicon = writer.lexicon;
    let label = command.label.as_deref();
    let subcommand = command.subcommand(lexicon);
    let spelt_out = subcommand.map(|(verb, noun)| match noun {
        Some(noun) if takes_many(verb) => format!("{} {}", verb.plain, prose::plural(noun)),
        _ => format!("{} {}", verb.plain, noun.unwrap_or_default()),
    });
    // A lone name from the description, as in `tell application "Music"`, is the service and no sample.
    let sample = command
        .sample(lexicon)
        .filter(|value| value.contains(' ') || !writer.description.contains(value.as_str()));
    let worked = sample.and_then(|value| {
        // A question put to a search is the request itself. One put in a message is not.
        let action = subcommand
            .map(|(verb, _)| verb.action)
            .or(main_job.and_then(|job| job.action));
        let asks = action.is_none_or(|action| lexicon.is_lookup(action));
        let verb_of = |text: &str| lexicon.verb(text).map(|(verb, _)| verb.plain.as_str());
        let is_main_job = verb_of(&value)
            .is_some_and(|verb| main_job.and_then(|job| verb_of(&job.text)) == Some(verb));
        let is_request = is_main_job && subcommand.is_none()
            || asks && lexicon.words.asking.prefix_of(&value).is_some();
        if let Some(question) = spoken::whole(lexicon, &value).filter(|_| is_request) {
            return Some(Request {
                source: Source::Worked,
                action,
                ..question
            });
        }
        let is_unexplained = subcommand.is_none()
            && label
                .into_iter()
                .chain([heading])
                .all(|text| lexicon.verb(text).is_none());
        let fallback = main_job.filter(|_| is_unexplained && (asks || prose::length(&value) >= 3));
        let fallback = fallback.map(|job| {
            prose::before(
                &lexicon.words.conjunctions,
                prose::before(&lexicon.words.prepositions, &job.text),
            )
        });
        let fallback = fallback.filter(|job| prose::length(job) <= 4);
        let searches = asks && prose::last_word(heading).eq_ignore_ascii_case("search")
            || is_unexplained && main_job.is_none() && writer.description.contains(" search");
        [
            label,
            Some(heading),
            spelt_out.as_deref(),
            fallback,
            searches.then_some("search"),
        ]
        .into_iter()
        .flatten()
        .find_map(|job| writer.worked(job, &value))
    });
    let labelled = || from_label(writer, label?, Source::Documented);
    let named = || match subcommand {
        Some(_) => writer.order(spelt_out.as_deref()?, Source::Listed),
        None => writer.request(&command.topic(lexicon)?, Source::Listed),
    };
    worked.or_else(labelled).or_else(named)
}

fn from_label(writer: &Writer, label: &str, source: Source) -> Option<Request> {
    let label = prose::split_label(label).0;
    let label = label
        .split(", ")
        .next()
        .filter(|head| writer.lexicon.is_noun(prose::last_word(head)))
        .unwrap_or(label);
    // In a label, "Lists" and "Posts" are nouns.
    let is_noun = writer
        .lexicon
        .verb(label)
        .is_some_and(|(verb, _)| verb.form == Form::ThirdPerson);
    writer.request(label, source).filter(|_| !is_noun)
}

/// "Export: save a note as PDF" may have the better request on either side of its colon.
fn from_ability(writer: &Writer, item: &str) -> Option<Request> {
    let plain = prose::without_asides(item, |_| true);
    let (label, explanation) = prose::split_label(prose::bare(&plain));
    let first_job = |text: &str| {
        let jobs = clauses::jobs(writer.lexicon, text.split(['，', '；', ';', '。']).next()?);
        writer.order(jobs.first()?, Source::Listed)
    };
    let from_name = || {
        writer
            .request(label, Source::Listed)
            .filter(|_| prose::has_han(label))
    };
    first_job(explanation)
        .or_else(|| first_job(label))
        .or_else(from_name)
}
