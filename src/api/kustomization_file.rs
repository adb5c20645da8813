//! Reads a `kustomization.yaml`. Its paths stay relative to its own folder.

use crate::diagnostic::nearest;
use crate::krm::{Identity, path};
use crate::yaml::Node;

/// The fields that a `kustomization.yaml` may have.
const FIELDS: [&str; 34] = [
    "apiVersion",
    "kind",
    "metadata",
    "openapi",
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "commonAnnotations",
    "patchesStrategicMerge",
    "patchesJson6902",
    "patches",
    "images",
    "imageTags",
    "replacements",
    "replicas",
    "vars",
    "sortOptions",
    "resources",
    "components",
    "crds",
    "bases",
    "configMapGenerator",
    "secretGenerator",
    "helmGlobals",
    "helmCharts",
    "helmChartInflationGenerator",
    "generatorOptions",
    "configurations",
    "generators",
    "transformers",
    "validators",
    "buildMetadata",
];

#[derive(Clone, Default)]
pub struct KustomizationFile {
    /// Files, folders and URLs, including those under `bases`.
    pub resources: Vec<String>,
    pub components: Vec<String>,
    /// In the order in which kustomize applies them.
    pub patches: Vec<PatchEntry>,
    pub generators: Vec<Generator>,
    /// Whether it runs generator plugins, such as this function.
    pub has_plugins: bool,
    pub name_prefix: String,
    pub name_suffix: String,
    pub namespace: String,
    /// The first field with which Flux cannot build it.
    pub unsupported_field: Option<UnsupportedField>,
}

#[derive(Clone)]
pub struct PatchEntry {
    pub source: PatchSource,
    /// Empty if it has no `target`, or one for any kind.
    pub target_kind: String,
}

#[derive(Clone)]
pub enum PatchSource {
    File(String),
    Text(String),
}

/// An entry of `configMapGenerator` or `secretGenerator`.
#[derive(Clone)]
pub struct Generator {
    /// Without the hash that kustomize adds to the name.
    pub identity: Identity,
    /// Otherwise it changes an object of a base.
    pub creates_object: bool,
    pub literals: Vec<String>,
    pub inputs: Vec<GeneratorInput>,
}

#[derive(Clone)]
pub struct GeneratorInput {
    pub file: String,
    /// The key that gets the whole file. Without one, each line has a key and a value.
    pub key: Option<String>,
}

#[derive(Clone)]
pub enum UnsupportedField {
    /// Flux runs kustomize without Helm.
    Helm(String),
    Unknown {
        field: String,
        meant: Option<&'static str>,
    },
}

impl KustomizationFile {
    pub fn of(object: &Node) -> KustomizationFile {
        let mut patches: Vec<PatchEntry> =
            texts(&object["patchesStrategicMerge"]).map(merge_patch).collect();
        for field in ["patches", "patchesJson6902"] {
            patches.extend(object[field].items().iter().map(patch_entry));
        }
        let mut generators = Vec::new();
        for (field, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            generators.extend(object[field].items().iter().map(|entry| generator(entry, kind)));
        }
        KustomizationFile {
            resources: texts(&object["resources"]).chain(texts(&object["bases"])).collect(),
            components: texts(&object["components"]).collect(),
            patches,
            generators,
            has_plugins: !object["generators"].is_null(),
            name_prefix: object["namePrefix"].text().to_owned(),
            name_suffix: object["nameSuffix"].text().to_owned(),
            namespace: object["namespace"].text().to_owned(),
            unsupported_field: object
                .entries()
                .iter()
                .find_map(|(key, value)| unsupported(key, value)),
        }
    }

    /// The files, folders and URLs that it builds.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.resources.iter().chain(&self.components).map(String::as_str)
    }

    /// The files that its patches and generators read.
    pub fn input_files(&self) -> Vec<&str> {
        let mut files = Vec::new();
        for generator in &self.generators {
            files.extend(generator.inputs.iter().map(|input| input.file.as_str()));
        }
        for patch in &self.patches {
            if let PatchSource::File(file) = &patch.source {
                files.push(file);
            }
        }
        files.retain(|file| !is_remote(file));
        files
    }

    /// The objects that its generators create.
    pub fn generated(&self) -> impl Iterator<Item = &Identity> {
        self.generators.iter().filter(|each| each.creates_object).map(|each| &each.identity)
    }

    /// The name and namespace that it gives an object.
    pub fn renamed(&self, mut object: Identity) -> Identity {
        if !["Namespace", "CustomResourceDefinition", "APIService"].contains(&&*object.kind) {
            object.name = format!("{}{}{}", self.name_prefix, object.name, self.name_suffix).into();
        }
        in_namespace(object, &self.namespace)
    }
}

