//! Requests from the description: what it says the skill does, and when to use it.

use super::lexicon::Form;
use super::prose::{self, has_han};
use super::wording::{Request, Source, Writer};
use super::{clauses, spoken};
use crate::base::escape;
use crate::base::words::{quotations, sentences};

pub fn requests(writer: &Writer, text: &str, source: Source) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let mut requests = Vec::new();
    for sentence in sentences(prose::opening(text)) {
        let sentence = escape::line(sentence);
        let sentence = prose::before(&lexicon.exclusions, &sentence);
        let is_trigger = lexicon.triggers.any_in(sentence);
        let mut quoted = quotations(sentence);
        quoted.retain(|phrase| !phrase.contains('、'));
        if !is_trigger && quoted.len() < 3 {
            quoted.clear();
        }
        requests.extend(quoted.iter().filter_map(|phrase| spoken::trigger(writer, phrase)));
        // As in "Triggers: tides, high water".
        let (label, list) = prose::split_label(sentence);
        if quoted.is_empty() && prose::length(label) <= 3 && lexicon.triggers.any_in(label) && !label.starts_with("Use")
        {
            let phrases = list.split([',', '、', '，']).map(prose::bare);
            requests.extend(phrases.filter_map(|phrase| spoken::trigger(writer, phrase)));
            continue;
        }
        let unquoted = quoted.iter().fold(sentence.to_owned(), |text, phrase| text.replacen(phrase, "", 1));
        // "(1)" and "(2)" divide a list; other brackets hold asides.
        let divided = (1..10).fold(unquoted, |text, number| {
            text.replace(&format!("({number})"), ";").replace(&format!(" {number})"), ";")
        });
        let plain = prose::without_asides(&divided, |_| true);
        let own = plain.split([';', '；']).filter(|part| !prose::names_a_skill(part));
        for clause in own.flat_map(|part| part.split('，')).flat_map(prose::parts) {
            let clause = prose::bare(clause).replace(['"', '“', '”'], "");
            let clause = lexicon.after_leads(&clause);
            // In Chinese, 不 is also part of questions and of other words.
            let denied =
                lexicon.negations.find(clause).map(|at| at.start).filter(|&at| at == 0 || !has_han(clause)).min();
            for job in clauses::jobs(lexicon, &clause[..denied.unwrap_or(clause.len())]) {
                let question = spoken::question(lexicon, &job).filter(|_| is_trigger && has_han(&job));
                requests.extend(question.or_else(|| writer.request(&job, source)));
            }
        }
    }
    requests.extend(from_bare_verbs(writer, text, source));
    requests
}

/// "Manage notes (add, edit, delete)" names three jobs with one object.
fn from_bare_verbs(writer: &Writer, text: &str, source: Source) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let Some((lead, rest)) = text.split_once(" (") else { return Vec::new() };
    let noun = lead.split([' ', ',']).find(|word| prose::is_plural(word) && lexicon.countable(word).is_some());
    let items: Vec<&str> =
        rest.split(')').next().unwrap_or_default().split([',', '/']).map(|item| lexicon.after_leads(item)).collect();
    let is_verb =
        |item: &&&str| lexicon.verb(item).is_some_and(|(verb, rest)| verb.form == Form::Plain && rest.is_empty());
    let verbs: Vec<_> = items.iter().filter(is_verb).collect();
    match noun.and_then(|noun| lexicon.countable(noun)).filter(|_| verbs.len() * 3 >= items.len() * 2) {
        Some(noun) => verbs
            .iter()
            .filter_map(|verb| writer.order(&format!("{verb} {noun}"), source.max(Source::Listed)))
            .collect(),
        None => Vec::new(),
    }
}
