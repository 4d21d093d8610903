//! One plain sentence on what a skill is for.

use unicode_width::UnicodeWidthStr;

use super::clauses;
use super::lexicon::Lexicon;
use super::prose::{self, has_han};
use crate::base::escape;
use crate::base::words::{capitalise, clip, is_han, sentences};

const MOST_COLUMNS: usize = 170;

pub fn of(lexicon: &Lexicon, description: &str) -> Option<String> {
    let sentences = sentences(description);
    let (first, later) = sentences.split_first()?;
    let statement = |sentence: &str| {
        let is_statement = lexicon.exclusions.prefix_of(sentence).is_none() && !says_when(lexicon, sentence);
        is_statement.then(|| plain(lexicon, sentence)).flatten().map(|text| shorten(&text))
    };
    let next = || later.first().and_then(|sentence| statement(sentence)).filter(|text| !lexicon.is_technical(text));
    let chosen = match statement(first) {
        Some(label) if is_label(lexicon, &label) => match next() {
            Some(more) if lexicon.verb(&more).is_some() && !has_han(&more) => more,
            Some(more) if has_han(&label) && !lexicon.not_speech.any_in(&more) => format!("{label}，{more}"),
            _ => label,
        },
        Some(statement) => statement,
        None => from_trigger(lexicon, first).or_else(next).or_else(|| plain(lexicon, first))?,
    };
    Some(prose::sentence(&shorten(&chosen)))
}

/// A few words that name the skill again, where the next sentence may say more.
fn is_label(lexicon: &Lexicon, text: &str) -> bool {
    prose::length(text) <= if has_han(text) { 7 } else { 3 } && lexicon.verb(text).is_none()
}

fn says_when(lexicon: &Lexicon, sentence: &str) -> bool {
    let lead = prose::before(&lexicon.triggers, sentence);
    lead.len() < sentence.len()
        && (lead.is_empty() || prose::length(lead) <= 4 && !lead.contains([',', '，', '-', '—']))
}

/// "Use when the user wants to plan a trip" says "Plan a trip".
fn from_trigger(lexicon: &Lexicon, sentence: &str) -> Option<String> {
    let sentence = escape::line(sentence).replace(['"', '“', '”'], "");
    if has_han(&sentence) {
        return plain(lexicon, prose::before(&lexicon.tails, lexicon.after_leads(&sentence)));
    }
    let jobs = clauses::from_first_verb(lexicon, &sentence)?;
    let is_gerund = prose::first_word(jobs).trim_end_matches(',').ends_with("ing");
    plain(lexicon, jobs).map(|text| if is_gerund { format!("For {}", prose::uncapitalise(&text)) } else { text })
}

fn plain(lexicon: &Lexicon, sentence: &str) -> Option<String> {
    let line = escape::line(&sentence.replace("**", ""));
    let crowded = line.width() > MOST_COLUMNS;
    let mut text = prose::without_asides(&line, |aside| crowded || lexicon.is_technical(aside));
    let asides = lexicon.triggers.find(&text).chain(lexicon.exclusions.find(&text));
    let trigger = asides
        .map(|at| at.start)
        .filter(|&at| {
            text[..at].trim_end().ends_with(['，', '；', ';', ',', '-', '—']) || text[at..].starts_with("Use ")
        })
        .min();
    text.truncate(trigger.unwrap_or(text.len()));
    text = without_means(lexicon, prose::bare(&text));
    if !has_han(&text) {
        // "Use the `jot` CLI to take notes" says "Take notes".
        let purpose = text.strip_prefix("Use ").and_then(|rest| clauses::from_first_verb(lexicon, rest));
        text = purpose.unwrap_or_else(|| lexicon.after_leads(&text)).to_owned();
    }
    for program in prose::matches(&lexicon.programs, &text).into_iter().rev().filter(|at| at.start < 40) {
        let is_subject = lexicon.verb(&text).is_none() && !text[program.end..].starts_with(|c| is_han(c) && c != '包');
        if is_subject {
            text.replace_range(program, if has_han(&text) { "工具" } else { "tool" });
        }
    }
    let text = text.replace('`', "").replace(" 工具", "工具").replace("工具 的", "工具的").replace("-->", "→");
    // A sentence that is cut short may lose its closing quotation mark.
    let text = if text.width() > MOST_COLUMNS { text.replace(['"', '“', '”'], "") } else { text };
    let keeps_case = text.split(' ').next().is_some_and(|word| word.contains(char::is_uppercase));
    text.contains(char::is_alphanumeric).then(|| if keeps_case { text } else { capitalise(&text) })
}

/// Drops "via the `jot` CLI" and the like, and keeps what follows it.
fn without_means(lexicon: &Lexicon, text: &str) -> String {
    let mut text = text.to_owned();
    for means in prose::matches(&lexicon.means, &text).into_iter().rev() {
        let Some(rest) = text.get(means.start..) else { continue };
        let stops = [", ", " (", " - ", " — ", ": ", "; ", " on ", " for ", " to ", " with "];
        let end = stops.iter().filter_map(|stop| rest.find(stop)).min().unwrap_or(rest.len());
        let phrase = &rest[..end];
        let technical = lexicon.is_technical(phrase) || phrase.contains("-cli") || lexicon.means.is_all_of(phrase);
        if technical
            && prose::length(phrase) <= 7
            && prose::length(&text[..means.start]) >= 2
            && !rest[end..].starts_with(',')
        {
            text.replace_range(text[..means.start].trim_end().len()..means.start + end, "");
        }
    }
    text
}

/// Cuts at the end of a clause where it can.
fn shorten(text: &str) -> String {
    if text.width() <= MOST_COLUMNS {
        return text.to_owned();
    }
    let head = clip(text, MOST_COLUMNS);
    let breaks: [&[&str]; 2] =
        [&["；", "; ", "—", " - ", "，", " that ", " with ", " by ", " including "], &[", ", "、"]];
    let last =
        |marks: &[&str]| marks.iter().filter_map(|mark| head.rfind(mark)).max().filter(|&at| at > head.len() / 4);
    breaks.into_iter().find_map(last).map_or_else(|| head.clone(), |at| head[..at].to_owned())
}
