//! An entry that points at one of the repository's HelmReleases.

use super::config::ChartEntry;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::{Spec, StringMap};
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::krm::{Identity, ObjectExt};
use crate::package::{Followed, FollowedObject, Package};
use crate::plan::{Cluster, Contribution};
use crate::sections::helm_passwords;
use crate::sections::helm_release::{self, DefinedRelease, Overrides};
use crate::sections::helm_values::ValuesFields;
use crate::sections::section::Context;
use crate::yaml::Node;

pub struct FromRelease {
    pub release: DefinedRelease,
    /// Those of the release's Namespace, if the repository has one.
    pub namespace_labels: StringMap,
}

pub fn read(
    entry: &ChartEntry,
    from: &str,
    values: &ValuesFields<'_>,
    Context { cluster, package, .. }: Context<'_>,
    contribution: &mut Contribution,
) -> Result<FromRelease, Diagnostic> {
    let place = cluster.layout.in_package(from);
    let around = package.applied_at(&place, &cluster.layout)?;
    let overrides = Overrides {
        repository: entry.repo.as_deref(),
        chart: entry.chart.as_deref(),
        version: entry.version.as_deref(),
        namespace: entry.namespace.as_deref(),
        values: Some(values),
    };
    let chosen = choose(&around, &entry.name, &place)?;
    let release = helm_release::read(chosen, &around, &overrides, &cluster.variables, package)?;
    check_secrets(entry, &release, cluster).map_err(|error| error.in_file(&chosen.file))?;

    let field = values.field;
    if let Some(values) = &release.chart.values {
        helm_passwords::check_file(values, &field.key("from"), &chosen.file, cluster, contribution);
    }
    contribution.input_files.extend(around.files.iter().chain(&release.source_file).cloned());
    let namespace_labels = labels_of(&release.chart.namespace, &around, package);
    Ok(FromRelease { release, namespace_labels })
}

/// The only HelmRelease, or else the one with the entry's name.
fn choose<'f>(
    around: &'f Followed,
    name: &str,
    place: &str,
) -> Result<&'f FollowedObject, Diagnostic> {
    let all = Vec::from_iter(
        around.objects.iter().filter(|each| HelmReleaseSpec::describes(&each.identity())),
    );
    let named = Vec::from_iter(all.iter().copied().filter(|each| each.was_named(name)));
    match (&all[..], &named[..]) {
        ([only], _) | (_, [only]) => Ok(only),
        ([], _) => {
            let cause = format!("{place} has no HelmRelease");
            Err(Diagnostic::new(
                Code::MISSING_INPUT,
                cause,
                "name the folder or the file that has it",
            ))
        }
        _ => {
            let names = Vec::from_iter(all.iter().map(|each| each.object.name()));
            let cause =
                format!("{place} has several HelmReleases: {}", abbreviate(&names, 8).join(", "));
            Err(Diagnostic::new(
                Code::DUPLICATE_NAME,
                cause,
                "give the entry the name of one, or name its own folder",
            ))
        }
    }
}

/// A new cluster has none of the Secrets that the HelmRelease reads there.
fn check_secrets(
    entry: &ChartEntry,
    release: &DefinedRelease,
    cluster: &Cluster,
) -> Result<(), Diagnostic> {
    let missing =
        |cause: String, remedy: &str| Err(Diagnostic::new(Code::MISSING_INPUT, cause, remedy));
    if let Some(secret) = release.values_secrets.first()
        && entry.values_from.is_none()
        && entry.only.is_none()
    {
        return missing(
            format!(
                "the HelmRelease takes values from the Secret {secret}, which a new cluster does not have yet"
            ),
            "give them in `valuesFrom`, or write `valuesFrom: []` to install without them",
        );
    }
    // helm has the user's own logins, and trusts what the workstation does.
    if !cluster.layout.delivery.has_hub {
        return Ok(());
    }
    if let Some(secret) = release.login_secret.as_ref()
        && entry.auth.is_none()
    {
        return missing(
            format!(
                "the chart's source logs in with the Secret {secret}, which the hub does not have"
            ),
            "set `auth`",
        );
    }
    if let Some(secret) = release.ca_secret.as_ref()
        && entry.ca_bundle.is_none()
    {
        return missing(
            format!(
                "the chart's source trusts the CA in the Secret {secret}, which the hub does not have"
            ),
            "set `caBundle`",
        );
    }
    Ok(())
}

/// Only those of Pod Security, which decide whether the chart's pods may start.
fn labels_of(namespace: &str, around: &Followed, package: &Package<'_>) -> StringMap {
    let identity = Identity::new("v1", "Namespace", "", namespace);
    let labels_in = |objects: Vec<&FollowedObject>| {
        let namespaces = objects.into_iter().filter(|each| each.identity() == identity);
        Vec::from_iter(namespaces.map(|each| pod_security_labels(&each.object)))
    };
    let mut all = labels_in(around.objects.iter().collect());
    if all.is_empty() {
        all = labels_in(package.repository().named(namespace));
    }
    // One elsewhere may be another cluster's.
    all.dedup();
    if all.len() == 1 { all.remove(0) } else { StringMap::new() }
}

fn pod_security_labels(namespace: &Node) -> StringMap {
    let labels = namespace["metadata"]["labels"].entries().iter();
    let wanted = labels.filter(|(key, _)| key.starts_with("pod-security.kubernetes.io/"));
    wanted.map(|(key, value)| (key.to_string(), value.text().to_owned())).collect()
}
