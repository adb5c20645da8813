//! What only `apply` can do.

use std::collections::HashSet;

use crate::api::version;
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::values::ValuesSource;
use crate::plan::{Chart, Origin, Step};

const USE_APPLY: &str = "use `delivery: direct`";

pub fn check(step: &Step) -> Vec<Diagnostic> {
    let from_env = step.secrets().iter().filter(|secret| matches!(secret.origin, Origin::Env(_)));
    let mut errors = Vec::from_iter(
        from_env.map(|secret| Origin::env_needs_apply().at(secret.field.key("env"))),
    );
    if let Some((cause, remedy)) = step.chart().and_then(limit_of) {
        errors.push(Diagnostic::new(Code::UNSUPPORTED, cause, remedy).at(&step.field));
    }
    errors
}

/// The cause and the remedy, if a HelmRelease on the hub cannot install the chart as it is asked to.
fn limit_of(chart: &Chart) -> Option<(String, String)> {
    let is_hub_secret =
        |source: &ValuesSource| matches!(source, ValuesSource::HubSecret { is_provided: true, .. });
    let needs_keys =
        chart.options.verify.as_ref().is_some_and(|verify| verify["secretRef"].is_map());
    let (cause, remedy) = if chart.is_only_crds {
        ("a hub can only install a whole chart", "put the CRDs in a staged package")
    } else if chart.digest.is_some() {
        ("a hub cannot install a chart by its digest", "set `version`")
    } else if needs_keys {
        (
            "the hub does not have the keys that check this chart's signature",
            "set `repo` to install it unchecked",
        )
    } else if chart.is_installed_once && !version::is_exact(&chart.version) {
        (
            "the hub would upgrade the release whenever its range has a new version",
            "set `version` to one release",
        )
    } else if chart.is_installed_once && chart.values_from.iter().any(is_hub_secret) {
        (
            "the hub would upgrade the release whenever its Secret with values changes",
            "copy single values with `targetPath`, use `seal`",
        )
    } else {
        return None;
    };
    Some((
        format!("{cause} ({} {})", chart.name, chart.version),
        format!("{remedy}, or {USE_APPLY}"),
    ))
}

/// A hub keeps the records of all charts that it installs once in one namespace.
pub fn check_release_names(steps: &[Step]) -> Vec<Diagnostic> {
    let mut releases = HashSet::new();
    let mut errors = Vec::new();
    for step in steps {
        if let Some(chart) = step.chart().filter(|chart| chart.is_installed_once)
            && !releases.insert(&chart.release)
        {
            let cause = format!("a hub can hand over only one release named {}", chart.release);
            errors.push(
                Diagnostic::new(
                    Code::DUPLICATE_NAME,
                    cause,
                    "give one of them another release name",
                )
                .at(&step.field),
            );
        }
    }
    errors
}
