//! From configs to the clusters that they name.

use std::collections::HashSet;
use std::sync::Arc;

use super::cluster::ClusterConfig;
use super::document::{ConfigInput, Document};
use super::naming::Naming;
use super::placeholders::Placeholders;
use super::reader::{Reader, spec_fields};
use super::section_table::SectionTable;
use super::spec::{NO_CLUSTER, read_spec};
use crate::diagnostic::{Code, Diagnostic};
use crate::package::Package;
use crate::plan::{Allowances, InputNames};

pub struct Loaded<S> {
    pub clusters: Vec<ClusterConfig<S>>,
    pub inputs: InputNames,
    pub allowances: Allowances,
    pub is_blueprint: bool,
}

/// Returns `None` if any field is invalid. Errors between valid fields do not prevent a result, so
/// that they are reported together with those that planning finds.
pub fn clusters<S: SectionTable>(
    inputs: Vec<ConfigInput>,
    package: &Package<'_>,
    preview: Option<&str>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Loaded<S>> {
    let naming = Naming::of(package, preview);
    let placeholders = Placeholders { scope: NO_CLUSTER, package: naming.package_name.as_deref() };
    let mut reader = Reader::new::<S>(package.host, placeholders);
    let mut clusters: Vec<ClusterConfig<S>> = Vec::new();
    for input in inputs {
        if let Some(document) = Document::open(input, &spec_fields::<S>(), &mut reader.errors) {
            clusters.extend(read_spec(
                &Arc::new(document),
                package,
                &naming,
                &mut reader,
                diagnostics,
            ));
        }
    }
    let mut names = HashSet::new();
    clusters.retain(|ClusterConfig { cluster, .. }| {
        let is_new = names.insert(cluster.name.clone());
        if !is_new {
            let cause = format!("duplicate cluster name `{}`", cluster.name);
            let error =
                Diagnostic::new(Code::DUPLICATE_NAME, cause, "give each cluster its own name");
            diagnostics.push(cluster.location.locate(error.at("cluster.name")));
        }
        is_new
    });
    let is_valid = reader.errors.is_empty();
    diagnostics.append(&mut reader.errors);
    let by_cluster = clusters.iter().map(|ClusterConfig { cluster, .. }| {
        (cluster.name.clone(), cluster.settings.allow.allowances())
    });
    let allowances = Allowances::new(by_cluster, reader.allowances);
    let is_blueprint =
        reader.has_placeholder && naming.clone_name().is_none() && clusters.is_empty();
    is_valid.then_some(Loaded { clusters, inputs: reader.inputs, allowances, is_blueprint })
}
