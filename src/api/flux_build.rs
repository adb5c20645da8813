//! The fields of a Flux Kustomization that decide what its folder builds to.

use super::meta::StringMap;
use crate::krm::Identity;
use crate::yaml::Node;

/// The fields that Flux passes on to kustomize.
const KUSTOMIZE_FIELDS: [&str; 7] = [
    "targetNamespace",
    "namePrefix",
    "nameSuffix",
    "patches",
    "images",
    "components",
    "ignoreMissingComponents",
];

#[derive(Clone, Default, PartialEq)]
pub struct BuildSettings {
    /// Those of [`KUSTOMIZE_FIELDS`] that are set.
    pub kustomize: Node,
    pub substitution: Option<Substitution>,
    /// The labels and annotations that every object gets after substitution.
    pub common_metadata: Node,
}

#[derive(Clone, Default, PartialEq)]
pub struct Substitution {
    /// ConfigMaps and Secrets, of which a later one wins.
    pub sources: Vec<Identity>,
    /// They win over those of the sources.
    pub values: StringMap,
    /// Whether it runs even if there is no variable.
    pub is_unconditional: bool,
}

impl BuildSettings {
    /// `spec` is that of a Kustomization in `namespace`.
    pub fn of(spec: &Node, namespace: &str) -> BuildSettings {
        let is_passed_on = |key: &&str| !spec[key].is_null();
        let fields = KUSTOMIZE_FIELDS.into_iter().filter(is_passed_on);
        BuildSettings {
            kustomize: Node::pairs(fields.map(|key| (key, spec[key].clone()))),
            substitution: spec.get("postBuild").map(|each| Substitution::of(each, namespace)),
            common_metadata: spec["commonMetadata"].clone(),
        }
    }

    /// Their paths are relative to the Kustomization's folder.
    pub fn components(&self) -> Vec<String> {
        self.kustomize["components"].items().iter().map(|each| each.text().to_owned()).collect()
    }
}

impl Substitution {
    fn of(post_build: &Node, namespace: &str) -> Substitution {
        let source =
            |each: &Node| Identity::new("v1", each["kind"].text(), namespace, each["name"].text());
        let values = post_build["substitute"].entries().iter();
        Substitution {
            sources: post_build["substituteFrom"].items().iter().map(source).collect(),
            values: values.map(|(name, value)| (name.to_string(), value.text().into())).collect(),
            is_unconditional: post_build["substituteStrategy"].text() == "Always",
        }
    }
}