fn texts(list: &Node) -> impl Iterator<Item = String> {
    list.items().iter().map(|item| item.text().to_owned())
}

/// An entry of `patchesStrategicMerge` is a patch or the name of its file.
fn merge_patch(entry: String) -> PatchEntry {
    let is_patch = entry.contains(['\n', '{']);
    let source = if is_patch { PatchSource::Text(entry) } else { PatchSource::File(entry) };
    PatchEntry { source, target_kind: String::new() }
}

fn patch_entry(entry: &Node) -> PatchEntry {
    let source = match entry["path"].as_str() {
        Some(file) => PatchSource::File(file.to_owned()),
        None => PatchSource::Text(entry["patch"].text().to_owned()),
    };
    PatchEntry { source, target_kind: entry["target"]["kind"].text().to_owned() }
}

fn generator(entry: &Node, kind: &str) -> Generator {
    let mut inputs = Vec::new();
    for file in texts(&entry["envs"]).chain(entry["env"].as_str().map(str::to_owned)) {
        inputs.push(GeneratorInput { file, key: None });
    }
    for text in texts(&entry["files"]) {
        let (key, file) = text.split_once('=').unwrap_or((path::file_name(&text), &text));
        inputs.push(GeneratorInput { file: file.to_owned(), key: Some(key.to_owned()) });
    }
    Generator {
        identity: Identity::new("v1", kind, entry["namespace"].text(), entry["name"].text()),
        creates_object: ["", "create"].contains(&entry["behavior"].text()),
        literals: texts(&entry["literals"]).collect(),
        inputs,
    }
}

fn unsupported(key: &str, value: &Node) -> Option<UnsupportedField> {
    if key.starts_with("helmChart") && !value.items().is_empty() {
        return Some(UnsupportedField::Helm(key.to_owned()));
    }
    if FIELDS.iter().any(|field| field.eq_ignore_ascii_case(key)) {
        return None;
    }
    Some(UnsupportedField::Unknown { field: key.to_owned(), meant: nearest(key, FIELDS) })
}

pub fn is_remote(entry: &str) -> bool {
    entry.contains("://") || entry.starts_with("git@") || entry.starts_with("github.com/")
}

/// An empty `namespace` changes nothing. Without a cluster to ask, a kind's scope is told from its name.
pub fn in_namespace(mut object: Identity, namespace: &str) -> Identity {
    let is_cluster_wide = |kind: &str| {
        ["CustomResourceDefinition", "APIService", "PersistentVolume"].contains(&kind)
            || (kind.starts_with("Cluster") && kind != "Cluster")
            || ["Class", "WebhookConfiguration"].iter().any(|ending| kind.ends_with(ending))
    };
    match &*object.kind {
        kind if namespace.is_empty() || is_cluster_wide(kind) => {}
        "Namespace" => object.name = namespace.into(),
        _ => object.namespace = namespace.into(),
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_entry_and_input_is_read() {
        let text = "
resources: [a.yaml]
bases: [../base]
components: [../extra]
patchesStrategicMerge: [merge.yaml, '{kind: Secret}']
patches: [{path: patch.yaml}, {patch: '[]'}, {path: 'https://example.com/p.yaml'}]
patchesJson6902: [{path: json.yaml}]
secretGenerator: [{name: s, env: old.env, envs: [new.env], files: [key=token.txt]}]
configMapGenerator: [{name: c, behavior: merge, files: [values.yaml]}]";
        let file = KustomizationFile::of(&crate::yaml::parse(text).unwrap());
        assert_eq!(Vec::from_iter(file.entries()), ["a.yaml", "../base", "../extra"]);
        let inputs = "values.yaml new.env old.env token.txt merge.yaml patch.yaml json.yaml";
        assert_eq!(file.input_files().join(" "), inputs);
        assert_eq!(Vec::from_iter(file.generated().map(ToString::to_string)), ["Secret s"]);
        assert!(file.unsupported_field.is_none());
    }
}
