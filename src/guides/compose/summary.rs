//! One plain sentence on what a skill is for.

use unicode_width::UnicodeWidthStr;

use super::clauses;
use super::lexicon::Lexicon;
use super::prose::{
    has_han, {self},
};
use crate::text::escape;
use crate::text::words::{capitalise, clip, is_han, sentences};

const MOST_COLUMNS: usize = 170;

pub fn of(lexicon: &Lexicon, description: &str) -> Option<String> {
    let sentences = sentences(description);
    let (first, later) = sentences.split_first()?;
    // The mark in "Manage Yum! orders" belongs to a name.
    let goes_on = later
        .first()
        .filter(|next| first.ends_with('!') && next.starts_with(char::is_lowercase));
    let first = &goes_on.map_or_else(|| (*first).to_owned(), |next| format!("{first} {next}"));
    let statement = |sentence: &str| {
        let is_statement =
            lexicon.words.exclusions.prefix_of(sentence).is_none() && !says_when(lexicon, sentence);
        is_statement
            .then(|| plain(lexicon, sentence))
            .flatten()
            .map(|text| shorten(&text))
    };
    let next = || {
        later
            .first()
            .and_then(|sentence| statement(sentence))
            .filter(|text| !lexicon.is_technical(text))
    };
    let chosen = match statement(first) {
        Some(label) if is_label(lexicon, &label) => match next() {
            Some(more)
                if (lexicon.verb(&more).is_some() || prose::length(&label) == 1)
                    && !has_han(&more) =>
            {
                more
            }
            Some(more) if has_han(&label) && !lexicon.words.not_speech.any_in(&more) => {
                format!("{label}，{more}")
            }
            _ => label,
        },
        Some(statement) if first.ends_with('?') => {
            next().unwrap_or_else(|| format!("{statement}?"))
        }
        Some(statement) => statement,
        None => from_trigger(lexicon, first)
            .or_else(next)
            .or_else(|| plain(lexicon, first))?,
    };
    Some(prose::sentence(&shorten(&in_chinese_prose(chosen))))
}

/// Without the arrows, slashes and stray spaces of a note: 上传账单 → 输出周报/月报.
fn in_chinese_prose(text: String) -> String {
    if !has_han(&text) {
        return text;
    }
    let text = match text
        .split_once('→')
        .map(|(given, result)| (given.trim(), result.trim()))
    {
        Some((given, result)) if !result.contains('→') && !given.contains('，') => {
            if ["上传", "输入", "提供"]
                .iter()
                .any(|verb| given.starts_with(verb))
            {
                format!("{given}，{result}")
            } else {
                format!(
                    "根据{}，给出{}",
                    given.replace('+', "和"),
                    result.trim_start_matches("输出").trim_start_matches("生成")
                )
            }
        }
        _ => text,
    };
    let text = text
        .replace("， ", "，")
        .replace("、 ", "、")
        .replace("的技能", "的工具")
        .replace("工具 Skill", "工具");
    let text = [" Skill", "能力"]
        .iter()
        .find_map(|end| text.strip_suffix(end))
        .filter(|name| !name.ends_with(['的', '心', '大']))
        .map_or(text.clone(), |name| format!("{name}工具"));
    let divides = |at: usize| text[..at].ends_with(is_han) && text[at + 1..].starts_with(is_han);
    text.char_indices()
        .map(|(at, c)| if c == '/' && divides(at) { '、' } else { c })
        .collect()
}

/// A few words that name the skill again, where the next sentence may say more.
fn is_label(lexicon: &Lexicon, text: &str) -> bool {
    // "Stage 2 of the hiring flow" only says where it belongs.
    let is_numbered = text
        .split(' ')
        .nth(1)
        .is_some_and(|word| word.parse::<u8>().is_ok())
        && text.contains(" of ");
    (is_numbered || prose::length(text) <= if has_han(text) { 7 } else { 3 })
        && lexicon.verb(text).is_none()
}

fn says_when(lexicon: &Lexicon, sentence: &str) -> bool {
    let lead = prose::before(&lexicon.words.triggers, sentence);
    lead.len() < sentence.len()
        && (lead.is_empty() || prose::length(lead) <= 4 && !lead.contains([',', '，', '-', '—']))
}

/// "Use when the user wants to plan a trip" says "Plan a trip".
fn from_trigger(lexicon: &Lexicon, sentence: &str) -> Option<String> {
    let sentence = escape::line(sentence).replace(['"', '“', '”'], "");
    if has_han(&sentence) {
        let point = lexicon.after_leads(&sentence);
        let point = point
            .split_once('，')
            .filter(|(when, _)| when.ends_with('后'))
            .map_or(point, |(_, job)| job);
        let point = point
            .split_once("Use when")
            .map_or(point, |(label, _)| label);
        return plain(lexicon, prose::before(&lexicon.words.tails, point));
    }
    let about = sentence
        .split_once(" asks about ")
        .filter(|(lead, _)| clauses::from_first_verb(lexicon, lead).is_none());
    if let Some((_, subjects)) = about {
        return plain(lexicon, &format!("Answers questions about {subjects}"));
    }
    let jobs = clauses::from_first_verb(lexicon, &sentence)?;
    let is_gerund = prose::first_word(jobs)
        .trim_end_matches(',')
        .ends_with("ing");
    plain(lexicon, jobs).map(|text| {
        if is_gerund {
            format!("For {}", prose::uncapitalise(&text))
        } else {
            text
        }
    })
}

