//! Requests from the description: what it says the skill does, and when to use it.

use super::lexicon::Form;
use super::prose::{
    has_han, {self},
};
use super::wording::{Request, Source, Writer};
use super::{clauses, spoken};
use crate::text::escape;
use crate::text::phrases::Phrases;
use crate::text::words::{quotations, sentences};

pub fn requests(writer: &Writer, text: &str, source: Source) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let mut requests = Vec::new();
    for sentence in sentences(prose::opening(text)) {
        let sentence = escape::line(sentence);
        let sentence = prose::before(&lexicon.words.exclusions, &sentence);
        let is_trigger = lexicon.words.triggers.any_in(sentence);
        let mut quoted = quotations(sentence);
        quoted.retain(|phrase| !phrase.contains('、'));
        if !is_trigger && quoted.len() < 3 {
            quoted.clear();
        }
        requests.extend(
            quoted
                .iter()
                .filter_map(|phrase| spoken::trigger(writer, phrase)),
        );
        // As in "Triggers: tides, high water".
        let (label, list) = prose::split_label(sentence);
        if quoted.is_empty()
            && prose::length(label) <= 3
            && lexicon.words.triggers.any_in(label)
            && !label.starts_with("Use")
        {
            let phrases = list.split([',', '、', '，']).map(prose::bare);
            requests.extend(phrases.filter_map(|phrase| spoken::trigger(writer, phrase)));
            continue;
        }
        let unquoted = quoted.iter().fold(sentence.to_owned(), |text, phrase| {
            text.replacen(phrase, "", 1)
        });
        // "(1)" and "(2)" divide a list; other brackets hold asides.
        let divided = (1..10).fold(unquoted, |text, number| {
            text.replace(&format!("({number})"), ";")
                .replace(&format!(" {number})"), ";")
        });
        let plain = prose::without_asides(&divided, |_| true);
        let own = plain
            .split([';', '；'])
            .filter(|part| !prose::names_a_skill(part));
        let clauses = own
            .flat_map(|part| part.split(['，', '→']))
            .flat_map(prose::parts);
        // In 上传报表，输出分析, the first clause is the user's part.
        for clause in clauses.skip(usize::from(
            plain.starts_with("上传") && plain.contains(['，', '→']),
        )) {
            requests.extend(from_coverage(writer, clause));
            let clause = prose::bare(clause).replace(['"', '“', '”'], "");
            let clause = lexicon.after_leads(&clause);
            // In Chinese, 不 is also part of questions and of other words.
            let denied = lexicon
                .words
                .negations
                .find(clause)
                .map(|at| at.start)
                .filter(|&at| at == 0 || !has_han(clause))
                .min();
            let clause = &clause[..denied.unwrap_or(clause.len())];
            requests.extend(from_features(writer, clause));
            if is_trigger || source == Source::Described {
                requests.extend(from_wishes(writer, clause, is_trigger));
            }
            for job in clauses::jobs(lexicon, clause) {
                let question =
                    spoken::question(lexicon, &job).filter(|_| is_trigger && has_han(&job));
                requests.extend(question.or_else(|| writer.request(&job, source)));
            }
        }
    }
    requests.extend(from_bare_verbs(writer, text, source));
    requests.extend(from_bare_objects(writer, text));
    requests.extend(from_conversions(writer, text));
    requests
}

/// "Speech-to-text" names a job in one word.
fn from_conversions(writer: &Writer, text: &str) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let pairs = text
        .split([' ', ',', '.', '(', ')', '/'])
        .filter_map(|word| word.split_once("-to-"));
    let pairs = pairs.filter(|(from, to)| {
        from != to
            && [from, to]
                .iter()
                .all(|word| lexicon.words.media.is_all_of(word))
    });
    let job = |(from, to): (&str, &str)| {
        format!("turn {} into {}", from.to_lowercase(), to.to_lowercase())
    };
    let requests = pairs.filter_map(|pair| writer.order(&job(pair), Source::Listed));
    requests
        .map(|request| Request {
            action: lexicon.action("convert"),
            ..request
        })
        .collect()
}

/// "Manage notes (add, edit, delete)" names three jobs with one object.
fn from_bare_verbs(writer: &Writer, text: &str, source: Source) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let Some((lead, rest)) = text.split_once(" (") else {
        return Vec::new();
    };
    let noun = lead
        .split([' ', ','])
        .find(|word| prose::is_plural(word) && lexicon.countable(word).is_some());
    let items: Vec<&str> = rest
        .split(')')
        .next()
        .unwrap_or_default()
        .split([',', '/'])
        .map(|item| lexicon.after_leads(item))
        .collect();
    let is_verb = |item: &&&str| {
        lexicon
            .verb(item)
            .is_some_and(|(verb, rest)| verb.form == Form::Plain && rest.is_empty())
    };
    let verbs: Vec<_> = items.iter().filter(is_verb).collect();
    match noun
        .and_then(|noun| lexicon.countable(noun))
        .filter(|_| verbs.len() * 3 >= items.len() * 2)
    {
        Some(noun) => verbs
            .iter()
            .filter_map(|verb| writer.order(&format!("{verb} {noun}"), source.max(Source::Listed)))
            .collect(),
        None => Vec::new(),
    }
}

