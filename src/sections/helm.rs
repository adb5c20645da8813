//! A Helm chart as a step, for every section that installs one.

use super::helm_values::{self, ValuesFields};
use super::section::Context;
use crate::api::version::VersionRange;
use crate::krm::path;
use crate::layout::HANDOVER_NAMESPACE;
use crate::plan::{Capability, Chart, Contribution, Payload, Readiness, Step};

/// Gives `chart` its values, and plans the steps that deliver the secret ones. The map that has the
/// values has `repo` and `version` too.
pub fn step(
    mut chart: Chart,
    fields: &ValuesFields<'_>,
    after: &[String],
    context: Context<'_>,
    contribution: &mut Contribution,
) -> Step {
    let field = fields.field;
    if chart.digest.is_none() && VersionRange::parse(&chart.version).is_none() {
        contribution.error(
            field.key("version"),
            "invalid chart version",
            "write it like `1.2.3` or `1.2.x`",
        );
    }
    if path::file_name(&chart.repository) == "index.yaml" || chart.repository.ends_with(".tgz") {
        contribution.error(
            field.key("repo"),
            "this is a file, and not a Helm repository",
            "give the URL that `helm repo add` takes",
        );
    }
    let mut after = after.to_vec();
    // Uninstalling needs no values, and its HelmRelease never becomes ready.
    let mut readiness = Readiness::Applied;
    let mut requires = vec![Capability::Kubeconfig];
    let mut prefers = Vec::new();
    let mut provides = Vec::new();
    if !chart.uninstall {
        let values = helm_values::plan(&chart, fields, context, contribution);
        chart.values_from = values.sources;
        chart.values = values.own;
        after.extend(values.after);
        readiness = Readiness::AllHealthy;
        prefers.push(Capability::PreparedNamespace(chart.namespace.clone()));
        // A HelmRelease for a cluster that cannot be reached backs off for up to 15 minutes, and its
        // step holds one of the hub's workers. So it waits for a step that fails at once.
        if context.cluster.layout.delivery.has_hub {
            contribution.create_namespace(&chart.namespace);
            requires.push(Capability::EmptyNamespace(chart.namespace.clone()));
            if chart.is_installed_once {
                contribution.create_namespace(HANDOVER_NAMESPACE);
            }
        }
        if !chart.is_only_crds {
            provides.push(Capability::Chart(chart.name.clone()));
        }
    }
    let step = Step::new(fields.step, field, &after, Payload::Chart(Box::new(chart)));
    Step { readiness, provides, requires, prefers, timeout: "10m".into(), ..step }
}
