//! Any Helm chart, as a step.

mod config;
#[cfg(test)]
mod tests;

use self::config::ChartEntry;
use super::credentials::SecretUsage;
use super::helm_values::ValuesFields;
use super::section::{Context, Section};
use super::{helm, plain_http};
use crate::api::flux::WATCH;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::path;
use crate::plan::{Capability, Chart, Contribution, Step};
use crate::yaml::Node;

const UNVERIFIED_CHART: Code = Code::warning("unverified-chart");
const MAX_RELEASE_NAME_LENGTH: usize = 53;

pub type Charts = Vec<ChartEntry>;

impl Section for Charts {
    const REPLACES_DEFAULT: bool = false;

    fn plan(&self, context: Context<'_>) -> Contribution {
        let mut contribution = Contribution::new(context.cluster);
        for (field, entry) in FieldPath::from("charts").entries(self) {
            add_step(entry, field, context, &mut contribution);
        }
        contribution
    }

    fn expand_shorthand(tree: &mut Node) {
        if tree.is_null() {
            *tree = Node::List(Vec::new());
        }
    }
}

fn add_step(
    entry: &ChartEntry,
    field: FieldPath,
    context: Context<'_>,
    contribution: &mut Contribution,
) {
    let mut after: Vec<String> = entry.depends_on.iter().map(ToString::to_string).collect();

    if entry.auth.is_some() {
        plain_http::check(&entry.repo, field.key("repo"), contribution);
    }
    let cluster = context.cluster;
    let auth_step = format!("{}-auth", entry.name);
    let auth_secret = entry.auth.as_ref().map(|auth| {
        let name = cluster.layout.hub_object(&auth_step);
        let secret = SecretUsage::BASIC_AUTH.secret(
            auth,
            cluster.hub.metadata(&name).labelled(WATCH),
            field.key("auth"),
        );
        if let Some(secret) = contribution.accept(secret) {
            after.extend(contribution.add(Step::on_hub(&auth_step, secret)));
        }
        name
    });
    let chart = Chart {
        repository: entry.repo.to_string(),
        name: entry.chart.as_deref().unwrap_or(&entry.name).to_owned(),
        version: entry.version.to_string(),
        release: entry.release_name.as_deref().unwrap_or(&entry.name).to_owned(),
        namespace: entry.namespace.to_string(),
        auth_secret,
        wait: entry.wait,
        uninstall: entry.uninstall,
        ..Chart::default()
    };
    check(&chart, &field, contribution);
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
    // Under its old name, the step could apply this commit with its old spec, and then wait for its
    // whole timeout for a release that is gone.
    let step_name =
        if entry.uninstall { format!("{}-uninstall", entry.name) } else { entry.name.to_string() };
    let fields = ValuesFields {
        step: &step_name,
        field: &field,
        values_from: &entry.values_from,
        values: entry.values.as_ref(),
    };
    let mut step = helm::step(chart, &fields, &after, context, contribution);
    // A cloud controller, for one, cannot start without its token.
    step.requires.push(Capability::EarlySecrets(entry.namespace.to_string()));
    contribution.add(Step {
        before: entry.before.iter().map(ToString::to_string).collect(),
        is_user_ordered: true,
        timeout: entry
            .timeout
            .as_ref()
            .map_or(step.timeout.clone(), |timeout| timeout.to_string().into()),
        ..step
    });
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
