//! The promises, checked from the files alone.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::model::{LISTING, Model, Place};
use crate::support::command::Output;
use crate::support::files::Snapshot;
use crate::support::objects::dependencies;
use crate::support::yaml::{self, elements, text};

fn objects(files: &Snapshot) -> impl Iterator<Item = (&String, Value)> {
    files.0.iter().flat_map(|(file, bytes)| {
        yaml::documents(str::from_utf8(bytes).unwrap())
            .into_iter()
            .map(move |object| (file, object))
    })
}

impl Model {
    pub fn render_and_check(&mut self, first: Place, second: Place) {
        let output = self.command_with_keys(first).succeeds();
        let files = self.repo.snapshot();
        self.check_users_files();
        self.check_secrets(&files, &output);
        self.check_keys(&files);
        self.check_it_can_come_up(&files);

        // A second run needs no key. kpt may reformat what `render` wrote, but not what it means.
        self.command(second).succeeds();
        let again = self.repo.snapshot();
        match (first, second) {
            (Place::Folder(_), Place::Kpt) => assert!(objects(&again).eq(objects(&files))),
            _ => assert_eq!(again.changed_since(&files), [""; 0], "{first:?}, then {second:?}"),
        }
    }

    pub fn check_refusal(&self, place: Place, field: &str) {
        let before = self.repo.snapshot();
        let output = self.command_with_keys(place).fails();
        assert_eq!(self.repo.snapshot().changed_since(&before), [""; 0]);
        let is_explained = output.errors().iter().any(|error| {
            error.file.ends_with("fleet.yaml")
                && error.field.starts_with(&format!("spec.{field}"))
                && !error.remedy().is_empty()
        });
        assert!(is_explained, "{}", output.stderr);
    }

    fn check_users_files(&self) {
        let listing = self.repo.read(LISTING);
        for (file, content) in &self.user_files {
            assert_eq!(self.repo.read(file), *content);
            let is_listed = listing.contains(&format!("- {}", &file["fleet/".len()..]));
            assert_eq!(is_listed, file.starts_with("fleet/capi/"), "{file} in {listing}");
        }
        assert!(self.comments.iter().all(|comment| listing.contains(comment)), "{listing}");
    }

    fn check_secrets(&self, files: &Snapshot, output: &Output) {
        for secret in self.passwords.iter().map(String::as_str).chain(["AGE-SECRET-KEY-1"]) {
            assert_eq!(files.files_containing(secret), [""; 0]);
            assert!(!output.stdout.contains(secret) && !output.stderr.contains(secret));
        }
        let current = &self.hub_keys.last().unwrap().recipient;
        for (file, object) in objects(files).filter(|(_, object)| object["sops"].is_object()) {
            assert_eq!(object["sops"]["age"][0]["recipient"], *current, "{file}");
        }
    }

    fn check_keys(&mut self, files: &Snapshot) {
        let mut keys = BTreeMap::new();
        for (file, object) in objects(files).filter(|(_, object)| {
            object["metadata"]["annotations"]["bootstrap.fn.kpt.dev/id"] == "key"
        }) {
            let opened = self.hub_keys.last().unwrap().decrypt(&self.repo.read(file));
            let private: Vec<String> = opened["stringData"]
                .as_object()
                .unwrap()
                .values()
                .map(|key| text(key).to_owned())
                .collect();
            let cluster = text(&object["metadata"]["annotations"]["bootstrap.fn.kpt.dev/cluster"]);
            assert!(
                keys.insert(cluster.to_owned(), private).is_none(),
                "{cluster} has two key files"
            );
        }
        let all: Vec<&String> = keys.values().flatten().collect();
        assert_eq!(all.iter().collect::<BTreeSet<_>>().len(), all.len(), "a key is shared");
        for cluster in elements(&self.config["spec"]["clusters"]) {
            let name = text(&cluster["name"]);
            let is_kept = |old: &String| keys.get(name).is_some_and(|now| now.contains(old));
            assert!(
                self.cluster_keys.get(name).into_iter().flatten().all(is_kept),
                "{name} lost a key"
            );
        }
        self.cluster_keys = keys;
    }

    fn check_it_can_come_up(&self, files: &Snapshot) {
        let listed = self.repo.document(LISTING)["resources"].take();
        for entry in elements(&listed) {
            assert!(self.repo.exists(&format!("fleet/{}", text(entry))), "{entry} is missing");
        }
        let all: Vec<(&String, Value)> =
            objects(files).filter(|(_, object)| object["spec"]["sourceRef"].is_object()).collect();
        let folder = |file: &str| file.rsplit_once('/').unwrap().0.to_owned();
        let names: BTreeSet<(String, &str)> = all
            .iter()
            .map(|(file, object)| (folder(file), text(&object["metadata"]["name"])))
            .collect();
        for (file, object) in &all {
            let spec = &object["spec"];
            let in_package = &file["fleet/".len()..];
            assert!(
                !in_package.starts_with("hub/") || elements(&listed).contains(&in_package.into()),
                "{file} is hidden"
            );
            assert!(
                dependencies(spec)
                    .iter()
                    .all(|name| *name == "fleet" || names.contains(&(folder(file), name))),
                "{object}"
            );
            let prefix = format!("{}/", text(&spec["path"]).trim_start_matches("./"));
            let has_files = files.0.keys().any(|other| other.starts_with(&prefix));
            assert!(
                has_files
                    || spec["suspend"] == true
                    || spec["sourceRef"]["kind"] == "OCIRepository",
                "{object}"
            );
        }
    }
}
