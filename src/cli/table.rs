//! Columns that line up, Chinese included.

use unicode_width::UnicodeWidthStr;

use super::wrap;
use crate::text::escape;

const GAP: usize = 2;
/// No column is made narrower than this.
const NARROWEST: usize = 8;
/// Of a cell that has no room in its column, and goes below its row.
const INDENT: usize = 4;

/// The first row is the heading. Each row is one line.
pub fn render(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    fit(rows, None)
}

/// As [`render`], but a row takes more lines where it is wider than `columns`. Nothing is cut.
pub fn fit(rows: impl IntoIterator<Item = Vec<String>>, columns: Option<usize>) -> String {
    let rows: Vec<Vec<String>> = rows
        .into_iter()
        .map(|row| row.iter().map(|cell| escape::line(cell)).collect())
        .collect();
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.width())
            .max()
            .unwrap_or(0)
    };
    let mut widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    if let Some(columns) = columns {
        narrow(&mut widths, columns);
    }
    rows.iter()
        .map(|row| lay_out(row, &widths, columns))
        .collect()
}

pub fn heading(titles: &str) -> Vec<String> {
    titles.split('|').map(str::to_owned).collect()
}

/// Takes from the widest columns, until the last, which wraps, has a fair share.
fn narrow(widths: &mut [usize], columns: usize) {
    let Some((last, others)) = widths.split_last_mut() else {
        return;
    };
    let room = columns.saturating_sub((*last).min(columns / 3) + GAP * others.len());
    while others.iter().sum::<usize>() > room {
        match others.iter_mut().max() {
            Some(widest) if *widest > NARROWEST => *widest -= 1,
            _ => return,
        }
    }
}

fn lay_out(row: &[String], widths: &[usize], columns: Option<usize>) -> String {
    let mut text = String::new();
    let mut start = 0;
    for (cell, width) in row.iter().zip(widths) {
        if !cell.is_empty() {
            place(&mut text, cell, start, columns);
        }
        start += width + GAP;
    }
    text + "\n"
}

/// Adds a cell to its row's text, on a new line if the one before is in its way.
fn place(text: &mut String, cell: &str, mut start: usize, columns: Option<usize>) {
    let wrap_from = |start: usize| {
        let room = columns.map(|columns| columns.saturating_sub(start));
        wrap::hang(cell, 0, room)
    };
    let mut wrapped = wrap_from(start);
    let overflows = |line: &str| columns.is_some_and(|columns| start + line.width() > columns);
    if start > INDENT && wrapped.lines().any(overflows) {
        start = INDENT;
        wrapped = wrap_from(start);
    }
    for line in wrapped.lines() {
        let mut used = text.rsplit('\n').next().unwrap_or_default().width();
        if used > 0 && used + GAP > start {
            text.push('\n');
            used = 0;
        }
        text.push_str(&" ".repeat(start - used));
        text.push_str(line);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_that_is_too_wide_loses_nothing() {
        let rows = [
            "NAME|STATE|DETAIL",
            "天气|yes|one two three four",
            "a-name-that-is-very-long|off|short",
            "tides|yes|~/skills/tides/SKILL.md",
        ];
        let expected = "\
NAME            STATE  DETAIL
天气            yes    one two
                       three four
a-name-that-is-very-long
                off    short
tides           yes
    ~/skills/tides/SKILL.md
";
        assert_eq!(fit(rows.map(heading), Some(34)), expected);
        assert_eq!(render(rows.map(heading)).lines().count(), rows.len());
    }
}
