//! `schema`: the config's fields, for editors and for an API server.

use crate::config::schema;
use crate::sections::Sections;
use crate::yaml::Node;

pub fn json_schema() -> serde_json::Value {
    schema::json_schema::<Sections>()
}

pub fn crd() -> Node {
    Node::of(&schema::crd::<Sections>())
}
