use super::*;
use crate::api::meta::ObjectMeta;
use crate::plan::{Payload, Secret, Step};

fn secret(namespace: &str, name: &str) -> Secret {
    Secret::new(ObjectMeta::new(name, namespace), Origin::Public, "secrets")
}

fn adapted(steps: Vec<Step>) -> Vec<String> {
    let mut plan = Plan::example(steps);
    Inline.adapt(&mut plan, &mut Vec::new());
    plan.steps.iter().map(|step| format!("{}<{}", step.name, step.after.join(","))).collect()
}

fn step(name: &str, after: &[&str], payload: Payload) -> Step {
    Step::new(name, "flux", &Vec::from_iter(after.iter().map(ToString::to_string)), payload)
}

#[test]
fn each_secret_gets_a_step_and_later_steps_wait_for_all_of_them() {
    let secrets = Payload::secrets([secret("flux-system", "a"), secret("shop", "a")]);
    let steps = vec![
        step("first", &[], Payload::Objects(Vec::new())),
        step("secrets", &["first"], secrets),
        step("last", &["secrets"], Payload::Objects(Vec::new())),
    ];
    let expected =
        ["first<", "secrets-a<first", "secrets-shop-a<first", "last<secrets-a,secrets-shop-a"];
    assert_eq!(adapted(steps), expected);
}

#[test]
fn a_step_without_secrets_passes_its_dependencies_on() {
    let steps = vec![
        step("first", &[], Payload::Objects(Vec::new())),
        step("secrets", &["first"], Payload::secrets([])),
        step("last", &["secrets"], Payload::Objects(Vec::new())),
    ];
    assert_eq!(adapted(steps), ["first<", "last<first"]);
}
