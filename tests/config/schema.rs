//! The JSON Schema, under a validator that knows nothing of the product.

use crate::support::fleet::Fleet;
use crate::support::fleet::text::*;
use crate::support::yaml;

use crate::support::schema_examples as examples;
use crate::support::schema_validator as validator;

use validator::Validator;

#[test]
fn it_accepts_every_example() {
    let validator = Validator::new();
    for (file, config) in examples::configs() {
        assert_eq!(validator.check(&config), Ok(()), "{file}");
    }
}

#[test]
fn it_refuses_what_the_function_refuses() {
    let validator = Validator::new();
    assert_eq!(validator.check(&yaml::document(&config())), Ok(()));
    for wrong in [
        edited("v1alpha1", "v1"),
        edited("  fleet:", "fleet:"),
        edited("recipients", "recipent"),
        edited(AUTH, "hunter2"),
        edited(AUTH, "{password: hunter2}"),
        edited("key: none", "key: {copy: key, recipient: [a]}"),
        with_cluster("state: gone"),
        with_cluster("keyGeneration: -1"),
        with_spec("flx: {}"),
        with_spec("flux: {kustomizations: [{name: no-path}]}"),
        with_spec("argocd: {prometheus: {enabled: maybe}}"),
        with_spec("packages: {staged: all}"),
    ] {
        assert!(validator.check(&yaml::document(&wrong)).is_err(), "{wrong}");
        Fleet::from_text(wrong).refusal();
    }
}
