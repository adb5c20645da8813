//! What to do about the message of a controller, kubectl or helm. `apply` and `status` say the same.

use anyhow::{Error, anyhow};

use crate::plan::{Cluster, Payload, Step};

/// The API server's words for a login that it does not accept.
const REJECTED_LOGIN: [&str; 5] = [
    "provide credentials",
    "Unauthorized",
    "must be logged in",
    "getting credentials",
    "tls: expired certificate",
];
const UNREACHABLE: [&str; 4] = ["dial tcp", "i/o timeout", "x509", "was refused"];
const UNDECRYPTED: [&str; 2] = ["decrypt", "sops"];
const DEPENDENCY: &str = "dependency '";

/// Words of a message, and what to do about it. The first that fits is used.
type Remedies = [(&'static [&'static str], &'static str)];

const ON_HUB: &Remedies = &[
    (&[DEPENDENCY], "wait for that Kustomization, or look at its own message"),
    (&UNDECRYPTED, "give the hub the private key of one of `hub.recipients`"),
    (&REJECTED_LOGIN, "the cluster rejects the hub's login, so renew its kubeconfig on the hub"),
    (&["KubeConfig", "kubeconfig"], "check the cluster's kubeconfig on the hub"),
    (&UNREACHABLE, "check that the hub can reach the cluster with its kubeconfig"),
    (&["forbidden"], "give the account that Flux uses cluster-admin there"),
    (&["path not found"], "push the rendered package, and check `fleet.path`"),
    (&["post build", "envsubst", "substitut"], "check the keys of the Secret that the step copies"),
];

const ON_CLUSTER: &Remedies = &[
    (
        &UNDECRYPTED,
        "run `bootstrap-cluster rekey`, which seals the file to this cluster's key, and push",
    ),
    (&["path not found"], "push that folder, and check its `path` and `fleet.path`"),
    (&["post build", "envsubst", "substitut"], "give the variable a value in `vars`"),
    (&["suspended"], "run `flux resume` for it on the cluster"),
    (
        &["authentication required", "authorization failed"],
        "give the source a login that the repository accepts",
    ),
];

fn find(remedies: &Remedies, message: &str) -> Option<&'static str> {
    let known = remedies.iter().find(|(words, _)| has_any(message, words));
    known.map(|(_, remedy)| *remedy)
}

fn has_any(message: &str, words: &[&str]) -> bool {
    words.iter().any(|word| message.contains(word))
}

/// Whether the object only waits for another, which has the real cause.
pub fn is_secondary(message: &str) -> bool {
    message.contains(DEPENDENCY)
}

/// For a call with the user's own kubeconfig.
pub fn of_access(message: &str) -> &'static str {
    if has_any(message, &REJECTED_LOGIN) {
        return "the cluster rejects your login, so renew it in your kubeconfig";
    }
    "check the context in your kubeconfig, and that you can reach the cluster"
}

/// `what` could not be done, since kubectl has failed with `error`.
pub fn unreachable(what: &str, error: &Error) -> Error {
    let message = format!("{error:#}");
    anyhow!("{what}: {message}; {}", of_access(&message))
}

pub fn of_step(message: &str, step: &Step, cluster: &Cluster) -> String {
    let known = if cluster.layout.delivery.has_hub {
        find(ON_HUB, message)
    } else if message.starts_with("kubectl: ")
        && (has_any(message, &REJECTED_LOGIN) || has_any(message, &UNREACHABLE))
    {
        Some(of_access(message))
    } else if is_sync(step, cluster) {
        find(ON_CLUSTER, message)
    } else {
        None
    };
    if let Some(remedy) = known {
        return remedy.to_owned();
    }
    match step.chart().filter(|chart| chart.is_installed_once && cluster.layout.delivery.has_hub) {
        Some(chart) => {
            let name = chart.hub_name(&cluster.layout);
            format!(
                "check the chart and its pods; the hub takes a change only after `kubectl -n {} delete --ignore-not-found helmrelease/{name} helmrepository/{name} configmap/{name}-values`, which uninstalls nothing",
                cluster.hub.namespace
            )
        }
        None => usual(step, cluster).to_owned(),
    }
}

/// For one of the cluster's own sources or Kustomizations.
pub fn of_profile(message: &str) -> &'static str {
    find(ON_CLUSTER, message).unwrap_or("run `flux get all` and `flux events` on the cluster, and fix the manifests or the source that they name")
}

fn is_sync(step: &Step, cluster: &Cluster) -> bool {
    step.name == cluster.layout.sync_step()
}

fn usual(step: &Step, cluster: &Cluster) -> &'static str {
    match step.payload {
        _ if is_sync(step, cluster) => {
            "run `flux get all` on the cluster, and check the repository's URL, credentials and path"
        }
        _ if step.applies_flux() => {
            "look at Flux's pods on the cluster, which need nodes, a CNI and their images"
        }
        Payload::Chart(_) => {
            "check the chart's repository, version and values, and its pods on the cluster"
        }
        _ => "look at the object that the message names, with `kubectl describe`",
    }
}
