//! Fills in the `${NAME}` in one of the repository's definitions, as the cluster's Flux will.

use crate::api::flux::{NEVER_SUBSTITUTE, has_marker};
use crate::diagnostic::{Code, Diagnostic};
use crate::package::{FollowedObject, Package};
use crate::plan::substitution::{self, references_in};
use crate::plan::{Variable, Variables};
use crate::yaml::Node;

/// `part` is all of `owner`, or a part of it.
pub fn fill(
    mut part: Node,
    owner: &FollowedObject,
    of_config: &Variables,
    package: &Package<'_>,
) -> Result<Node, Diagnostic> {
    let Some(references) = references_in(&part) else { return Ok(part) };
    let mut variables = of_config.clone();
    for (name, value) in owner.variables.entries() {
        variables
            .0
            .insert(name.to_string(), Variable { text: value.text().to_owned(), is_typed: false });
    }
    let has_one_of_ours = references.iter().any(|each| variables.0.contains_key(&each.name));
    if has_marker(&owner.object, NEVER_SUBSTITUTE)
        || !(has_one_of_ours || package.repository().may_substitute)
    {
        return Ok(part);
    }
    for name in
        references.iter().map(|each| &each.name).filter(|name| !variables.0.contains_key(*name))
    {
        // A default would not apply on the cluster.
        if let Some(source) = package.repository().source_of(name) {
            let cause = format!(
                "on the cluster, `${{{name}}}` has its value from {} in {}",
                source.identity(),
                source.file
            );
            let remedy = "name a ConfigMap's file under `varsFrom`, or set it under `vars`, or for a chart replace that value with `valuesFrom`";
            return Err(Diagnostic::new(Code::UNKNOWN_VARIABLE, cause, remedy).in_file(&owner.file));
        }
    }
    substitution::fill(&mut part, &variables).map_err(|mut error| {
        if error.code == Some(Code::UNKNOWN_VARIABLE) {
            error.remedy = "set it under `vars` or `varsFrom`, or for a chart replace that value with `values` or `valuesFrom`".to_owned();
        }
        error.in_file(&owner.file)
    })?;
    Ok(part)
}