fn plain(lexicon: &Lexicon, sentence: &str) -> Option<String> {
    let line = escape::line(&sentence.replace("**", ""));
    let crowded = line.width() > MOST_COLUMNS;
    let mut text = prose::without_asides(&line, |aside| crowded || lexicon.is_technical(aside));
    let asides = lexicon
        .words
        .triggers
        .find(&text)
        .chain(lexicon.words.exclusions.find(&text));
    let trigger = asides
        .map(|at| at.start)
        .filter(|&at| {
            text[..at]
                .trim_end()
                .ends_with(['，', '；', ';', ',', '-', '—'])
                || text[at..].starts_with("Use ")
        })
        .min();
    text.truncate(trigger.unwrap_or(text.len()));
    text = without_means(lexicon, prose::bare(&text));
    if !has_han(&text) {
        // "Use the `jot` CLI to take notes" says "Take notes".
        let purpose = text
            .strip_prefix("Use ")
            .and_then(|rest| clauses::from_first_verb(lexicon, rest));
        let point = purpose.unwrap_or_else(|| lexicon.after_leads(&text));
        let lost_its_lead = point.len() < text.len() && prose::first_word(point).ends_with("ing");
        text = if lost_its_lead {
            format!("For {point}")
        } else {
            point.to_owned()
        };
    }
    for program in prose::matches(&lexicon.words.programs, &text)
        .into_iter()
        .rev()
        .filter(|at| at.start < 40)
    {
        let is_subject = lexicon.verb(&text).is_none()
            && !text.starts_with("Use ")
            && !text[program.end..].starts_with(|c| is_han(c) && c != '包');
        if is_subject {
            text.replace_range(program, if has_han(&text) { "工具" } else { "tool" });
        }
    }
    let text = before_jargon(lexicon, &without_programs(lexicon, text)).to_owned();
    let text = text
        .replace('`', "")
        .replace(" 工具", "工具")
        .replace("工具 的", "工具的")
        .replace("-->", "→");
    // A sentence that is cut short may lose its closing quotation mark.
    let text = if text.width() > MOST_COLUMNS {
        text.replace(['"', '“', '”'], "")
    } else {
        text
    };
    let keeps_case = text
        .split(' ')
        .next()
        .is_some_and(|word| word.contains(char::is_uppercase));
    text.contains(char::is_alphanumeric)
        .then(|| if keeps_case { text } else { capitalise(&text) })
}

/// "Read data from the Tides API" says "Read data from Tides".
fn without_programs(lexicon: &Lexicon, mut text: String) -> String {
    for program in prose::matches(&lexicon.words.programs, &text)
        .into_iter()
        .rev()
    {
        let (head, tail) = (text[..program.start].trim_end(), &text[program.end..]);
        let name = prose::last_word(head);
        if name.starts_with(char::is_uppercase)
            && lexicon.jargon.any_in(&text[program.clone()])
            && !tail.starts_with('/')
        {
            let lead = &head[..head.len() - name.len()];
            text = format!(
                "{}{name}{tail}",
                lead.strip_suffix(" the ")
                    .map_or(lead.to_owned(), |lead| format!("{lead} "))
            );
            break;
        }
    }
    text
}

/// Up to the clause that turns technical, if what comes before it can stand alone.
fn before_jargon<'t>(lexicon: &Lexicon, text: &'t str) -> &'t str {
    let marks = [
        "，",
        "；",
        "; ",
        " - ",
        "—",
        " via ",
        " using ",
        " with ",
        " through ",
        " in `",
        " from ",
        " on ",
        " that ",
    ];
    let mut cuts: Vec<usize> = marks
        .iter()
        .flat_map(|mark| text.match_indices(mark))
        .map(|(at, _)| at)
        .collect();
    cuts.sort_unstable();
    let heads = cuts
        .into_iter()
        .rev()
        .map(|at| text[..at].trim_end_matches([' ', ',']));
    let mut heads = heads.filter(|head| {
        prose::length(head) >= 3
            && head.matches(['(', '（']).count() == head.matches([')', '）']).count()
    });
    if lexicon.is_technical(text) {
        heads
            .find(|head| !lexicon.is_technical(head))
            .unwrap_or(text)
    } else {
        text
    }
}

/// Drops "via the `jot` CLI" and the like, and keeps what follows it.
fn without_means(lexicon: &Lexicon, text: &str) -> String {
    let mut text = text.to_owned();
    for means in prose::matches(&lexicon.words.means, &text)
        .into_iter()
        .rev()
    {
        let Some(rest) = text.get(means.start..) else {
            continue;
        };
        let stops = [
            ", ", " (", " - ", " — ", " – ", ": ", "; ", " on ", " for ", " to ", " with ",
        ];
        let end = stops
            .iter()
            .filter_map(|stop| rest.find(stop))
            .min()
            .unwrap_or(rest.len());
        let phrase = &rest[..end];
        let technical = lexicon.is_technical(phrase)
            || phrase.contains("-cli")
            || lexicon.words.means.is_all_of(phrase);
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
    let breaks: [&[&str]; 3] = [
        &[
            "；",
            "; ",
            "—",
            " - ",
            "，",
            " that ",
            " with ",
            " by ",
            " including ",
        ],
        &[", ", "、"],
        &[" across ", " from ", " for ", " and "],
    ];
    let last = |marks: &[&str]| {
        marks
            .iter()
            .filter_map(|mark| head.rfind(mark))
            .max()
            .filter(|&at| at > head.len() / 4)
    };
    breaks
        .into_iter()
        .find_map(last)
        .map_or_else(|| head.clone(), |at| head[..at].to_owned())
}
