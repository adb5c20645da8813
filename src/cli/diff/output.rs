//! The changes as text or as Markdown.

use super::change::Risk;
use super::groups::Group;
use crate::cli::colour::{Colour, Palette};
use crate::diagnostic::abbreviate;

const NOTHING: &str = "No cluster changes.\n";
const HEADINGS: [(Risk, &str); 3] =
    [(Risk::Deletes, "Deletes"), (Risk::Notable, "Take note"), (Risk::Routine, "Other changes")];
/// For each heading but the first, which is never cut.
const MAX_LINES: usize = 100;

fn lines(groups: &[Group], risk: Risk, format: impl Fn(&Group) -> String) -> Vec<String> {
    let lines: Vec<String> = groups.iter().filter(|group| group.risk == risk).map(format).collect();
    abbreviate(&lines, if risk == Risk::Deletes { usize::MAX } else { MAX_LINES })
}

pub fn text(groups: &[Group], palette: Palette) -> String {
    let format = |Group { risk, who, what }: &Group| {
        let line = format!("{who}: {what}").replace(char::is_control, "?");
        match risk {
            Risk::Deletes => palette.paint(Colour::Red, &line),
            Risk::Notable => palette.paint(Colour::Yellow, &line),
            Risk::Routine => line,
        }
    };
    let all: String = HEADINGS
        .iter()
        .flat_map(|(risk, _)| lines(groups, *risk, format))
        .map(|line| line + "\n")
        .collect();
    if all.is_empty() { NOTHING.to_owned() } else { all }
}

pub fn markdown(groups: &[Group]) -> String {
    let section = |(risk, heading): &(Risk, &str)| {
        let lines = lines(groups, *risk, |group| {
            format!("**{}**: {}", escape(&group.who), escape(&group.what))
        });
        (!lines.is_empty()).then(|| format!("### {heading}\n\n- {}\n", lines.join("\n- ")))
    };
    let sections: Vec<String> = HEADINGS.iter().filter_map(section).collect();
    if sections.is_empty() { NOTHING.to_owned() } else { sections.join("\n") }
}

/// Names and values are the user's, and must not become markup or a mention.
fn escape(text: &str) -> String {
    let escape = |c: char| match c {
        '@' => "@&#8203;".to_owned(),
        _ if c.is_control() => "?".to_owned(),
        _ if r"\`*_[]<>&#|~!$".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
