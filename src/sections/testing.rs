//! Plans a spec for the sections' unit tests.

use super::table::{Sections, plan};
use crate::config::load;
use crate::diagnostic::Diagnostic;
use crate::package::Package;
use crate::plan::{Payload, Plan};
use crate::testing::config;
use crate::yaml::Node;

pub const FLEET: &str = "fleet: {url: 'https://example.com/fleet.git'}\n";

/// Plans the cluster `edge` in a package with `files`. Panics if a field of `spec` is invalid.
pub fn plan_with(spec: &str, files: &[(&str, &str)]) -> (Plan, Vec<Diagnostic>) {
    let package = Package::of_files(files);
    let mut diagnostics = Vec::new();
    let fleet = load::<Sections>(vec![config(spec)], &package, None, &mut diagnostics);
    let config = &fleet.unwrap_or_else(|| panic!("{diagnostics:?}")).clusters[0];
    let plan = plan(config, &package, &mut diagnostics);
    let diagnostics = plan.cluster.locate_all(diagnostics);
    (plan, diagnostics)
}

#[track_caller]
pub fn valid_plan(spec: &str) -> Plan {
    let (plan, diagnostics) = plan_with(spec, &[]);
    assert_eq!(diagnostics, []);
    plan
}

/// Each step as `name`, or as `name<first,second` with its dependencies.
pub fn order(plan: &Plan) -> Vec<String> {
    let steps = plan.steps.iter().map(|step| format!("{}<{}", step.name, step.after.join(",")));
    steps.map(|step| step.trim_end_matches('<').to_owned()).collect()
}

#[track_caller]
pub fn order_of(spec: &str) -> Vec<String> {
    order(&valid_plan(spec))
}

pub fn error_fields(spec: &str) -> Vec<String> {
    let errors = plan_with(spec, &[]).1.into_iter().filter(Diagnostic::is_error);
    errors.map(|error| error.field.to_string()).collect()
}

/// The first object of a step.
#[track_caller]
pub fn object_of(plan: &Plan, step: &str) -> Node {
    match &plan.steps.iter().find(|known| known.name == step).unwrap().payload {
        Payload::Objects(objects) => objects[0].to_node(),
        _ => panic!("the step {step} has no objects"),
    }
}
