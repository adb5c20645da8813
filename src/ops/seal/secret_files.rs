//! Reads the Secrets that `seal` is given. Their files are never changed.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;

use crate::api::names::short_hash;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt};
use crate::secrets::SecretFile;
use crate::workspace::{invalid_yaml, text};
use crate::yaml;

pub fn read(paths: &[PathBuf], diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<SecretFile>> {
    let mut secrets = Vec::new();
    let mut names = HashSet::new();
    for path in paths {
        let file = path.display().to_string();
        let stamp = stamp(path);
        let text = text::read_file(path)?;
        let mut report = |found: Diagnostic| diagnostics.push(found.in_file(&file));
        let documents =
            yaml::documents(&text).map_err(|error| report(invalid_yaml(error, "fix the file")));
        let Ok(documents) = documents else { continue };
        let objects = documents.into_iter().flat_map(|(text, object)| match object.kind() {
            "List" => object["items"].items().iter().map(|item| (text, item.clone())).collect(),
            _ => vec![(text, object)],
        });
        let objects: Vec<_> = objects.collect();
        let is_secret = |identity: Identity| identity.is("", "Secret") && !identity.name.is_empty();
        if objects.is_empty() || !objects.iter().all(|(_, object)| is_secret(Identity::of(object)))
        {
            report(Diagnostic::new(
                Code::INVALID_SECRET,
                "this file must have only Secrets, each with its kind and name in clear",
                "write one with `kubectl create secret generic NAME --from-file=KEY=FILE --dry-run=client -o yaml`",
            ));
            continue;
        }
        for (text, object) in objects {
            let secret = SecretFile {
                file: file.clone(),
                text: text.to_owned(),
                object,
                stamp: stamp.clone(),
            };
            if !names.insert(secret.name().to_owned()) {
                report(Diagnostic::new(
                    Code::DUPLICATE_NAME,
                    format!("the Secret {} is given twice", secret.name()),
                    "keep one",
                ));
            }
            secrets.push(secret);
        }
    }
    Ok(secrets)
}

/// A pipe has no modification time, so its Secret is always sealed again.
fn stamp(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some(stamp_of(metadata.modified().ok()?, metadata.created().ok(), metadata.len()))
}

/// Configs store it, so a change to the hashed text would seal their Secrets again.
fn stamp_of(modified: SystemTime, created: Option<SystemTime>, size: u64) -> String {
    let created = match created {
        Some(created) => format!("Some({})", time_text(created)),
        None => "None".to_owned(),
    };
    short_hash(&format!("({}, {created}, {size})", time_text(modified)))
}

fn time_text(time: SystemTime) -> String {
    const SECOND: i128 = 1_000_000_000;
    let since_epoch = match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().cast_signed(),
        Err(before) => -before.duration().as_nanos().cast_signed(),
    };
    let seconds = since_epoch.div_euclid(SECOND);
    let nanoseconds = since_epoch.rem_euclid(SECOND);
    format!("SystemTime {{ tv_sec: {seconds}, tv_nsec: {nanoseconds} }}")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// The file that `edge-01-ca` of tests/upgrade/format-2/generator.txtar was sealed from.
    #[test]
    fn the_stamp_is_the_one_that_configs_store() {
        let modified = UNIX_EPOCH + Duration::new(1_798_705_849, 13_428_867);
        let created = UNIX_EPOCH + Duration::new(1_798_705_847, 877_428_879);
        assert_eq!(stamp_of(modified, Some(created), 842), "b115ed15");
    }
}
