//! Under `validators`, kpt discards the output. So the function fails where `render --check` would.

use std::collections::BTreeSet;

use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::krm::{Change, Envelope, Identity, ObjectExt, annotation, path};
use crate::package::{Changes, Function, Package};
use crate::yaml::Node;

const MAX_FILES_NAMED: usize = 5;

/// The config as the mutators have left it, if this run is a validator's. Only the Kptfile says so.
pub fn config(envelope: &Envelope, package: &Package<'_>) -> Option<Node> {
    if !envelope.is_pipeline {
        return None;
    }
    let given = &envelope.function_config;
    let config_of = |function: Function<'_>| match function.config_path() {
        Some(file) => {
            let (_, item) = package.in_file(&path::join("", file)).next()?;
            (item.identity == Identity::of(given)).then(|| item.object())
        }
        None => function.inline_config().filter(|config| has_same_data(config, given)),
    };
    let kptfile = package.kptfile_object();
    let config = Function::validators(&kptfile).find_map(config_of)?;
    // kpt takes a mutator's config from among the items, and reads a validator's from its file.
    let is_read_from_file = config.annotation(annotation::PACKAGE_PATH).is_some()
        && given.annotation(annotation::PACKAGE_PATH).is_none();
    (is_read_from_file || Function::mutators(&kptfile).find_map(config_of).is_none())
        .then_some(config)
}

/// kpt sorts the keys, and makes every value a string.
fn has_same_data(config: &Node, other: &Node) -> bool {
    let [own, others] = [config, other].map(|each| each["data"].entries());
    own.len() == others.len()
        && own.iter().all(|(key, value)| other["data"][key].text() == value.text())
}

/// `results` are those of the render, which has no error.
pub fn check(package: &Package<'_>, changes: &Changes, results: &[Diagnostic]) -> Vec<Diagnostic> {
    let outcomes = package.items.iter().zip(&changes.existing);
    let changed = outcomes.filter(|(_, change)| !matches!(change, Change::Keep));
    let mut files: BTreeSet<&str> = changed.map(|(item, _)| item.path.as_str()).collect();
    files.extend(changes.added.iter().map(|item| item.path.as_str()));

    let mut errors = Vec::new();
    if !files.is_empty() {
        let files = abbreviate(&Vec::from_iter(files), MAX_FILES_NAMED).join(", ");
        let remedy = "run `bootstrap-cluster render DIR`, or this function as a mutator";
        errors.push(Diagnostic::new(
            Code::NOT_RENDERED,
            format!("a render would change {files}"),
            remedy,
        ));
    }
    if !results.iter().all(Diagnostic::is_note) {
        errors.push(Diagnostic::new(
            Code::NOT_RENDERED,
            "a validator fails on warnings",
            "fix them",
        ));
    }
    errors
}
