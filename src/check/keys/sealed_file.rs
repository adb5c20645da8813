//! Finds the user's files that sops has encrypted, in any of its formats.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::api::sops::{self, KeyGroup, KeyGroups};
use crate::check::run::Run;
use crate::check::synced::Synced;
use crate::krm::{ObjectExt, path};
use crate::layout::annotation;
use crate::yaml;

pub struct SealedFile {
    pub path: String,
    /// The name that sops has for its format.
    pub format: &'static str,
    /// Its age recipients.
    pub recipients: Vec<String>,
    pub keys: KeyGroups,
    /// The name of the Secret in it, if that could be a secret source.
    pub secret: Option<String>,
    /// Whether a render of another package has generated or sealed it.
    pub is_ours: bool,
}

/// Those that stay as they are, in the package and in the folders that its clusters sync.
pub fn all(run: &Run<'_>, synced: &Synced<'_>) -> Vec<SealedFile> {
    let package = run.package;
    // A package inside this one is checked by its own run, which knows its keys.
    let is_in_scope = |file: &str| {
        (!package.is_in_nested_package(file) || synced.reader_of(file).is_some())
            && !package.disk.is_git_ignored(file)
    };
    let mut found = BTreeMap::new();
    for (position, item) in package.items.iter().enumerate() {
        let is_users = item.marks.is_sealed && !item.is_generated();
        if is_users && run.changes.is_kept(position) && is_in_scope(&item.path) {
            let format = if item.path.ends_with(".json") { "json" } else { "yaml" };
            let mut file = SealedFile::new(&item.location(), format, KeyGroups::of(&item.object()));
            if item.is_secret() && run.fleet.is_input(item) {
                file.secret = Some(item.identity.name.to_string());
            }
            found.insert(file.path.clone(), file);
        }
    }

    let mut others: BTreeSet<String> = package.unread_files.clone();
    others.extend(synced.outside_files(package));
    others.retain(|file| is_in_scope(file) && !path::is_documentation(file));
    let read = |file: String| SealedFile::of_text(&file, &package.disk.skim(&file)?);
    for file in others.into_par_iter().filter_map(read).collect::<Vec<_>>() {
        found.insert(file.path.clone(), file);
    }
    found.into_values().collect()
}

impl SealedFile {
    fn new(file: &str, format: &'static str, keys: KeyGroups) -> SealedFile {
        let recipients = keys.groups.iter().flat_map(|group| &group.recipients).cloned().collect();
        SealedFile { path: file.to_owned(), format, recipients, keys, secret: None, is_ours: false }
    }

    fn of_text(file: &str, text: &str) -> Option<SealedFile> {
        if !text.contains(sops::CIPHERTEXT_PREFIX) {
            return None;
        }
        if let Some((_, settings)) = text.split_once("[sops]") {
            return SealedFile::of_settings(file, "ini", settings.lines());
        }
        if text.contains("\nsops_mac=") {
            let settings = text.lines().filter_map(|line| line.strip_prefix("sops_"));
            return SealedFile::of_settings(file, "dotenv", settings);
        }
        // A binary file is stored as JSON.
        let format = if text.trim_start().starts_with('{') { "json" } else { "yaml" };
        let documents = yaml::documents(text).ok()?;
        let (_, object) = documents.iter().find(|(_, object)| object.is_sealed())?;
        let is_ours =
            [annotation::ID, annotation::SEALED].iter().any(|key| object.annotation(key).is_some());
        Some(SealedFile { is_ours, ..SealedFile::new(file, format, KeyGroups::of(object)) })
    }

    /// The flat formats spell a path out, as in `age__list_0__map_recipient=age1...`.
    fn of_settings<'t>(
        file: &str,
        format: &'static str,
        lines: impl Iterator<Item = &'t str>,
    ) -> Option<SealedFile> {
        let mut groups: BTreeMap<&str, KeyGroup> = BTreeMap::new();
        let mut threshold = None;
        for (key, value) in lines.filter_map(|line| line.split_once('=')) {
            let parts: Vec<&str> = key.trim().split("__").collect();
            let (group, path) = match &parts[..] {
                ["key_groups", group, path @ ..] => (*group, path),
                path => ("", path),
            };
            match path {
                ["shamir_threshold"] => threshold = value.trim().parse().ok(),
                ["age" | "map_age", _, "map_recipient"] => {
                    groups.entry(group).or_default().recipients.push(value.trim().to_owned());
                }
                ["age" | "map_age", ..] => {}
                [_, _, "map_enc"] => groups.entry(group).or_default().has_other_kinds = true,
                _ => {}
            }
        }
        if groups.is_empty() {
            return None;
        }
        let keys = KeyGroups { groups: groups.into_values().collect(), threshold };
        Some(SealedFile::new(file, format, keys))
    }

    pub fn has_key_groups(&self) -> bool {
        self.keys.groups.len() > 1
    }

    pub fn names(&self, key: &str) -> bool {
        self.recipients.iter().any(|recipient| recipient == key)
    }
}

#[cfg(test)]
mod tests {
    use super::SealedFile;

    #[test]
    fn the_keys_of_a_flat_file_are_read_from_its_settings() {
        let text = "A=ENC[AES256_GCM,data:]\nsops_age__list_0__map_enc=x\n\
            sops_age__list_0__map_recipient=age1a\r\nsops_mac=x\n";
        let file = SealedFile::of_text("a.env.enc", text).unwrap();
        assert_eq!((file.format, file.keys.may_open_with(|_| false)), ("dotenv", false));
        assert_eq!(file.recipients, ["age1a"]);

        let text = "a = ENC[AES256_GCM,data:]\n[sops]\n\
            key_groups__list_0__map_age__list_0__map_recipient = age1a\n\
            key_groups__list_1__map_kms__list_0__map_enc       = x\n";
        let file = SealedFile::of_text("a.ini", text).unwrap();
        assert!(
            file.keys.may_open_with(|key| key == "age1a") && !file.keys.may_open_with(|_| false)
        );
    }
}
