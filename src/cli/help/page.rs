//! Lays out one command's page of help.

use clap::builder::Styles;
use clap::{Arg, Command};
use textwrap::core::display_width;

use super::wording::Wording;

const COLUMNS: usize = 80;
/// A longer name has its text on the next line.
const WIDEST_NAME: usize = 22;

struct Section {
    title: String,
    rows: Vec<Row>,
}

struct Row {
    name: String,
    text: String,
}

struct Example<'a> {
    call: &'a str,
    remark: Option<String>,
}

/// `command` must have been built. `path` is its name and those above it, without the program's.
pub fn render(command: &mut Command, path: &[&str], wording: &mut Wording) -> String {
    let usage = command.render_usage().to_string();
    let styles = command.get_styles();
    let mut parts = vec![fill(&wording.about(path, command), "", "")];

    let title = wording.language.pick("Usage", "用法");
    let mut lines = vec![heading(title, styles, wording)];
    for line in usage.trim_start_matches("Usage:").lines() {
        lines.push(fill(line.trim(), "  ", "      "));
    }
    parts.push(lines.join("\n"));

    for sections in [
        commands(command, path, wording),
        arguments(command, path, wording),
    ] {
        let rows = sections.iter().flat_map(|section| &section.rows);
        let widths = rows.map(|row| display_width(&row.name));
        let width = widths
            .filter(|&width| width <= WIDEST_NAME)
            .max()
            .unwrap_or(0);
        for section in sections.iter().filter(|section| !section.rows.is_empty()) {
            let mut lines = vec![heading(&section.title, styles, wording)];
            lines.extend(section.rows.iter().map(|row| row.render(width, styles)));
            parts.push(lines.join("\n"));
        }
    }

    let end = command.get_after_help().map(ToString::to_string);
    for paragraph in end.iter().flat_map(|end| end.split("\n\n")) {
        parts.push(match paragraph.strip_prefix("Examples:\n") {
            Some(lines) => examples(lines, styles, wording),
            None => fill(&wording.remark(paragraph), "", ""),
        });
    }
    parts.join("\n\n")
}

/// clap's `help` command only repeats `--help`.
pub fn is_listed(command: &Command) -> bool {
    !command.is_hide_set() && command.get_name() != "help"
}

fn commands(command: &Command, path: &[&str], wording: &mut Wording) -> Vec<Section> {
    let mut rows = Vec::new();
    for below in command.get_subcommands().filter(|below| is_listed(below)) {
        let name = below.get_name();
        let about = wording.about(&[path, &[name]].concat(), below);
        rows.push(Row {
            name: name.to_owned(),
            text: about.lines().next().unwrap_or_default().to_owned(),
        });
    }
    let mut sections = Vec::new();
    if path.is_empty() {
        for group in &wording.groups {
            let members = rows.extract_if(.., |row| group.commands.contains_key(&row.name));
            sections.push(Section {
                title: group.title.get(wording.language).to_owned(),
                rows: members.collect(),
            });
        }
    }
    let title = wording.language.pick("Commands", "命令").to_owned();
    sections.push(Section { title, rows });
    sections
}

fn arguments(command: &Command, path: &[&str], wording: &mut Wording) -> Vec<Section> {
    let mut positional = Vec::new();
    let mut own = Vec::new();
    let mut global = Vec::new();
    for argument in command.get_arguments().filter(|it| !it.is_hide_set()) {
        let row = Row {
            name: match argument.get_short() {
                Some(short) => format!("-{short}, {argument}"),
                None => argument.to_string(),
            },
            text: describe(argument, path, wording),
        };
        if argument.is_positional() {
            positional.push(row);
        } else if argument.get_help_heading().is_some() && argument.is_global_set() {
            global.push(row);
        } else {
            own.push(row);
        }
    }
    let section = |en: &str, zh: &str, rows| Section {
        title: wording.language.pick(en, zh).to_owned(),
        rows,
    };
    vec![
        section("Arguments", "参数", positional),
        section("Options", "选项", own),
        section("Global options", "全局选项", global),
    ]
}

/// An argument's line, with its possible values and its default.
pub fn describe(argument: &Arg, path: &[&str], wording: &mut Wording) -> String {
    let language = wording.language;
    let mut text = wording.argument(path, argument);
    if !argument.get_action().takes_values() {
        return text;
    }
    let mut values = Vec::new();
    for value in argument
        .get_possible_values()
        .iter()
        .filter(|it| !it.is_hide_set())
    {
        let name = value.get_name();
        values.push(match wording.value(path, argument, value) {
            Some(line) => text!("{name} ({line})", "{name}（{line}）")
                .get(language)
                .to_owned(),
            None => name.to_owned(),
        });
    }
    if !values.is_empty() && !argument.is_hide_possible_values_set() {
        let label = language.pick("values: ", "可选值：");
        text += &format!(" [{label}{}]", language.list(values));
    }
    let defaults = argument.get_default_values();
    if !defaults.is_empty() && !argument.is_hide_default_value_set() {
        let label = language.pick("default: ", "默认：");
        let defaults = language.list(defaults.iter().map(|value| value.to_string_lossy()));
        text += &format!(" [{label}{defaults}]");
    }
    text.trim().to_owned()
}

/// Remarks stand beside their calls if all fit there, and otherwise above them.
fn examples(lines: &str, styles: &Styles, wording: &mut Wording) -> String {
    let mut examples = Vec::new();
    for line in lines.lines() {
        let (call, remark) = line.split_once(" # ").unzip();
        examples.push(Example {
            call: call.unwrap_or(line).trim(),
            remark: remark.map(|remark| wording.remark(remark)),
        });
    }
    let remarked = examples.iter().filter(|example| example.remark.is_some());
    let width = remarked
        .map(|example| display_width(example.call))
        .max()
        .unwrap_or(0);
    let mut beside = Vec::new();
    let mut above = Vec::new();
    for Example { call, remark } in examples {
        if let Some(remark) = remark {
            beside.push(format!("  {}  # {remark}", pad(call, width)));
            above.push(fill(&remark, "  # ", "  # "));
        } else {
            beside.push(format!("  {call}"));
        }
        above.push(continued(call));
    }
    let fits = beside.iter().all(|line| display_width(line) <= COLUMNS);
    let title = heading(wording.language.pick("Examples", "示例"), styles, wording);
    format!("{title}\n{}", if fits { beside } else { above }.join("\n"))
}

/// A long call is broken before a flag, so that a shell still takes it.
fn continued(call: &str) -> String {
    let line = format!("  {call}");
    if display_width(&line) <= COLUMNS {
        return line;
    }
    line.replace(" --", " \\\n      --")
}

impl Row {
    fn render(&self, width: usize, styles: &Styles) -> String {
        let style = styles.get_literal();
        let name = format!("  {style}{}{style:#}", self.name);
        let indent = " ".repeat(width + 4);
        let text = fill(&self.text, &indent, &indent);
        if self.text.is_empty() {
            name
        } else if display_width(&self.name) > width {
            format!("{name}\n{text}")
        } else {
            pad(&name, indent.len()) + text.trim_start()
        }
    }
}

fn heading(title: &str, styles: &Styles, wording: &Wording) -> String {
    let style = styles.get_header();
    format!(
        "{style}{title}{}{style:#}",
        wording.language.pick(":", "：")
    )
}

fn pad(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(display_width(text)))
}

fn fill(text: &str, first: &str, rest: &str) -> String {
    let room = COLUMNS - rest.len();
    let wrapped = crate::cli::wrap::hang(text, 0, Some(room));
    first.to_owned() + &wrapped.replace('\n', &format!("\n{rest}"))
}
