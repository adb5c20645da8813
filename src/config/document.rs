//! A config as it was handed in, and the way back from a field to its place in that text.

use std::sync::Arc;

use super::{API_VERSION, KIND, schema, short_form};
use crate::krm::{Finding, Header, Identity, Severity, annotation, did_you_mean, nearest};
use crate::model::checked;
use crate::yaml::Node;

const HOW_TO_CONFIGURE: &str = "set `configPath: bootstrap.yaml` for this function in the Kptfile, \
    or run `kpt fn eval --exec bootstrap-cluster -- cluster=NAME fleet.url=URL hub.recipients=age1...`";

/// A misspelt kind counts, so that it is reported and not passed over.
pub fn is_config(item: &Header) -> bool {
    let Identity { group, kind, .. } = &item.identity;
    kind == KIND
        || (API_VERSION.starts_with(&format!("{group}/")) && nearest(kind, [KIND]).is_some())
}

/// Whether a text is worth parsing in search of configs.
pub fn is_mentioned_in(text: &str) -> bool {
    text.contains(KIND) || text.contains(API_VERSION)
}

pub struct Document {
    pub file: String,
    resource: [String; 3],
    /// `spec`, or the short form's `data` unfolded.
    pub(super) spec: Node,
    is_short_form: bool,
}

impl Document {
    /// Checks all that lies around `spec`. `file` is where the config is, if it does not say.
    pub fn open(config: &Node, file: &str, findings: &mut Vec<Finding>) -> Option<Document> {
        let resource = [&config["apiVersion"], &config["kind"], &config["metadata"]["name"]];
        let mut document = Document {
            file: annotation::get(config, annotation::PATH).unwrap_or(file).to_owned(),
            resource: resource.map(|node| node.text().to_owned()),
            spec: config["spec"].clone(),
            is_short_form: config["kind"].text() == "ConfigMap",
        };
        let mut problems = Vec::new();
        let is_usable = match config["kind"].text() {
            KIND => {
                check_envelope(config, &mut document.spec, &mut problems);
                true
            }
            "ConfigMap" if !config["data"].entries().is_empty() => {
                let mut clashes = Vec::new();
                document.spec = short_form::unfold(&config["data"], &mut clashes);
                findings.extend(clashes.into_iter().map(|clash| document.locate(clash)));
                true
            }
            kind if config.is_null() || kind == "ConfigMap" => {
                findings.push(Finding::error(
                    "functionConfig",
                    "there is no config",
                    HOW_TO_CONFIGURE,
                ));
                false
            }
            kind => {
                let remedy = did_you_mean(kind, [KIND, "ConfigMap"]);
                problems.push(Finding::error("kind", "this is no config of this function", remedy));
                false
            }
        };
        findings.extend(problems.into_iter().map(|problem| document.attribute(problem)));
        if document.spec.is_null() {
            document.spec = Node::Map(Vec::new());
        }
        is_usable.then_some(document)
    }

    /// `metadata.name`, unless it is the one that kpt gives every short form.
    pub(super) fn name(&self) -> Option<&str> {
        Some(self.resource[2].as_str()).filter(|name| !["", "function-input"].contains(name))
    }

    /// Turns a field of the spec into a path from the top of the config.
    pub(super) fn locate(&self, mut finding: Finding) -> Finding {
        let root = if self.is_short_form { "data" } else { "spec" };
        finding.field = match finding.field.as_str() {
            "" if finding.severity == Severity::Error => root.to_owned(),
            "" if !finding.file.is_empty() => return finding,
            "" => String::new(),
            "cluster.name" if self.is_short_form => "data.cluster".to_owned(),
            "cluster.name"
                if self.spec["cluster"].as_str().is_none()
                    && self.spec["cluster"]["name"].is_null() =>
            {
                "metadata.name".to_owned()
            }
            field => format!("{root}.{field}"),
        };
        self.attribute(finding)
    }

    fn attribute(&self, mut finding: Finding) -> Finding {
        if finding.file.is_empty() {
            finding.file.clone_from(&self.file);
        }
        // A name that is not valid may be anything, so it is not repeated.
        if checked::cluster_name(&self.resource[2]).is_ok() {
            finding.resource = Some(Box::new(self.resource.clone()));
        }
        finding
    }
}

fn check_envelope(config: &Node, spec: &mut Node, problems: &mut Vec<Finding>) {
    if config["apiVersion"].text() != API_VERSION {
        problems.push(Finding::error(
            "apiVersion",
            "this version is unknown",
            format!("write `{API_VERSION}`"),
        ));
    }
    let known = ["apiVersion", "kind", "metadata", "spec", "status"];
    for (key, value) in config.entries().iter().filter(|(key, _)| !known.contains(&key.as_ref())) {
        let field = if key.bytes().all(|b| b.is_ascii_alphabetic()) { key } else { "<hidden>" };
        let remedy = match nearest(key, known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "indent it under `spec`, or remove it".to_owned(),
        };
        problems.push(Finding::error(field, "there is no such field", remedy));
        // Read it where it belongs, so that it is not reported as missing too.
        if spec.is_null() && nearest(key, ["spec"]).is_some() {
            spec.clone_from(value);
        } else if schema::fields_of(&[]).iter().any(|field| field == key) && spec[key].is_null() {
            spec.set(key.clone(), value.clone());
        }
    }
}

/// Where one cluster's fields stand in a config.
#[derive(Clone)]
pub struct Place {
    pub document: Arc<Document>,
    /// What `cluster` is called there: itself, `clusters[3]` or `discover`.
    pub entry: String,
    pub overrides: Node,
}

impl Place {
    /// Sections name fields as if there were one cluster and no overrides.
    pub fn locate(&self, mut finding: Finding) -> Finding {
        let mut keys = finding.field.split('[').next().unwrap_or_default().split('.');
        let section = keys.next().unwrap_or_default();
        let is_overridden = !self.overrides[section].is_null()
            && (self.document.spec[section].is_null()
                || !keys.fold(&self.overrides[section], |node, key| &node[key]).is_null());
        if section == "cluster" && self.entry == "discover" {
            finding.field.clone_from(&self.entry);
        } else if section == "cluster" {
            finding.field.replace_range(..section.len(), &self.entry);
        } else if is_overridden {
            finding.field = format!("{}.overrides.{}", self.entry, finding.field);
        }
        self.document.locate(finding)
    }
}
