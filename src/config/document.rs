//! A config as the host hands it over, and the checks on everything around its `spec`.

use indexmap::IndexMap;

use super::{rules, short_form};
use crate::diagnostic::{
    Code, Diagnostic, FieldPath, HIDDEN, Locate, ResourceRef, Segment, SourceMap, did_you_mean,
    nearest,
};
use crate::krm::{ObjectExt, annotation};
use crate::package::{CONFIG_API_VERSION, CONFIG_KIND};
use crate::yaml::Node;

const HOW_TO_CONFIGURE: &str = "set `configPath: bootstrap.yaml` for this function in the Kptfile, \
    or run `kpt fn eval --exec bootstrap-cluster -- cluster=NAME fleet.url=URL hub.recipients=age1...`";

#[derive(Clone)]
pub struct ConfigInput {
    pub object: Node,
    /// Its file and text, if it was read from disk.
    pub source: Option<(String, SourceMap)>,
}

impl ConfigInput {
    /// Whether it is written as a kustomize plugin.
    pub fn is_plugin(&self) -> bool {
        self.object.annotation(annotation::FUNCTION).is_some()
    }

    pub fn has_groups(&self) -> bool {
        !self.object["spec"]["groups"].entries().is_empty()
    }
}

pub struct Document {
    file: String,
    source_map: Option<SourceMap>,
    resource: ResourceRef,
    /// `spec`, or the short form's `data` unfolded.
    pub spec: Node,
    pub groups: IndexMap<String, Node>,
    pub is_short_form: bool,
}

impl Document {
    /// Returns `None` if there is no spec to check. `spec_fields` are the fields of a spec.
    pub fn open(
        ConfigInput { object, source }: ConfigInput,
        spec_fields: &[&str],
        errors: &mut Vec<Diagnostic>,
    ) -> Option<Document> {
        let (file, source_map) = source.unzip();
        let annotated_file = || object.annotation(annotation::PATH).map(str::to_owned);
        let mut document = Document {
            file: file.or_else(annotated_file).unwrap_or_default(),
            source_map,
            resource: ResourceRef {
                api_version: object.api_version().to_owned(),
                kind: object.kind().to_owned(),
                name: object.name().to_owned(),
                namespace: None,
            },
            spec: object["spec"].clone(),
            groups: IndexMap::new(),
            is_short_form: object.kind() == "ConfigMap",
        };
        match object.kind() {
            CONFIG_KIND => {
                let found = check_envelope(&object, &mut document.spec, spec_fields);
                errors.extend(found.into_iter().map(|error| document.attribute(error)));
            }
            "ConfigMap" if !object["data"].entries().is_empty() => {
                let mut found = Vec::new();
                document.spec = short_form::unfold(&object["data"], &mut found);
                errors.extend(found.into_iter().map(|error| document.locate(error)));
            }
            kind if object.is_null() || kind == "ConfigMap" => {
                errors.push(
                    Diagnostic::new(Code::MISSING_CONFIG, "there is no config", HOW_TO_CONFIGURE)
                        .at("functionConfig"),
                );
                return None;
            }
            kind => {
                let remedy = did_you_mean(kind, [CONFIG_KIND, "ConfigMap"]);
                let error =
                    Diagnostic::new(Code::INVALID_FIELD, "unsupported kind of config", remedy);
                errors.push(document.attribute(error.at("kind")));
                return None;
            }
        }
        if document.spec.is_null() {
            document.spec = Node::Map(Vec::new());
        }
        let groups = document.spec["groups"].entries().iter();
        document.groups = groups.map(|(name, group)| (name.to_string(), group.clone())).collect();
        Some(document)
    }

    /// `metadata.name`, unless it is the one that kpt gives every short form.
    pub fn name(&self) -> Option<&str> {
        Some(self.resource.name.as_str()).filter(|name| !["", "function-input"].contains(name))
    }

    /// Says that `diagnostic` is about this config. Its field starts at the top of the document.
    fn attribute(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if diagnostic.file.is_none() {
            if let Some(map) = &self.source_map
                && !diagnostic.field.is_empty()
            {
                diagnostic.position = map.position_of(&diagnostic.field);
            }
            diagnostic = diagnostic.in_file(&self.file);
        }
        // An invalid name could be anything, so it is not repeated.
        if rules::cluster_name(&self.resource.name).is_ok() {
            diagnostic.resource = Some(self.resource.clone());
        }
        diagnostic
    }
}

/// For a field that starts at `spec`.
impl Locate for Document {
    fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let root = FieldPath::from(if self.is_short_form { "data" } else { "spec" });
        let keys: Vec<Option<&str>> = diagnostic.field.iter().map(Segment::as_key).collect();
        let cluster = &self.spec["cluster"];
        let field = match keys[..] {
            [] if diagnostic.is_error() => root,
            [] if diagnostic.file.is_some() => return diagnostic,
            [] => FieldPath::default(),
            [Some("cluster"), Some("name")] if self.is_short_form => root.key("cluster"),
            [Some("cluster"), Some("name")]
                if cluster.as_str().is_none() && cluster["name"].is_null() =>
            {
                "metadata.name".into()
            }
            _ => root.join(&diagnostic.field),
        };
        self.attribute(diagnostic.at(field))
    }
}

fn check_envelope(config: &Node, spec: &mut Node, spec_fields: &[&str]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    if config.api_version() != CONFIG_API_VERSION {
        let error = Diagnostic::new(
            Code::INVALID_FIELD,
            "unknown version",
            format!("write `{CONFIG_API_VERSION}`"),
        );
        errors.push(error.at("apiVersion"));
    }
    let known = ["apiVersion", "kind", "metadata", "spec", "status"];
    for (key, value) in config.entries().iter().filter(|(key, _)| !known.contains(&key.as_ref())) {
        let is_wordlike = key.bytes().all(|b| b.is_ascii_alphabetic());
        let field = FieldPath::default().key(if is_wordlike { key.clone() } else { HIDDEN.into() });
        let remedy = match nearest(key, known) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "indent it under `spec`, or remove it".to_owned(),
        };
        errors.push(Diagnostic::new(Code::UNKNOWN_FIELD, "unknown field", remedy).at(field));
        // Its content is checked as if it were in the right place.
        if spec.is_null() && nearest(key, ["spec"]).is_some() {
            spec.clone_from(value);
        } else if spec_fields.contains(&key.as_ref()) && spec[key].is_null() {
            spec.set(key.clone(), value.clone());
        }
    }
    errors
}
