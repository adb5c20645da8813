//! Reads a `kustomization.yaml`. Its paths stay relative to its own folder.

use crate::krm::{Identity, path};
use crate::yaml::{Node, Text};

/// The fields that add objects, and at most rename them.
const PLAIN_FIELDS: [&str; 10] = [
    "apiVersion",
    "kind",
    "metadata",
    "resources",
    "bases",
    "components",
    "configMapGenerator",
    "secretGenerator",
    "namePrefix",
    "nameSuffix",
];
/// The other fields that kustomize accepts.
const OTHER_FIELDS: [&str; 21] = [
    "buildMetadata",
    "commonAnnotations",
    "commonLabels",
    "configurations",
    "crds",
    "generatorOptions",
    "helmChartInflationGenerator",
    "helmCharts",
    "helmGlobals",
    "imageTags",
    "images",
    "labels",
    "namespace",
    "openapi",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "replicas",
    "sortOptions",
    "vars",
];
const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];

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
    pub labels: Vec<(Text, Node)>,
    pub name_prefix: String,
    pub name_suffix: String,
    pub namespace: String,
    /// The configs of its generators, transformers and validators.
    pub plugins: Vec<FileOrText>,
    /// The files of its replacements, and those that describe kinds.
    other_inputs: Vec<String>,
    /// Whether it may change or delete what a file says.
    pub changes_objects: bool,
}

#[derive(Clone)]
pub struct PatchEntry {
    pub source: FileOrText,
    /// Null if it has none.
    pub target: Node,
}

#[derive(Clone)]
pub enum FileOrText {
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
    /// Whether that object keeps its other keys.
    pub merges: bool,
    pub literals: Vec<String>,
    pub inputs: Vec<GeneratorInput>,
}

#[derive(Clone)]
pub struct GeneratorInput {
    pub file: String,
    /// The key that gets the whole file. Without one, each line has a key and a value.
    pub key: Option<String>,
}

impl KustomizationFile {
    pub fn of(object: &Node) -> KustomizationFile {
        let mut patches: Vec<PatchEntry> =
            texts(&object["patchesStrategicMerge"]).map(merge_patch).collect();
        for field in ["patches", "patchesJson6902"] {
            patches.extend(object[field].items().iter().map(patch_entry));
        }
        let mut generators: Vec<Generator> = Vec::new();
        for (field, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            generators.extend(object[field].items().iter().map(|entry| generator(entry, kind)));
        }
        let plugins = PLUGIN_FIELDS.iter().flat_map(|field| texts(&object[field]));
        let plugins = plugins.map(FileOrText::of).collect();
        let mut other_inputs = Vec::from_iter(paths_in(&object["replacements"]));
        other_inputs.extend(texts(&object["configurations"]).chain(texts(&object["crds"])));
        other_inputs.extend(object["openapi"]["path"].as_str().map(str::to_owned));
        let changes_objects = generators.iter().any(|each| !each.creates_object)
            || object.entries().iter().any(|(key, _)| !PLAIN_FIELDS.contains(&key.as_str()));
        let labels = object["labels"]
            .items()
            .iter()
            .map(|entry| &entry["pairs"])
            .chain([&object["commonLabels"]]);
        KustomizationFile {
            resources: texts(&object["resources"]).chain(texts(&object["bases"])).collect(),
            components: texts(&object["components"]).collect(),
            patches,
            generators,
            has_plugins: !object["generators"].is_null(),
            labels: labels.flat_map(Node::entries).cloned().collect(),
            name_prefix: object["namePrefix"].text().to_owned(),
            name_suffix: object["nameSuffix"].text().to_owned(),
            namespace: object["namespace"].text().to_owned(),
            plugins,
            other_inputs,
            changes_objects,
        }
    }

