//! A patch as kustomize takes it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{Pattern, YamlText};

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Patch {
    /// A JSON 6902 or strategic merge patch, as text. In `outputPatches`, a merge patch replaces lists.
    pub patch: YamlText,
    /// The objects to patch. A JSON 6902 patch needs it.
    pub target: Option<Selector>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Selector {
    /// Their API group.
    pub group: Option<String>,
    /// Their API version.
    pub version: Option<String>,
    /// Their kind.
    pub kind: Option<String>,
    /// Their name, as a regular expression.
    pub name: Option<Pattern>,
    /// Their namespace.
    pub namespace: Option<Pattern>,
    /// A label selector.
    pub label_selector: Option<String>,
    /// An annotation selector.
    pub annotation_selector: Option<String>,
}
