//! Checks a kubeconfig before it is sealed for the hub, while it can still be read.

use crate::diagnostic::{Code, Diagnostic, Problem};
use crate::layout::KUBECONFIG_STEP;
use crate::plan::PlannedCluster;
use crate::secrets::Draft;
use crate::workspace::text;
use crate::yaml;

const EXTRACT: &str =
    "write the cluster's own with `kubectl config view --minify --flatten --context NAME`";

/// The fields that name a file, which the hub does not have.
const FILES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

pub fn check(bytes: &[u8]) -> Result<(), Problem> {
    let config =
        text::decode(bytes).ok().and_then(|text| yaml::parse(&text).ok()).unwrap_or_default();
    let clusters = config["clusters"].items();
    let users = config["users"].items();
    let has = |field: &str| {
        let mut parts = clusters
            .iter()
            .map(|each| &each["cluster"])
            .chain(users.iter().map(|each| &each["user"]));
        parts.any(|part| !part[field].is_null())
    };
    let (cause, remedy) = if clusters.is_empty() {
        ("this is not a kubeconfig", EXTRACT)
    } else if clusters.len() > 1 || users.len() > 1 {
        (
            "this kubeconfig has several clusters or users, and the hub would get them all and bootstrap the current one",
            EXTRACT,
        )
    } else if config["current-context"].text().is_empty() || FILES.into_iter().any(has) {
        ("this kubeconfig has no current context, or names a file that the hub lacks", EXTRACT)
    } else if has("exec") || has("auth-provider") {
        (
            "this kubeconfig logs in with a plugin, which Flux does not run",
            "give it a token or a client certificate, or use `cluster.kubeconfigConfigMap`",
        )
    } else {
        return Ok(());
    };
    Err(Problem { cause, remedy })
}

/// The secret source with the cluster's kubeconfig, if the hub gets that from Git.
pub fn source_of(planned: &PlannedCluster) -> Option<&str> {
    let step = planned.plan.steps.iter().find(|step| step.name == KUBECONFIG_STEP)?;
    step.secrets().first()?.secret_sources().pop().map(|(name, _)| name)
}

/// Checks each value of such a Secret.
pub fn check_all(draft: &Draft) -> Result<(), Diagnostic> {
    let result = draft.values().iter().try_for_each(|value| check(value.expose()));
    result.map_err(|Problem { cause, remedy }| Diagnostic::new(Code::INVALID_SECRET, cause, remedy))
}
