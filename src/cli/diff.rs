//! The flags of `diff`, and its report as text, Markdown or JSON.

use std::path::PathBuf;

use anstyle::AnsiColor;
use anyhow::{Result, bail};

use super::colour::Palette;
use super::console::{Console, Exit};
use crate::diagnostic::abbreviate;
use crate::ops::diff::{self, Comparison, Group, Options, Risk, Version};

const NOTHING: &str = "No cluster changes.\n";
const HEADINGS: [(Risk, &str); 3] =
    [(Risk::Deletes, "Deletes"), (Risk::Notable, "Take note"), (Risk::Routine, "Other changes")];
/// For each heading but the first, which is never cut.
const MAX_LINES: usize = 100;

const EXAMPLES: &str = "\
Examples:
  bootstrap-cluster diff fleet --base origin/main";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The old and the new folder, or with --base only the new one [default with --base: .]
    #[arg(value_name = "DIR", num_args = 0..=2, required_unless_present = "base")]
    folders: Vec<PathBuf>,
    /// Compare the folder with itself where the current branch left this Git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The format
    #[arg(long, value_enum, default_value_t)]
    output: Format,
    /// Print Markdown, for a pull request
    #[arg(long, conflicts_with = "output")]
    markdown: bool,
    /// Exit with 1 if the change deletes workloads
    #[arg(long)]
    fail_on_delete: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(arguments: Arguments, console: &mut Console<'_>) -> Result<Exit> {
    let (old, new) = match (arguments.base, &arguments.folders[..]) {
        (None, [old, new]) => (Version::Folder(old.clone()), new.clone()),
        (Some(revision), []) => (Version::Revision(revision), ".".into()),
        (Some(revision), [new]) => (Version::Revision(revision), new.clone()),
        _ => {
            console
                .eprint(["error: name the old and the new folder, or one folder and --base REV"]);
            return Ok(Exit::Usage);
        }
    };
    let report = diff::run(&Options { old, new }, &console.context())?;
    let mut code = Exit::Success;
    for (side, errors) in [("old", &report.old_errors), ("new", &report.new_errors)] {
        if !errors.is_empty() {
            code = console.report(errors);
            console.eprint([format!("These mistakes are in the {side} version.")]);
        }
    }
    let Some(Comparison { changes, groups }) = report.comparison? else { return Ok(code) };
    console.print(&match arguments.output {
        Format::Json => format!("{:#}\n", serde_json::json!({"changes": changes})),
        Format::Text if arguments.markdown => markdown(&groups),
        Format::Text => text(&groups, console.palette()),
    })?;
    if arguments.fail_on_delete && groups.iter().any(|group| group.risk == Risk::Deletes) {
        bail!("this change deletes workloads");
    }
    Ok(code)
}

fn lines(groups: &[Group], risk: Risk, format: impl Fn(&Group) -> String) -> Vec<String> {
    let lines: Vec<String> = groups.iter().filter(|group| group.risk == risk).map(format).collect();
    abbreviate(&lines, if risk == Risk::Deletes { usize::MAX } else { MAX_LINES })
}

fn text(groups: &[Group], palette: Palette) -> String {
    let format = |Group { risk, who, what }: &Group| {
        let line = format!("{who}: {what}").replace(char::is_control, "?");
        match risk {
            Risk::Deletes => palette.paint(AnsiColor::Red, &line),
            Risk::Notable => palette.paint(AnsiColor::Yellow, &line),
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

fn markdown(groups: &[Group]) -> String {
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
