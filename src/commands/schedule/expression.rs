//! A cron expression that every scheduler accepts.

use std::collections::BTreeSet;

use crate::base::{Error, Result, Text};
use crate::text::escape;

#[derive(Clone)]
pub struct Expression(String);

/// What each field stands for. Sunday is 0.
pub struct Values {
    pub minutes: BTreeSet<usize>,
    pub hours: BTreeSet<usize>,
    pub days: BTreeSet<usize>,
    pub months: BTreeSet<usize>,
    pub weekdays: BTreeSet<usize>,
    /// Then cron runs on the days that fit either.
    pub names_days_and_weekdays: bool,
}

struct Field {
    label: [&'static str; 2],
    least: usize,
    most: usize,
    /// Names for the values from `least` up.
    names: &'static [&'static str],
}

const MONTHS: &[&str] = &[
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];
const WEEKDAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const FIELDS: [Field; 5] = [
    Field {
        label: ["minute", "分钟"],
        least: 0,
        most: 59,
        names: &[],
    },
    Field {
        label: ["hour", "小时"],
        least: 0,
        most: 23,
        names: &[],
    },
    Field {
        label: ["day", "日期"],
        least: 1,
        most: 31,
        names: &[],
    },
    Field {
        label: ["month", "月份"],
        least: 1,
        most: 12,
        names: MONTHS,
    },
    Field {
        label: ["weekday", "星期"],
        least: 0,
        most: 7,
        names: WEEKDAYS,
    },
];

impl Expression {
    pub fn parse(written: &str) -> Result<Self> {
        let words: Vec<&str> = written.split_whitespace().collect();
        let wrong = words
            .iter()
            .zip(&FIELDS)
            .find(|(word, field)| !word.split(',').all(|item| field.accepts(item)));
        let cause = match wrong {
            _ if words.len() != FIELDS.len() => text!("it must have five fields", "必须有五个字段"),
            Some((
                word,
                Field {
                    label, least, most, ..
                },
            )) => {
                let label = Text::from(*label);
                text!("`{word}` is not a valid {label} ({least}-{most})", "`{word}` 不是有效的{label}（{least}-{most}）"; label)
            }
            None => {
                let weekdays: Vec<String> = words[4].split(',').map(without_seven).collect();
                return Ok(Self(format!(
                    "{} {}",
                    words[..4].join(" "),
                    weekdays.join(",")
                )));
            }
        };
        let written = escape::line(written);
        Err(Error::usage(text!(
            "cannot use --cron '{written}': {cause}. Give minute, hour, day, month and weekday, as in '30 7 * * 1-5'.",
            "无法使用 --cron '{written}'：{cause}。请依次写出分、时、日、月、星期，例如 '30 7 * * 1-5'。";
            cause
        )))
    }

    /// Every day at `HH:MM`, or on the hour.
    pub fn daily_at(time: &str) -> Result<Self> {
        let (hour, minute) = time.split_once([':', '：']).unwrap_or((time, "00"));
        match (number(hour), number(minute)) {
            (Some(h @ 0..24), Some(m @ 0..60)) if minute.len() == 2 => {
                Ok(Self(format!("{m} {h} * * *")))
            }
            _ => {
                let time = escape::line(time);
                Err(Error::usage(text!(
                    "`{time}` is not a time of day. Write it as 07:30 or 18:00.",
                    "`{time}` 不是有效的时间。请写成 07:30 或 18:00 的形式。"
                )))
            }
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn values(&self) -> Values {
        let words: Vec<&str> = self.0.split(' ').collect();
        let of = |at: usize| -> BTreeSet<usize> {
            let items = words[at].split(',');
            items.flat_map(|item| FIELDS[at].values(item)).collect()
        };
        Values {
            minutes: of(0),
            hours: of(1),
            days: of(2),
            months: of(3),
            weekdays: of(4).iter().map(|day| day % 7).collect(),
            names_days_and_weekdays: !words[2].starts_with('*') && !words[4].starts_with('*'),
        }
    }
}

impl Field {
    fn accepts(&self, item: &str) -> bool {
        let (range, step) = item
            .split_once('/')
            .map_or((item, None), |(range, step)| (range, Some(step)));
        let is_valid = match range.split_once('-') {
            Some((from, to)) => self
                .value(from)
                .zip(self.value(to))
                .is_some_and(|(from, to)| from <= to),
            None => range == "*" || (step.is_none() && self.value(range).is_some()),
        };
        is_valid
            && step
                .is_none_or(|step| number(step).is_some_and(|step| (1..=self.most).contains(&step)))
    }

    /// Of an item that it accepts.
    fn values(&self, item: &str) -> impl Iterator<Item = usize> {
        let (range, step) = item.split_once('/').unwrap_or((item, "1"));
        let (from, to) = range.split_once('-').unwrap_or((range, range));
        let from = self.value(from).unwrap_or(self.least);
        let to = self.value(to).unwrap_or(self.most);
        (from..=to).step_by(number(step).unwrap_or(1))
    }

    fn value(&self, word: &str) -> Option<usize> {
        let named = self
            .names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(word))
            .map(|at| at + self.least);
        named
            .or_else(|| number(word))
            .filter(|value| (self.least..=self.most).contains(value))
    }
}

/// One valid item of the weekdays, with Sunday as 0, since BusyBox's cron misreads 7.
fn without_seven(item: &str) -> String {
    let weekday = &FIELDS[4];
    let range = item.split('/').next().unwrap_or(item);
    let last = range.rsplit('-').next().unwrap_or(range);
    if weekday.value(last) != Some(7) {
        return item.to_owned();
    }
    let days: BTreeSet<usize> = weekday.values(item).map(|day| day % 7).collect();
    days.iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join(",")
}

fn number(word: &str) -> Option<usize> {
    word.parse().ok().filter(|_| !word.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sunday_is_written_as_zero() {
        for (written, days) in [
            ("7", "0"),
            ("1,07", "1,0"),
            ("fri-7", "0,5,6"),
            ("1-7/2", "0,1,3,5"),
            ("1-5", "1-5"),
            ("*/2", "*/2"),
        ] {
            let expression = Expression::parse(&format!("7 7 7 7 {written}")).unwrap();
            assert_eq!(expression.as_str(), format!("7 7 7 7 {days}"));
        }
    }
}
