//! Any Helm chart, as a step.

mod config;
mod from;
mod release;
#[cfg(test)]
mod tests;

use self::config::ChartEntry;
use self::release::Release;
use super::credentials::SecretUsage;
use super::helm_values::ValuesFields;
use super::section::{Context, Section};
use super::{helm, plain_http};
use crate::api::flux::WATCH;
use crate::diagnostic::FieldPath;
use crate::plan::{Capability, Chart, Contribution, NamespaceLabels, Payload, Step};
use crate::yaml::Node;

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
    // Under its old name, the step could apply this commit with its old spec, and then wait for its
    // whole timeout for a release that is gone.
    let step_name =
        if entry.uninstall { format!("{}-uninstall", entry.name) } else { entry.name.to_string() };
    let fields = ValuesFields {
        step: &step_name,
        field: &field,
        values_from: entry.values_from.as_deref().unwrap_or_default(),
        values: entry.values.as_ref(),
    };
    let mut after: Vec<String> = entry.depends_on.iter().map(ToString::to_string).collect();
    let mut step = match release::resolve(entry, &fields, context, contribution) {
        Some(Release { mut chart, timeout, namespace_labels }) => {
            after.extend(add_login(entry, &mut chart, &field, context, contribution));
            // A cloud controller, for one, cannot start without its token.
            let mut requires = vec![Capability::EarlySecrets(chart.namespace.clone())];
            if !namespace_labels.is_empty() && !chart.uninstall {
                let labels = NamespaceLabels {
                    labels: namespace_labels,
                    are_kept: !chart.is_installed_once,
                };
                contribution.label_namespace(&chart.namespace, labels);
                requires.push(Capability::EmptyNamespace(chart.namespace.clone()));
            }
            let mut step = helm::step(chart, &fields, &after, context, contribution);
            step.requires.extend(requires);
            step.timeout = timeout.map_or(step.timeout, Into::into);
            step
        }
        // Its error is reported, and the steps that name it should not fail for that too.
        None => Step::new(&step_name, &field, &after, Payload::Objects(Vec::new())),
    };
    step.before = entry.before.iter().map(ToString::to_string).collect();
    step.is_user_ordered = true;
    contribution.add(step);
}

/// Returns the step that puts the repository's credentials on the hub, if there is one.
fn add_login(
    entry: &ChartEntry,
    chart: &mut Chart,
    field: &FieldPath,
    Context { cluster, .. }: Context<'_>,
    contribution: &mut Contribution,
) -> Vec<String> {
    let Some(auth) = &entry.auth else { return Vec::new() };
    plain_http::check(&chart.repository, field.key("repo"), contribution);
    if auth.existing.is_some() && cluster.layout.delivery.has_hub {
        contribution.error(
            field.key("auth"),
            "the hub pulls this chart, and so needs the Secret itself",
            "use `copy` or `seal`",
        );
        return Vec::new();
    }
    let step = format!("{}-auth", entry.name);
    let name = auth.name_or(&cluster.layout.hub_object(&step));
    let secret = SecretUsage::BASIC_AUTH.secret(
        auth,
        cluster.hub.metadata(&name).labelled(WATCH),
        field.key("auth"),
    );
    chart.auth_secret = Some(name);
    contribution
        .accept(secret)
        .map_or(Vec::new(), |secret| contribution.add(Step::on_hub(&step, secret)))
}
