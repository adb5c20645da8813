//! Whether an object on an API server is healthy, by the rules of kstatus, as Flux uses them.

use super::argocd::ApplicationSpec;
use super::flux::{KUSTOMIZATION_CRD, is_flux_group};
use super::flux_operator::FluxInstanceSpec;
use super::meta::Spec;
use super::{azure, helm, rollout, source};
use crate::krm::Identity;
use crate::yaml::Node;

/// The CRDs of the Flux and Azure objects that report their health, sorted by name.
pub const CRDS: [&str; 9] = [
    source::BUCKET_CRD,
    azure::EXTENSION_CRD,
    azure::CONFIGURATION_CRD,
    source::GIT_REPOSITORY_CRD,
    helm::RELEASE_CRD,
    helm::REPOSITORY_CRD,
    KUSTOMIZATION_CRD,
    azure::MANAGED_CLUSTER_CRD,
    source::OCI_REPOSITORY_CRD,
];

const NOT_SEEN: &str = "its controller has not reported on it yet";

/// The object's name and its [`problem`].
pub fn describe(object: &Node) -> Option<String> {
    Some(format!("{}: {}", Identity::of(object), problem(object)?))
}

/// Why it is not healthy. An object of a kind that has no status is healthy.
pub fn problem(object: &Node) -> Option<String> {
    let identity = Identity::of(object);
    let status = &object["status"];
    if !object["metadata"]["deletionTimestamp"].is_null() {
        return Some("it is being deleted".to_owned());
    }
    match (identity.group.as_str(), identity.kind.as_str()) {
        ("apps", "Deployment") => rollout::of_deployment(object),
        ("apps", "StatefulSet") => rollout::of_stateful_set(object),
        ("apps", "DaemonSet") => rollout::of_daemon_set(object),
        ("batch", "Job") if is_true(object, "Failed") => Some(message_of(object, "Failed")),
        ("batch", "Job") => {
            (!is_true(object, "Complete")).then(|| "it has not completed".to_owned())
        }
        ("", "Pod") if status["phase"].text() == "Succeeded" => None,
        ("", "Pod") => unmet(object, "Ready"),
        ("", "PersistentVolumeClaim") => {
            (status["phase"].text() != "Bound").then(|| "it is not bound".to_owned())
        }
        (_, "CustomResourceDefinition") => unmet(object, "Established"),
        _ if ApplicationSpec::describes(&identity) => {
            match (status["health"]["status"].text(), status["sync"]["status"].text()) {
                ("", _) => Some(NOT_SEEN.to_owned()),
                ("Healthy", sync) if sync != "Unknown" => None,
                (health, sync) => {
                    Some(format!("its health is {health}, and its sync status {sync}"))
                }
            }
        }
        (group, _) if is_flux_group(group) && object["spec"]["suspend"].is_true() => {
            Some("it is suspended".to_owned())
        }
        // These are only read by others, and get no status.
        (group, "Alert" | "Provider") if is_flux_group(group) => None,
        (_, "HelmRepository") if object["spec"]["type"].text() == "oci" => None,
        (group, _) if is_flux_group(group) || FluxInstanceSpec::describes(&identity) => {
            unmet(object, "Ready")
        }
        _ if !status["observedGeneration"].is_null() && !rollout::is_observed(object) => {
            Some(NOT_SEEN.to_owned())
        }
        _ if is_true(object, "Stalled") => Some(message_of(object, "Stalled")),
        _ if is_true(object, "Reconciling") => Some(message_of(object, "Reconciling")),
        _ => condition(object, "Ready").and_then(|_| unmet(object, "Ready")),
    }
}

/// Such a Job is done once it is gone.
pub fn removes_itself(object: &Node) -> bool {
    Identity::of(object).is("batch", "Job") && !object["spec"]["ttlSecondsAfterFinished"].is_null()
}

fn is_true(object: &Node, kind: &str) -> bool {
    condition(object, kind).is_some_and(|condition| condition["status"].text() == "True")
}

fn message_of(object: &Node, kind: &str) -> String {
    let message = condition(object, kind).map_or("", |condition| condition["message"].text());
    Vec::from_iter(message.split_whitespace()).join(" ")
}

pub fn condition<'o>(object: &'o Node, kind: &str) -> Option<&'o Node> {
    object["status"]["conditions"].items().iter().find(|each| each["type"].text() == kind)
}

fn unmet(object: &Node, kind: &str) -> Option<String> {
    let Some(condition) = condition(object, kind) else { return Some(NOT_SEEN.to_owned()) };
    let seen = &condition["observedGeneration"];
    match condition["status"].text() {
        "True" => (!seen.is_null() && *seen != object["metadata"]["generation"])
            .then(|| NOT_SEEN.to_owned()),
        _ => Some(message_of(object, kind)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_or_missing_status_is_not_healthy() {
        let source = "apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {generation: 2}";
        let deployment =
            "apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2}, spec: {replicas: 1}";
        let ready = |generation| {
            format!(
                "status: {{conditions: [{{type: Ready, status: 'True', observedGeneration: {generation}}}]}}"
            )
        };
        let available = |generation| {
            format!(
                "status: {{observedGeneration: {generation}, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}}"
            )
        };
        for (object, is_healthy) in [
            ("apiVersion: v1, kind: ConfigMap".to_owned(), true),
            (source.to_owned(), false),
            (format!("{source}, {}", ready(1)), false),
            (format!("{source}, {}", ready(2)), true),
            (format!("{deployment}, {}", available(1)), false),
            (format!("{deployment}, {}", available(2)), true),
        ] {
            assert_eq!(
                problem(&crate::yaml::parse(&format!("{{{object}}}")).unwrap()).is_none(),
                is_healthy,
                "{object}"
            );
        }
    }
}
