//! Checks that the Secrets in a config are sealed.

use super::types::Options;
use crate::api::sops;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::ObjectExt;
use crate::plan::EmbeddedSecrets;
use crate::yaml::Node;

pub fn read(options: &Options, config: usize, errors: &mut Vec<Diagnostic>) -> EmbeddedSecrets {
    let mut embedded = EmbeddedSecrets { config, ..EmbeddedSecrets::default() };
    for (field, secret) in FieldPath::from("sealed").entries(&options.sealed) {
        let remedy = "move it to a file, and run `bootstrap-cluster seal CONFIG FILE`";
        errors.extend(in_clear(&secret.0, remedy).map(|error| error.at(field)));
        let name = secret.0.name().to_owned();
        embedded.sources.entry(name).or_insert_with(|| secret.0.clone());
    }
    for (cluster, secrets) in &options.generated {
        for (field, secret) in FieldPath::from("generated").key(cluster.clone()).entries(secrets) {
            errors.extend(in_clear(&secret.0, "restore it from Git").map(|error| error.at(field)));
        }
        let secrets = secrets.iter().map(|secret| secret.0.clone());
        embedded.generated.insert(cluster.clone(), Node::List(secrets.collect()));
    }
    embedded
}

fn in_clear(secret: &Node, remedy: &str) -> Option<Diagnostic> {
    (!sops::hides_all_values(secret)).then(|| {
        let cause = "this Secret has a value in clear, and a config must not contain a secret";
        Diagnostic::new(Code::SECRET_IN_CONFIG, cause, remedy)
    })
}
