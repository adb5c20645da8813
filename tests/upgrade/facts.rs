//! What an upgrade must preserve, read from a repository without any of the product's code.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::files::Snapshot;
use crate::support::fleet::carried_by;
use crate::support::yaml::{self, text};
use crate::upgrade::{applied, sealed, targets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// A cluster has generated files.
    Cluster,
    /// A sealed Secret holds a cluster's age key.
    Key,
    /// The ciphertext of one value of a Secret.
    Ciphertext,
    /// One value of a sealed Secret, as sops opens it with the hub's key.
    Plaintext,
    /// sops accepts a Secret's MAC.
    Mac,
    /// A cluster's key opens a Secret.
    Access,
    /// The keys that a Secret is sealed to, or that a `.sops.yaml` seals to.
    Recipients,
    /// Where a Flux Kustomization reads and applies.
    Kustomization,
    /// The same for a source, a Helm release, Flux Operator or another tool's object that syncs.
    Target,
    /// The value of a variable that Flux fills in on a cluster.
    Variable,
    /// A Kustomization applies an object.
    Applied,
}

/// Values by topic and subject. The value is `null` where the subject says it all.
#[derive(Default)]
pub struct Facts(BTreeMap<(Topic, String), Value>);

impl Facts {
    /// `package` is the folder that the hub syncs.
    pub fn of(files: &Snapshot, package: &str) -> Self {
        let mut facts = Self::default();
        let documents = Document::all(files);
        for Document { object, .. } in &documents {
            let annotations = &object["metadata"]["annotations"];
            if let Some(cluster) = annotations["bootstrap.fn.kpt.dev/cluster"].as_str() {
                facts.add(Topic::Cluster, cluster.to_owned(), Value::Null);
            }
        }
        sealed::collect(&documents, &mut facts);
        targets::collect(&documents, &mut facts);
        applied::collect(&documents, files, package, &mut facts);
        facts
    }

    pub fn add(&mut self, topic: Topic, subject: String, value: Value) {
        self.0.insert((topic, subject), value);
    }

    pub fn count(&self, topic: Topic) -> usize {
        self.0.keys().filter(|(other, _)| *other == topic).count()
    }

    /// A release may add objects and fields, but no key and no cluster.
    pub fn violations_since(&self, before: &Self) -> Vec<(Topic, String)> {
        let mut violations = Vec::new();
        for (fact @ (topic, subject), old) in &before.0 {
            match self.0.get(fact) {
                None => violations.push((*topic, format!("lost: {subject}"))),
                Some(new) if new != old => {
                    violations.push((*topic, format!("changed: {subject}, from {old} to {new}")));
                }
                Some(_) => {}
            }
        }
        for (fact @ (topic, subject), value) in &self.0 {
            // The step that extends a key, also in OSM's folder, delivers one that the package had.
            let is_in_step = subject.contains("key-update") || subject.contains("/_management/");
            let is_known_key = || {
                is_in_step
                    && before.0.iter().any(|((other, _), old)| other == topic && old == value)
            };
            let is_new = *topic == Topic::Cluster || (*topic == Topic::Key && !is_known_key());
            if is_new && !before.0.contains_key(fact) {
                violations.push((*topic, format!("added: {subject}")));
            }
        }
        violations
    }
}

pub struct Document {
    /// Its folder, or the inline step that carries it. Either decides who applies it.
    place: String,
    pub object: Value,
    /// The file as it is, or JSON if the file holds more than this document.
    pub text: String,
}

impl Document {
    /// Includes the Secrets inside a config, and the objects inside an inline step.
    fn all(files: &Snapshot) -> Vec<Self> {
        let mut all = Vec::new();
        for (path, content) in files.0.iter().filter(|(path, _)| path.ends_with(".yaml")) {
            let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
            let file = str::from_utf8(content).unwrap();
            let objects = yaml::documents(file);
            for object in &objects {
                let text = if objects.len() == 1 { file.to_owned() } else { object.to_string() };
                all.push(Self { place: folder.to_owned(), object: object.clone(), text });
                for secret in secrets_in_config(object) {
                    all.push(Self::nested(secret.clone(), folder.to_owned()));
                }
                for carried in carried_by(object) {
                    all.push(Self::nested(carried, id(object)));
                }
            }
        }
        all
    }

    fn nested(object: Value, place: String) -> Self {
        Self { place, text: object.to_string(), object }
    }

    /// Leaves out the file's name, which may change.
    pub fn subject(&self) -> String {
        format!("{} in {}", id(&self.object), self.place)
    }
}

fn secrets_in_config(config: &Value) -> Vec<&Value> {
    let mut secrets = Vec::from_iter(yaml::elements(&config["spec"]["sealed"]));
    for (_, of_cluster) in config["spec"]["generated"].as_object().into_iter().flatten() {
        secrets.extend(yaml::elements(of_cluster));
    }
    secrets
}

/// `Kind.group`, or `Kind` in the core group. The version is no part of an object's identity.
pub fn group_kind(object: &Value) -> String {
    let kind = text(&object["kind"]);
    let group = text(&object["apiVersion"]).split_once('/');
    group.map_or(kind.to_owned(), |(group, _)| format!("{kind}.{group}"))
}

pub fn id(object: &Value) -> String {
    let metadata = &object["metadata"];
    format!("{} {}/{}", group_kind(object), text(&metadata["namespace"]), text(&metadata["name"]))
}
