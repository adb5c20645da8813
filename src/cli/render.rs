//! `render DIR`: the function's pipeline on a plain folder.

use std::path::Path;

use anyhow::Result;
use indexmap::IndexMap;

use super::console::{Console, Exit};
use super::folder::{Edit, Workspace};
use super::packages::{self, RenderedPackage};
use crate::diagnostic::{Severity, abbreviate, has_error};
use crate::krm::path;
use crate::package::Invocation;

const MAX_FILES_NAMED: usize = 20;
const MAX_SUMMARIES: usize = 5;

pub fn run(
    dir: &Path,
    is_check: bool,
    is_verbose: bool,
    console: &mut Console<'_>,
) -> Result<Exit> {
    let (progress, mut diagnostics) = (console.progress(), Vec::new());
    let workspace = Workspace::open(dir)?;
    let packages = packages::render_all(
        &workspace,
        &Invocation::render_in(dir),
        &console.users_keyring(),
        &progress,
        console.discard(),
        &mut diagnostics,
    )?;

    let total = packages.iter().map(|package| package.edits.len()).sum();
    if !has_error(&diagnostics) && !is_check {
        for RenderedPackage { writer, edits, .. } in &packages {
            writer.write(edits, &|| progress.advance("Writing files", total))?;
        }
    }
    drop(progress);

    let code = console.report(&diagnostics);
    if has_error(&diagnostics) {
        return Ok(code);
    }
    let edits = packages.iter().flat_map(|package| {
        package.edits.iter().map(|edit| (path::join(&package.path, &edit.path), edit))
    });
    let edits: Vec<(String, &Edit)> = edits.collect();
    let count = if total == 1 { "1 file".to_owned() } else { format!("{total} files") };
    if is_check && total > 0 {
        console.print(edits.iter().map(|(file, edit)| edit.difference(file)))?;
        console.eprint([format!(
            "error: a render would change {count}; run it without --check and commit"
        )]);
        return Ok(Exit::Failure);
    }
    if is_check && diagnostics.iter().any(|each| each.severity() == Severity::Warning) {
        console.eprint(["error: a check fails on warnings; fix those above"]);
        return Ok(Exit::Failure);
    }
    let mut lines = match is_verbose || total <= MAX_FILES_NAMED {
        true => edits.iter().map(|(file, edit)| format!("{}d {file}", edit.verb())).collect(),
        false => by_folder(&edits),
    };
    lines.push(if total == 0 {
        "No file changed.".to_owned()
    } else {
        format!("Changed {count}.")
    });
    let summaries = packages
        .iter()
        .filter(|package| is_verbose || packages.len() == 1 || !package.edits.is_empty());
    let summaries: Vec<_> =
        summaries.filter_map(|package| package.summary.as_one_note(is_verbose)).collect();
    if !is_check {
        lines.extend(abbreviate(&summaries, if is_verbose { usize::MAX } else { MAX_SUMMARIES }));
    }
    let notes = diagnostics.iter().filter(|note| note.is_note() && !is_check);
    lines.extend(notes.map(ToString::to_string));
    if is_check {
        lines.extend(
            packages.iter().flat_map(|package| &package.unused_allowances).map(ToString::to_string),
        );
    }
    console.print(lines.into_iter().map(|line| line + "\n"))?;
    console.discard().leak(packages);
    Ok(code)
}

/// One line for each verb and top-level folder.
fn by_folder(edits: &[(String, &Edit)]) -> Vec<String> {
    let mut groups: IndexMap<(&str, &str), Vec<&str>> = IndexMap::new();
    for (file, edit) in edits {
        let top = file.split_once('/').map_or(".", |(folder, _)| folder);
        groups.entry((edit.verb(), top)).or_default().push(file);
    }
    let describe = |((verb, folder), files): (&(&str, &str), &Vec<&str>)| match files[..] {
        [file] => format!("{verb}d {file}"),
        _ => format!("{verb}d {} files in {folder}", files.len()),
    };
    abbreviate(&groups.iter().map(describe).collect::<Vec<_>>(), MAX_FILES_NAMED)
}
