//! The rule that a chart's values, and variables, have no password or token in clear.

use crate::api::helm_passwords::find;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::plan::{Cluster, Contribution};
use crate::yaml::Node;

/// The way out for the values of a chart that we install.
pub const USE_VALUES_FROM: &str = "put it in a Secret, and name that in `valuesFrom`, as in `{seal: NAME, key: KEY, targetPath: PATH}`";

/// Values of the config, at `field`.
pub fn check(
    values: &Node,
    field: &FieldPath,
    remedy: &str,
    cluster: &Cluster,
    contribution: &mut Contribution,
) {
    for path in find(values) {
        let cause = "this looks like a password or token, and would be in Git in clear";
        let error = Diagnostic::new(Code::CLEAR_SECRET, cause, remedy).at(field.join(&path));
        if !report(error, &FieldPath::default(), cluster, contribution) {
            return;
        }
    }
}

/// Values of the ConfigMap in `file`, which the entry at `field` names.
pub fn check_file(
    values: &Node,
    field: &FieldPath,
    file: &str,
    cluster: &Cluster,
    contribution: &mut Contribution,
) {
    for path in find(values) {
        let cause =
            format!("`{path}` looks like a password or token, and would be in Git in clear");
        let error = Diagnostic::new(Code::CLEAR_SECRET, cause, USE_VALUES_FROM);
        if !report(error.at(field).in_file(file), &path, cluster, contribution) {
            return;
        }
    }
}

/// `allow` names the field as the message does, and then `inner`. Returns whether to go on.
fn report(
    error: Diagnostic,
    inner: &FieldPath,
    cluster: &Cluster,
    contribution: &mut Contribution,
) -> bool {
    if contribution.accept(cluster.variables.budget().spend_on_message(&error)).is_none() {
        return false;
    }
    let subject = cluster.location.locate(error.clone()).field.join(inner);
    contribution.diagnostics.push(error.unless_allowed(subject.to_string()));
    true
}

/// Variables are written to Git in clear, also those from a file that Git ignores.
pub fn check_variables(cluster: &Cluster) -> Contribution {
    let mut contribution = Contribution::new(cluster);
    if cluster.variables.are_set() {
        let remedy = "leave it out of `vars` and `varsFrom`, and give it with `flux.substituteFrom` or a chart's `valuesFrom`";
        for name in find(&Node::pairs(cluster.variables.to_map())) {
            let cause = format!(
                "the variable `{name}` looks like a password or token, and would be in Git in clear"
            );
            let error = Diagnostic::new(Code::CLEAR_SECRET, cause, remedy)
                .at("vars")
                .unless_allowed(format!("vars.{name}"));
            contribution.render_diagnostics.push(error);
        }
    }
    contribution
}
