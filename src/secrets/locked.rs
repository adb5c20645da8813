//! The error for files that have to be sealed again, and that no key at hand decrypts.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use super::script::Script;
use super::sops;
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::package::Package;
use crate::yaml::Node;

const MAX_FILES_NAMED: usize = 5;

pub(super) struct Locked<'l> {
    /// Why it has to be decrypted.
    pub cause: String,
    /// Why that is impossible.
    pub reason: String,
    pub sealed: &'l Node,
    /// `None` for a Secret in the config.
    pub file: Option<&'l str>,
    /// How sops can do the work.
    pub script: Script,
}

/// The script for each file that only lacks a private key.
#[derive(Default)]
pub(super) struct LockedFiles(Mutex<BTreeMap<String, Script>>);

impl LockedFiles {
    pub fn report(&self, locked: Locked<'_>, package: &Package<'_>) -> Diagnostic {
        let Locked { cause, reason, sealed, file, script } = locked;
        let error = |remedy: String| {
            Diagnostic::new(Code::NEEDS_PRIVATE_KEY, format!("{cause}, but {reason}"), remedy)
        };
        let Some(file) = file else {
            return error(format!("{}, or `bootstrap-cluster seal CONFIG`", with_key(package)));
        };
        let commands = script.for_files(&[file]);
        if !sops::is_age_only(sealed) {
            return error(by_hand(&commands));
        }
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(file.to_owned(), script);
        error(format!("{}, or {}", with_key(package), by_hand(&commands))).about(file)
    }

    /// One missing key is one mistake, so its errors become one, with the commands for all files.
    pub fn join(&self, package: &Package<'_>, diagnostics: &mut Vec<Diagnostic>) {
        let is_locked = |found: &mut Diagnostic| {
            found.code == Some(Code::NEEDS_PRIVATE_KEY) && found.subject.is_some()
        };
        let errors: Vec<Diagnostic> = diagnostics.extract_if(.., is_locked).collect();
        let Some(mut joined) = errors.first().cloned() else { return };
        let first_file = joined.subject.take().unwrap_or_default();
        let files: BTreeSet<&str> =
            errors.iter().filter_map(|error| error.subject.as_deref()).collect();

        let scripts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut by_script: BTreeMap<&Script, Vec<&str>> = BTreeMap::new();
        for (file, script) in scripts.iter().filter(|(file, _)| files.contains(file.as_str())) {
            by_script.entry(script).or_default().push(file);
        }
        let commands: Vec<String> =
            by_script.iter().flat_map(|(script, files)| script.for_files(files)).collect();
        joined.remedy = format!("{}, or {}", with_key(package), by_hand(&commands));

        let others: Vec<&str> = files.into_iter().filter(|file| *file != first_file).collect();
        if !others.is_empty() {
            joined.cause +=
                &format!(" (likewise {})", abbreviate(&others, MAX_FILES_NAMED).join(", "));
        }
        diagnostics.push(joined);
    }
}

fn with_key(package: &Package<'_>) -> String {
    let command = package.invocation.rekey_command();
    format!("set SOPS_AGE_KEY_FILE to a key that decrypts it now and run `{command}`")
}

fn by_hand(commands: &[String]) -> String {
    format!("in the package's folder, have bash run {}", commands.join(" and "))
}
