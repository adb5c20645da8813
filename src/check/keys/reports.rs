//! One message for all files that have the same thing wrong with their keys.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::assessment::Assessment;
use super::sealed_file::SealedFile;
use crate::api::sops;
use crate::check::run::Run;
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::package::Invocation;
use crate::plan::key::Withdrawals;
use crate::secrets::Script;

/// A file is sealed to an earlier key of its cluster.
const OLD_KEY: Code = Code::warning("old-key");

const MAX_NAMES: usize = 5;

/// What is wrong with a file. Only the first that applies is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    Withdrawn,
    NoKey,
    ClusterCannotDecrypt,
    HubMayNotDecrypt,
    OldKey,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Repair {
    Rotate,
    KeyGroups,
    WriteAgain,
}

pub fn of(assessments: &[Assessment<'_>], invocation: &Invocation) -> Vec<Diagnostic> {
    let mut groups: BTreeMap<(Fault, Repair), Vec<&Assessment<'_>>> = BTreeMap::new();
    for each in assessments {
        if let Some(fault) = fault_of(each) {
            groups.entry((fault, repair_of(each))).or_default().push(each);
        }
    }
    let report = |((fault, repair), files): (_, Vec<_>)| report(fault, repair, &files, invocation);
    groups.into_iter().map(report).collect()
}

fn fault_of(assessment: &Assessment<'_>) -> Option<Fault> {
    if !assessment.withdrawn.is_empty() {
        Some(Fault::Withdrawn)
    } else if !assessment.keyless.is_empty() {
        Some(Fault::NoKey)
    } else if !assessment.locked_out.is_empty() {
        Some(Fault::ClusterCannotDecrypt)
    } else if !assessment.missing_hub_keys.is_empty() {
        Some(Fault::HubMayNotDecrypt)
    } else if !assessment.outdated.is_empty() {
        Some(Fault::OldKey)
    } else {
        None
    }
}

fn repair_of(assessment: &Assessment<'_>) -> Repair {
    if assessment.is_example {
        Repair::WriteAgain
    } else if assessment.file.has_key_groups() {
        Repair::KeyGroups
    } else {
        Repair::Rotate
    }
}

fn report(
    fault: Fault,
    repair: Repair,
    files: &[&Assessment<'_>],
    invocation: &Invocation,
) -> Diagnostic {
    let names = |of: for<'a> fn(&'a Assessment<'_>) -> Vec<&'a str>| {
        let all: IndexSet<&str> = files.iter().flat_map(|each| of(each)).collect();
        abbreviate(&Vec::from_iter(all), MAX_NAMES).join(", ")
    };
    let (code, state) = match fault {
        Fault::Withdrawn => {
            let keys = names(|each| each.withdrawn.iter().map(String::as_str).collect());
            (Code::WITHDRAWN_KEY, format!("is still sealed to the withdrawn key {keys}"))
        }
        Fault::NoKey => {
            let clusters = names(|each| each.keyless.iter().copied().collect());
            (Code::UNREADABLE_FILE, format!("is sealed, and {clusters} has no key to decrypt it"))
        }
        Fault::ClusterCannotDecrypt => {
            let clusters = names(|each| each.locked_out.iter().copied().collect());
            let state = format!("cannot be decrypted by {clusters}, which syncs it");
            (Code::UNREADABLE_FILE, state)
        }
        Fault::HubMayNotDecrypt => {
            let keys = names(|each| each.missing_hub_keys.iter().copied().collect());
            (Code::UNREADABLE_FILE, format!("is for the hub, but is not sealed to its key {keys}"))
        }
        Fault::OldKey => {
            let clusters = names(|each| each.outdated.iter().copied().collect());
            (OLD_KEY, format!("is sealed to an earlier key of {clusters}"))
        }
    };
    let mut cause = format!("this file {state}");
    let others: Vec<&str> = files[1..].iter().map(|each| each.file.path.as_str()).collect();
    if !others.is_empty() {
        cause += &format!(" (likewise {})", abbreviate(&others, MAX_NAMES).join(", "));
    }
    let remedy = match repair {
        _ if fault == Fault::NoKey => {
            "deliver it through `secrets`, or use `flux` with a `cluster.key`".to_owned()
        }
        Repair::WriteAgain => {
            "nobody has the example's key, so write it again with your own values, or remove it"
                .to_owned()
        }
        Repair::KeyGroups => {
            "change its key groups in your `.sops.yaml`, and run `sops updatekeys` and `sops rotate -i` on it"
                .to_owned()
        }
        Repair::Rotate => rotate_remedy(fault, files, invocation),
    };
    Diagnostic::new(code, cause, remedy).in_file(&files[0].file.path)
}

/// A run without a command line may be on a machine without this program, as under Porch.
fn rotate_remedy(fault: Fault, files: &[&Assessment<'_>], invocation: &Invocation) -> String {
    let rekey = format!("run `{}`", invocation.rekey_command());
    if invocation.folder.is_some() {
        return rekey;
    }
    let mut by_script: BTreeMap<Script, Vec<&str>> = BTreeMap::new();
    for each in files {
        if let Some(script) = script_for(each, fault) {
            by_script.entry(script).or_default().push(&each.file.path);
        }
    }
    let commands: Vec<String> =
        by_script.iter().flat_map(|(script, files)| script.for_files(files)).collect();
    format!("{rekey}, or in the package's folder, have bash run {}", commands.join(" and "))
}

fn script_for(assessment: &Assessment<'_>, fault: Fault) -> Option<Script> {
    let SealedFile { path, format, recipients, .. } = &assessment.file;
    let present: Vec<&str> = recipients.iter().map(String::as_str).collect();
    let wanted = match fault {
        // A failed run stores no new cluster key, so only the hub's keys can change yet.
        Fault::Withdrawn => &assessment.without_withdrawn,
        _ => assessment.wanted.as_ref()?,
    };
    let wanted: Vec<&str> = wanted.iter().map(String::as_str).collect();
    let script = Script::rotate(&present, &wanted)?;
    Some(if sops::format_by_name(path) == *format { script } else { script.with_format(format) })
}

/// The hub still applies the files of a cluster that no config names, and no run seals them again.
pub fn forgotten_clusters(run: &Run<'_>, withdrawals: &Withdrawals<'_>) -> Option<Diagnostic> {
    let package = run.package;
    let names_withdrawn_key = |name: &&str| {
        let is_withdrawn = |key: &&str| withdrawals.successors(key, &[]).is_some();
        package.generated_for(name).any(|(position, item)| {
            item.marks.is_sealed
                && run.changes.is_kept(position)
                && sops::recipients(&item.object()).iter().any(is_withdrawn)
        })
    };
    let names: Vec<&str> = run.forgotten.iter().copied().filter(names_withdrawn_key).collect();
    if names.is_empty() {
        return None;
    }
    let cause = format!(
        "the files of {} are still sealed to a withdrawn key, since no config names them",
        abbreviate(&names, MAX_NAMES).join(", ")
    );
    let remedy = format!(
        "name them in a config again, with `state: absent` if they are gone, and run `{}`",
        package.invocation.rekey_command()
    );
    Some(Diagnostic::new(Code::WITHDRAWN_KEY, cause, remedy))
}