/// "Print labels (jars, parcels)" and "Get league news (scores, fixtures)" name several objects for one verb.
fn from_bare_objects(writer: &Writer, text: &str) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let Some((lead, rest)) = text
        .split_once(" (")
        .filter(|(lead, _)| !lead.contains(['.', ',']))
    else {
        return Vec::new();
    };
    let verb = lexicon.verb(lead.split('/').next().unwrap_or(lead));
    let Some((verb, _)) = verb else {
        return Vec::new();
    };
    let checks = lexicon.is_lookup(verb.action) || verb.plain == "control";
    if !checks && lexicon.action("control") == Some(verb.action) {
        return Vec::new();
    }
    let verb = if checks { "check" } else { &verb.plain };
    let items: Vec<&str> = rest
        .split(')')
        .next()
        .unwrap_or_default()
        .split([',', '/'])
        .map(str::trim)
        .collect();
    let things = items.iter().filter(|item| {
        items.len() > 2
            && (prose::is_plural(item) || checks && lexicon.is_noun(item))
            && prose::length(item) <= 3
    });
    let things = things.filter(|item| !item.contains(' ') || lexicon.verb(item).is_none());
    let lower = |thing: &str| {
        thing
            .split(' ')
            .map(prose::uncapitalise)
            .collect::<Vec<_>>()
            .join(" ")
    };
    things
        .filter_map(|thing| writer.order(&format!("{verb} {}", lower(thing)), Source::Listed))
        .collect()
}

/// "A diary with mood tracking and photo search" names two jobs, though it has no verb for them.
fn from_features(writer: &Writer, clause: &str) -> Vec<Request> {
    let Some((_, list)) = [" with ", " including ", " for "]
        .iter()
        .find_map(|lead| clause.split_once(lead))
    else {
        return Vec::new();
    };
    let features = list
        .split(", ")
        .flat_map(|part| part.split(" and "))
        .map(|part| writer.lexicon.after_leads(part));
    let features = features
        .filter(|feature| writer.lexicon.verb(feature).is_none() && prose::length(feature) <= 3);
    features
        .filter_map(|feature| writer.request(feature, Source::Listed))
        .collect()
}

/// "Use when someone asks for meal plans or cooking advice" is how that person would put it, too.
fn from_wishes(writer: &Writer, clause: &str, is_trigger: bool) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let cues = if is_trigger {
        &lexicon.words.wishes
    } else {
        &lexicon.words.products
    };
    let Some(cue) = prose::matches(cues, clause).into_iter().next() else {
        return Vec::new();
    };
    let lead = if clause[cue.clone()].ends_with("about") {
        "Tell me about"
    } else {
        "I need"
    };
    let list = prose::before(&lexicon.words.tails, &clause[cue.end..]);
    let items = list
        .split(", ")
        .flat_map(|part| part.split(" or "))
        .flat_map(|part| part.split(" and "))
        .map(|item| lexicon.after_leads(item));
    let things = items
        .take_while(|item| !item.starts_with("to ") && !item.starts_with("ask"))
        .filter_map(|item| writer.thing(item));
    things
        .map(|thing| Request::new(format!("{lead} {thing}"), Source::Listed, None))
        .collect()
}

/// A skill that studies things and 覆盖竞争格局、政策风险 can be asked to study each, and likewise one that makes them.
fn from_coverage(writer: &Writer, clause: &str) -> Vec<Request> {
    let lexicon = writer.lexicon;
    let clause = clause.trim();
    let Some(start) = lexicon.words.coverage.prefix_of(clause) else {
        return Vec::new();
    };
    let first = |cues: &Phrases| cues.find(writer.description).map(|at| at.start).min();
    let cues = [
        (first(&lexicon.words.studies), "分析"),
        (first(&lexicon.words.makes), "生成"),
    ];
    let Some((_, verb)) = cues.into_iter().filter(|(at, _)| at.is_some()).min() else {
        return Vec::new();
    };
    // What a skill focuses on is never its product.
    let verb = if clause.starts_with("聚焦") {
        "分析"
    } else {
        verb
    };
    let is_subject = |item: &&str| {
        (4..=10).contains(&item.chars().count())
            && !item.contains(['的', '等'])
            && item.char_indices().all(|(at, _)| {
                lexicon.verb(&item[at..]).is_none_or(|(verb, rest)| {
                    at > 0 && (verb.plain.chars().count() == 1 || !rest.is_empty())
                })
            })
    };
    let subjects = clause[start..]
        .split(['、', '/'])
        .map(prose::bare)
        .filter(is_subject);
    // A subject such as 风险控制 is a job already, and of a product's parts only the documents are asked for alone.
    let subjects = subjects.filter(|subject| {
        let is_document = || {
            lexicon
                .words
                .documents
                .find(subject)
                .any(|at| at.end == subject.len())
        };
        writer.request(subject, Source::Listed).is_none() && (verb != "生成" || is_document())
    });
    subjects
        .filter_map(|subject| writer.order(&format!("{verb}{subject}"), Source::Listed))
        .collect()
}
