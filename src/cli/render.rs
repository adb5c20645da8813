//! `render DIR`: the function's pipeline on a plain folder.

use std::fs::File;
use std::path::Path;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::folder::{self, Edit, Folder};
use super::process;
use super::progress::Progress;
use crate::config::Document;
use crate::krm::{Finding, Severity, has_error, path, shortened};
use crate::pipeline::{self, Environment};
use crate::seal::Keyring;

const MOST_FILES_NAMED: usize = 40;

pub fn run(dir: &Path, is_check: bool) -> Result<ExitCode> {
    let handle = File::open(dir).with_context(|| format!("cannot open {}", dir.display()))?;
    anyhow::ensure!(dir.is_dir(), "{} is a file; name the folder that holds it", dir.display());
    // Two runs at once could each make a key. Where locks do not work, there is nothing better.
    _ = handle.lock();

    let progress = Progress::start();
    let folder = Folder::read(dir)?;
    let (edits, mut findings) = plan_edits(&folder, &progress);
    findings.extend(folder::check_targets(&folder, &edits));
    if !has_error(&findings) && !is_check {
        folder::write(&folder, &edits, &progress)?;
    }
    drop(progress);

    let code = process::report(&findings);
    if has_error(&findings) {
        return Ok(code);
    }
    if is_check && !edits.is_empty() {
        process::print(edits.iter().map(Edit::difference))?;
        process::complain([format!(
            "error: a render would change {}; run it without --check and commit",
            count(&edits)
        )]);
        return Ok(ExitCode::FAILURE);
    }
    let files: Vec<String> =
        edits.iter().map(|edit| format!("{}d {}", edit.verb(), edit.path)).collect();
    let mut lines = shortened(&files, MOST_FILES_NAMED);
    lines.push(if edits.is_empty() {
        "No file changed.".to_owned()
    } else {
        format!("Changed {}.", count(&edits))
    });
    let notes = findings.iter().filter(|finding| finding.severity == Severity::Info && !is_check);
    lines.extend(notes.map(ToString::to_string));
    process::print(lines.into_iter().map(|line| line + "\n"))?;
    Ok(code)
}

fn count(edits: &[Edit<'_>]) -> String {
    if edits.len() == 1 { "1 file".to_owned() } else { format!("{} files", edits.len()) }
}

fn plan_edits<'f>(folder: &'f Folder, progress: &Progress) -> (Vec<Edit<'f>>, Vec<Finding>) {
    let keyring = Keyring::new(process::age_keys);
    let count_cluster = |total: usize| progress.advance("Rendering clusters", total);
    let environment =
        Environment { keyring: &keyring, now: SystemTime::now(), progress: &count_cluster };
    let (mut edits, mut findings) = (Vec::new(), Vec::new());
    let packages = folder.configs();
    if packages.is_empty() {
        // A config that cannot be parsed is the likeliest cause, and reading the items reports it.
        folder.package("", progress, &mut findings);
    }
    if packages.is_empty() && !has_error(&findings) {
        let remedy = "add one as the README shows, then run `bootstrap-cluster render DIR` again";
        findings.push(Finding::error(
            "",
            "the folder has no config of `kind: ClusterBootstrap`",
            remedy,
        ));
    }
    for (root, configs) in packages {
        let mut found = Vec::new();
        let package = folder.package(root, progress, &mut found);
        // A file that was passed over may be why the run fails, so it is named even then.
        let passed_over: Vec<Finding> =
            found.extract_if(.., |finding| finding.severity == Severity::Warning).collect();
        let documents = configs
            .iter()
            .filter_map(|(file, config)| Document::open(config, file, &mut found))
            .collect();
        let changes = pipeline::run(&package, documents, &environment, &mut found);
        edits.extend(folder::edits(folder, root, &package, &changes));
        for mut finding in found.into_iter().chain(passed_over) {
            if !finding.file.is_empty() {
                finding.file = path::join(root, &finding.file);
            }
            findings.push(finding);
        }
    }
    (edits, findings)
}
