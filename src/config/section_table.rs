//! What loading needs to know about the sections.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::rules::Rule;
use crate::yaml::Node;

/// A struct with one optional field for each section. `tree` is a map with those fields.
pub trait SectionTable: DeserializeOwned + JsonSchema {
    /// The rule of a checked type that a section defines.
    fn rule(type_name: &str) -> Option<Rule>;

    /// Rewrites abbreviations, such as a section's name with nothing after it.
    fn expand_shorthand(tree: &mut Node);

    /// Adds the default section if there is none, and expands the ways to decline it.
    fn add_default(tree: &mut Node);

    /// The cluster's name, adapted to the conventions that the sections select.
    fn cluster_name(tree: &Node, name: String) -> String;
}
