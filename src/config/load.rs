//! From configs to the clusters that they name.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::cluster::ClusterConfig;
use super::discover;
use super::document::{ConfigInput, Document};
use super::placeholders::Placeholders;
use super::reader::{Reader, spec_fields};
use super::rules;
use super::section_table::SectionTable;
use super::spec::{NO_CLUSTER, read_spec};
use crate::api::names::MAX_NAME_LENGTH;
use crate::diagnostic::{Code, Diagnostic};
use crate::package::Package;
use crate::plan::Allowances;

/// `C` is a cluster at some stage of the pipeline.
pub struct Fleet<C> {
    pub clusters: Vec<C>,
    /// The Secrets that the configs name to be sealed, whether or not this run uses them.
    pub secret_sources: BTreeSet<String>,
    pub allowances: Allowances,
}

/// Returns `None` if any field is invalid. Errors between valid fields do not prevent a result, so
/// that they are reported together with those that planning finds.
pub fn load<S: SectionTable>(
    inputs: Vec<ConfigInput>,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Fleet<ClusterConfig<S>>> {
    let package_name = discover::package_name(package)
        .filter(|name| name.len() <= MAX_NAME_LENGTH && rules::relative_path(name).is_ok());
    let placeholders = Placeholders { scope: NO_CLUSTER, package: package_name.as_deref() };
    let mut reader = Reader::new::<S>(package.host, placeholders);
    let mut clusters: Vec<ClusterConfig<S>> = Vec::new();
    for input in inputs {
        if let Some(document) = Document::open(input, &spec_fields::<S>(), &mut reader.errors) {
            clusters.extend(read_spec(&Arc::new(document), package, &mut reader, diagnostics));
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
    is_valid.then_some(Fleet { clusters, secret_sources: reader.secret_sources, allowances })
}
