//! The release that an entry asks for, by its own fields or by those of a HelmRelease.

use super::config::{ChartEntry, ChartOwner};
use super::from::{self, FromRelease};
use crate::api::core::is_builtin_namespace;
use crate::api::meta::StringMap;
use crate::config::checked::text_of;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::path;
use crate::plan::{Chart, Contribution};
use crate::sections::helm_values::ValuesFields;
use crate::sections::section::Context;

/// An OCI chart's address would have its name twice.
const UNVERIFIED_CHART: Code = Code::warning("unverified-chart");
const MAX_RELEASE_NAME_LENGTH: usize = 53;

pub struct Release {
    pub chart: Chart,
    pub timeout: Option<String>,
    pub namespace_labels: StringMap,
}

/// Returns `None` if it has reported why there is none.
pub fn resolve(
    entry: &ChartEntry,
    values: &ValuesFields<'_>,
    context: Context<'_>,
    contribution: &mut Contribution,
) -> Option<Release> {
    let field = values.field;
    let mut release = match &entry.from {
        Some(from) => {
            let read = from::read(entry, from, values, context, contribution);
            let FromRelease { release, namespace_labels } =
                contribution.accept(read.map_err(|error| error.at(field.key("from"))))?;
            Release { chart: release.chart, timeout: release.timeout, namespace_labels }
        }
        None => Release {
            chart: written_out(entry, field, contribution)?,
            timeout: None,
            namespace_labels: StringMap::new(),
        },
    };
    let chart = &mut release.chart;
    if let Some(name) = &entry.release_name {
        chart.release = name.to_string();
    }
    chart.ca_bundle = text_of(&entry.ca_bundle);
    chart.wait &= entry.wait;
    chart.uninstall = entry.uninstall;
    chart.is_only_crds = entry.only.is_some();
    if chart.is_only_crds || is_builtin_namespace(&chart.namespace) {
        release.namespace_labels.clear();
    }
    check(chart, field, contribution);
    check_owner(entry, chart, field, contribution);
    release.timeout = text_of(&entry.timeout).or(release.timeout);
    let labels = entry.namespace_labels.iter();
    release
        .namespace_labels
        .extend(labels.map(|(key, value)| (key.to_string(), value.to_string())));
    Some(release)
}

fn written_out(
    entry: &ChartEntry,
    field: &FieldPath,
    contribution: &mut Contribution,
) -> Option<Chart> {
    let mut required = |key: &'static str, value: Option<String>| {
        if value.is_none() {
            contribution.error(
                field.key(key),
                "a value is required",
                "add one, or name the repository's HelmRelease with `from`",
            );
        }
        value
    };
    let repository = required("repo", text_of(&entry.repo));
    let version = required("version", text_of(&entry.version));
    let namespace = required("namespace", text_of(&entry.namespace));
    let chart = Chart {
        repository: repository?,
        name: entry.chart.as_deref().unwrap_or(&entry.name).to_owned(),
        version: version?,
        release: entry.name.to_string(),
        namespace: namespace?,
        wait: true,
        is_installed_once: entry.owner == Some(ChartOwner::Cluster),
        ..Chart::default()
    };
    // Some registries do have the name twice, as in `karpenter/karpenter`.
    if entry.chart.is_none()
        && chart.repository.starts_with("oci://")
        && path::file_name(chart.repository.trim_end_matches('/')) == chart.name
    {
        let cause = format!(
            "the chart's name is added to this URL, which then ends in `{0}/{0}`",
            chart.name
        );
        let remedy = format!(
            "remove `/{0}` from it, or if that address is right, set `chart: {0}`",
            chart.name
        );
        contribution
            .diagnostics
            .push(Diagnostic::new(UNVERIFIED_CHART, cause, remedy).at(field.key("repo")));
    }
    Some(chart)
}

fn check_owner(
    entry: &ChartEntry,
    chart: &Chart,
    field: &FieldPath,
    contribution: &mut Contribution,
) {
    if entry.from.is_some() && entry.owner == Some(ChartOwner::Hub) {
        let cause = "the cluster's Flux upgrades the HelmRelease of `from`, and the two would overwrite each other";
        contribution.error(field.key("owner"), cause, "remove it");
    }
    if chart.uninstall && (chart.is_installed_once || chart.is_only_crds) {
        let cause = "what this entry installs belongs to the cluster";
        contribution.error(field.key("uninstall"), cause, "remove the entry, and delete it there");
    }
    if chart.is_installed_once
        && is_builtin_namespace(&chart.namespace)
        && !entry.namespace_labels.is_empty()
    {
        let cause = format!(
            "{} exists already, and with `owner: cluster` only a new namespace gets labels",
            chart.namespace
        );
        contribution.error(field.key("namespaceLabels"), &cause, "label it in a staged package");
    }
}

fn check(chart: &Chart, field: &FieldPath, contribution: &mut Contribution) {
    if chart.release.len() > MAX_RELEASE_NAME_LENGTH {
        contribution.error(
            field.key("releaseName"),
            "Helm allows at most 53 characters in a release's name",
            "shorten it",
        );
    }
    if chart.name.contains([':', ' '])
        || (chart.name.contains('/') && !chart.repository.starts_with("oci://"))
    {
        contribution.error(
            field.key("chart"),
            "must be only the chart's name",
            "put the rest in `repo` and `version`",
        );
    }
}
