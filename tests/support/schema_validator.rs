//! What `bootstrap-cluster schema` prints, compiled by boon.

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

use crate::support::tools::product;

const NAME: &str = "urn:bootstrap-cluster";

pub struct Validator(Schemas, SchemaIndex);

impl Validator {
    /// Compiling also checks the schema against its own meta-schema.
    pub fn new() -> Self {
        let printed = product(&["schema"]).succeeds().stdout;
        let mut compiler = Compiler::new();
        let mut schemas = Schemas::new();
        compiler.add_resource(NAME, serde_json::from_str(&printed).unwrap()).unwrap();
        let index = compiler.compile(NAME, &mut schemas).unwrap();
        Self(schemas, index)
    }

    pub fn check(&self, config: &Value) -> Result<(), String> {
        self.0.validate(config, self.1).map_err(|error| format!("{error:#}"))
    }
}
