//! What only a hub can do.

use crate::diagnostic::{Code, Diagnostic};
use crate::plan::{Capability, Folder, Payload, Step, Target};

const USE_HUB: &str = "use `delivery: folders` or `inline`";

pub fn check(step: &Step, steps: &[Step]) -> Vec<Diagnostic> {
    let error = |cause: &str, remedy: &str| {
        vec![Diagnostic::new(Code::UNSUPPORTED, cause, remedy).at(&step.field)]
    };
    match &step.payload {
        _ if is_charts_login(step, steps) => Vec::new(),
        _ if step.target == Target::Hub
            || step.requires.iter().any(|each| matches!(each, Capability::HubOperator(_))) =>
        {
            error("this creates objects on a hub, and there is none", USE_HUB)
        }
        Payload::Chart(chart) if chart.auth_secret.is_some() => error(
            "`apply` runs helm with your own logins, and passes it no password",
            "remove `auth`, and run `helm registry login` or `helm repo add`",
        ),
        Payload::Chart(chart) if chart.options.verify.is_some() => error(
            "the chart's source checks its signature, which helm cannot",
            &format!("set `repo` to install it unchecked, or {USE_HUB}"),
        ),
        Payload::Chart(chart)
            if !chart.options.post_renderers.is_empty() && !chart.is_only_crds =>
        {
            error(
                "the HelmRelease has `postRenderers`, which only Flux runs",
                &format!(
                    "write the entry out, with `owner: cluster` in place of `from`, or {USE_HUB}"
                ),
            )
        }
        Payload::Artifact(artifact) if artifact.access.verify.is_some() => error(
            "`flux pull artifact` cannot check a signature",
            &format!("remove `verify`, or {USE_HUB}"),
        ),
        Payload::Folder(Folder { source: Some(_), .. }) => error(
            "this source is on a hub, and there is none",
            "copy the folder into this repository",
        ),
        _ => {
            let copies = step.secrets().iter().filter(|secret| secret.copied_from().is_some());
            let remedy = "put the Secret in the package and write `seal: NAME`, or use `env`";
            copies
                .map(|secret| {
                    Diagnostic::new(Code::UNSUPPORTED, "there is no hub to copy from", remedy)
                        .at(&secret.field)
                })
                .collect()
        }
    }
}

/// Whether the step delivers a chart's credentials. The chart's step reports that error.
fn is_charts_login(step: &Step, steps: &[Step]) -> bool {
    let reads = |name: &String| {
        steps.iter().any(|other| matches!(&other.payload, Payload::Chart(chart) if chart.auth_secret.as_ref() == Some(name)))
    };
    step.secrets().iter().any(|secret| step.target == Target::Hub && reads(&secret.metadata.name))
}
