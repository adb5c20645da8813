//! The rules that no secret is in clear, in any file of the package or of a synced folder that Git
//! could commit. A file gets one error, and one line of `allow` overrules it.

mod clear_secret;
mod generator_input;
pub(super) mod helm_release;
mod leak;
mod private_key;
pub(super) mod seal_command;
mod secret_value;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;

use self::leak::{Leak, Remedy};
use super::run::Run;
use super::synced::Synced;
use crate::api::kustomization_file::KustomizationFile;
use crate::api::secret_values::check_ciphertext;
use crate::diagnostic::Diagnostic;
use crate::krm::{Change, ObjectExt, path};
use crate::package::{Item, Package};
use crate::yaml::Node;

pub(super) use self::clear_secret::has_clear_value;

/// Checks the package as the run would leave it, and what its clusters sync from outside it.
pub fn scan(run: &Run<'_>, synced: &Synced<'_>) -> Vec<Diagnostic> {
    let package = run.package;
    // A package inside this one is checked by its own run, with its own `allow`.
    let is_ours =
        |file: &str| !package.is_in_nested_package(file) || synced.reader_of(file).is_some();

    let mut items = kept_items(run, synced);
    items.retain(|item| is_ours(&item.path));
    let mut files: BTreeSet<String> =
        package.unread_files.iter().filter(|file| is_ours(file)).cloned().collect();
    files.extend(synced.outside_files(package));

    let hub_keys = run.clusters.first().map_or(&[][..], |view| &view.cluster.hub.recipients);
    let leaks = find(package, items, files.iter().map(String::as_str).collect());
    leaks.map(|leak| leak.report(|file| synced.reader_of(file), hub_keys, package)).collect()
}

/// Checks the files of a package that has no items.
pub fn scan_files(package: &Package<'_>) -> Vec<Diagnostic> {
    let leaks = find(package, Vec::new(), package.unread_below("").collect());
    let report = |mut leak: Leak| {
        if matches!(leak.remedy, Remedy::SealManifest) {
            leak.remedy = Remedy::Other("move it out of the checkout, or list it in .gitignore");
        }
        leak.report(|_| None, &[], package)
    };
    leaks.map(report).collect()
}

/// The items that stay as they are, and that neither this run nor another one answers for.
fn kept_items<'r>(run: &Run<'r>, synced: &Synced<'_>) -> Vec<&'r Item<'r>> {
    let clusters: HashSet<&str> = run.clusters.iter().map(|view| &*view.cluster.name).collect();

    let mut items = Vec::new();
    for (item, change) in run.package.items.iter().zip(&run.changes.existing) {
        let owner = item.marks.owner.as_ref();
        if !matches!(change, Change::Keep)
            || owner.is_some_and(|owner| clusters.contains(owner.cluster.as_str()))
        {
            continue;
        }
        let is_named = |object: &Node| run.fleet.secret_sources.contains(object.name());
        if run.has_failed && item.is_list() && item.objects().iter().any(is_named) {
            continue;
        }
        if item.is_secret() && owner.is_none() {
            let name = item.identity.name.as_str();
            let may_be_source =
                run.fleet.secret_sources.contains(name) || synced.reader_of(&item.path).is_none();
            // The error that kept a secret source from being read is the one to fix.
            let is_unread = || !item.marks.is_sealed || check_ciphertext(&item.object()).is_err();
            if may_be_source && run.has_failed && is_unread() {
                continue;
            }
            if !item.marks.is_sealed && run.fleet.others.sealed_sources.contains(name) {
                continue;
            }
        }
        items.push(item);
    }
    items
}

/// The first leak in each of the items' files, in each of `files`, and in what their
/// kustomizations read.
fn find(
    package: &Package<'_>,
    items: Vec<&Item<'_>>,
    mut files: Vec<&str>,
) -> impl Iterator<Item = Leak> {
    files.retain(|file| !package.disk.is_git_ignored(file));
    let of_items: Vec<_> = items
        .into_par_iter()
        .map(|item| {
            let mut leaks = Vec::new();
            if is_worth_parsing(&item.path, item.text) && (item.is_secret() || !item.is_generated())
            {
                leaks = in_object(&item.object(), &item.location(), package);
            }
            leaks.extend(private_key::find(item.text).map(|key| key.in_item(&item.location())));
            leaks
        })
        .collect();
    let of_files: Vec<_> = files
        .into_par_iter()
        .map(|file| {
            let Some(text) = package.disk.skim(file) else { return Vec::new() };
            let mut leaks = Vec::new();
            if is_worth_parsing(file, &text) {
                for object in clear_secret::documents(file, &text) {
                    leaks.extend(in_object(&object, file, package));
                }
            }
            leaks.extend(private_key::find(&text).map(|key| key.in_file(file, &text)));
            leaks
        })
        .collect();

    let mut leaks: Vec<Leak> = of_items.into_iter().chain(of_files).flatten().collect();
    // What a kustomization says of a file gives the better remedy.
    leaks.sort_by_key(|leak| !leak.is_generator_input());
    let mut by_place = BTreeMap::new();
    for leak in leaks.into_iter().filter(|leak| !package.disk.is_git_ignored(&leak.place)) {
        by_place.entry(leak.place.clone()).or_insert(leak);
    }
    by_place.into_values()
}

fn is_worth_parsing(file: &str, text: &str) -> bool {
    clear_secret::may_be_in(text) || helm_release::may_be_in(text) || path::is_kustomization(file)
}

fn in_object(object: &Node, place: &str, package: &Package<'_>) -> Vec<Leak> {
    let mut leaks = Vec::from_iter(clear_secret::find(object, place, package));
    leaks.extend(helm_release::find(object, place));
    if path::is_kustomization(place) {
        leaks.extend(generator_input::find(&KustomizationFile::of(object), place, package));
    }
    leaks
}