    /// The files, folders and URLs that it builds.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.resources.iter().chain(&self.components).map(String::as_str)
    }

    /// The files and URLs that its patches, generators and replacements read.
    pub fn inputs(&self) -> Vec<&str> {
        let mut files = Vec::from_iter(self.other_inputs.iter().map(String::as_str));
        for generator in &self.generators {
            files.extend(generator.inputs.iter().map(|input| input.file.as_str()));
        }
        for patch in &self.patches {
            if let FileOrText::File(file) = &patch.source {
                files.push(file);
            }
        }
        files
    }

    pub fn input_files(&self) -> Vec<&str> {
        self.inputs().into_iter().filter(|input| !is_remote(input)).collect()
    }

    /// The objects that its generators create.
    pub fn generated(&self) -> impl Iterator<Item = &Identity> {
        self.generators.iter().filter(|each| each.creates_object).map(|each| &each.identity)
    }
}

fn texts(list: &Node) -> impl Iterator<Item = String> {
    list.items().iter().map(|item| item.text().to_owned())
}

impl FileOrText {
    pub fn of(entry: String) -> FileOrText {
        if entry.contains(['\n', '{']) { FileOrText::Text(entry) } else { FileOrText::File(entry) }
    }
}

/// The files that the config of a built-in plugin names. They are relative to the kustomization
/// that lists the config.
pub fn plugin_inputs(config: &Node) -> Vec<String> {
    let mut files = Vec::from_iter(paths_in(&config["replacements"]));
    files.extend(
        ["path", "targetFilePath"].iter().filter_map(|key| config[key].as_str()).map(str::to_owned),
    );
    files.extend(texts(&config["paths"]).filter(|entry| !entry.contains(['\n', '{'])));
    files.extend(generator(config, "").inputs.into_iter().map(|input| input.file));
    files
}

fn paths_in(list: &Node) -> impl Iterator<Item = String> {
    list.items().iter().filter_map(|entry| entry["path"].as_str()).map(str::to_owned)
}

fn merge_patch(entry: String) -> PatchEntry {
    PatchEntry { source: FileOrText::of(entry), target: Node::Null }
}

fn patch_entry(entry: &Node) -> PatchEntry {
    let source = match entry["path"].as_str() {
        Some(file) => FileOrText::File(file.to_owned()),
        None => FileOrText::Text(entry["patch"].text().to_owned()),
    };
    PatchEntry { source, target: entry["target"].clone() }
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
        merges: entry["behavior"].text() == "merge",
        literals: texts(&entry["literals"]).collect(),
        inputs,
    }
}

pub fn is_remote(entry: &str) -> bool {
    entry.contains("://") || entry.starts_with("git@") || entry.starts_with("github.com/")
}

/// The kustomization with each field in its usual spelling, since kustomize ignores their case.
/// The error is a field that it would refuse.
pub fn with_known_fields(object: &Node) -> Result<Node, String> {
    let mut fields = Vec::new();
    for (key, value) in object.entries() {
        let mut known = PLAIN_FIELDS.iter().chain(&PLUGIN_FIELDS).chain(&OTHER_FIELDS);
        let field = known.find(|field| field.eq_ignore_ascii_case(key)).ok_or(key.as_str())?;
        fields.push((*field, value.clone()));
    }
    Ok(Node::pairs(fields))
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
replacements: [{path: replace.yaml}, {source: {kind: A}}]
crds: [crd.json]
secretGenerator: [{name: s, env: old.env, envs: [new.env], files: [key=token.txt]}]
configMapGenerator: [{name: c, behavior: merge, files: [values.yaml]}]";
        let file = KustomizationFile::of(&crate::yaml::parse(text).unwrap());
        assert_eq!(Vec::from_iter(file.entries()), ["a.yaml", "../base", "../extra"]);
        let inputs = "replace.yaml crd.json values.yaml new.env old.env token.txt merge.yaml patch.yaml json.yaml";
        assert_eq!(file.input_files().join(" "), inputs);
        assert_eq!(Vec::from_iter(file.generated().map(ToString::to_string)), ["Secret s"]);
        assert!(file.changes_objects);
    }
}
