//! The ConfigMap and the Secrets whose keys Flux fills in for `${NAME}`.

use super::config::Flux;
use crate::api::core::ConfigMap;
use crate::api::flux::{PostBuild, SubstituteReference, WATCH};
use crate::api::meta::{ObjectMeta, StringMap};
use crate::config::types::SecretSource;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::layout::Layout;
use crate::plan::substitution::is_variable_name;
use crate::plan::{Cluster, Contribution, Secret};
use crate::sections::credentials::SecretUsage;
use crate::sections::section::Context;

const FIELD: &str = "flux.substituteFrom";

pub fn config_map(cluster: &Cluster) -> ConfigMap {
    let layout = &cluster.layout;
    let metadata = ObjectMeta::new(layout.variables(), layout.flux_namespace()).labelled(WATCH);
    ConfigMap { metadata, data: cluster.variables.to_map() }
}

/// A later source wins, so the Secrets come last.
pub fn post_build(section: &Flux, layout: &Layout) -> PostBuild {
    let mut substitute_from =
        vec![SubstituteReference { kind: "ConfigMap", name: layout.variables().to_owned() }];
    let secrets = section.substitute_from.iter().map(|source| name_of(source, layout));
    substitute_from.extend(secrets.map(|name| SubstituteReference { kind: "Secret", name }));
    PostBuild { substitute: StringMap::new(), substitute_from }
}

/// The valid Secrets of `flux.substituteFrom`.
pub fn secrets(
    section: &Flux,
    context: Context<'_>,
    contribution: &mut Contribution,
) -> Vec<Secret> {
    let entries = FieldPath::from(FIELD).entries(&section.substitute_from);
    entries
        .filter_map(|(field, source)| contribution.accept(secret(source, &field, context)))
        .collect()
}

fn secret(
    source: &SecretSource,
    field: &FieldPath,
    Context { cluster, package, .. }: Context<'_>,
) -> Result<Secret, Diagnostic> {
    if source.copy.is_some() && source.keys.is_none() {
        let error = Diagnostic::new(
            Code::INVALID_FIELD,
            "a value is required",
            "list the variables to copy",
        );
        return Err(error.at(field.key("keys")));
    }
    let layout = &cluster.layout;
    let metadata =
        ObjectMeta::new(&name_of(source, layout), layout.flux_namespace()).labelled(WATCH);
    let secret = SecretUsage::LOGIN.secret(source, metadata, field)?;
    let keys = secret.keys(cluster, package).unwrap_or_default();
    let Some(key) = keys.iter().find(|key| !is_variable_name(key)) else { return Ok(secret) };
    let cause = format!(
        "the key `{key}` cannot be a variable, and Flux fails on it even if nothing uses it"
    );
    Err(Diagnostic::new(Code::INVALID_SECRET, cause, "use only letters, digits and `_`").at(field))
}

/// The Secret keeps its name on the cluster, so that the user's own Kustomizations can name it.
fn name_of(source: &SecretSource, layout: &Layout) -> String {
    let name = source.seal.as_deref().or(source.copy.as_deref());
    name.map_or_else(|| source.name_or(&layout.secret_variables()), str::to_owned)
}
