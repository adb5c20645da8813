//! Whether an object on an API server is healthy.

use super::argocd::ApplicationSpec;
use super::flux::{KUSTOMIZATION_CRD, is_flux_group};
use super::flux_operator::FluxInstanceSpec;
use super::meta::Spec;
use super::{azure, helm, source};
use crate::krm::Identity;
use crate::yaml::Node;

/// The CRDs of the Flux and Azure objects that report their health, sorted by name.
pub const CRDS: [&str; 8] = [
    source::BUCKET_CRD,
    azure::EXTENSION_CRD,
    azure::CONFIGURATION_CRD,
    source::GIT_REPOSITORY_CRD,
    helm::RELEASE_CRD,
    helm::REPOSITORY_CRD,
    KUSTOMIZATION_CRD,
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
    let count = |node: &Node| node.text().parse::<i64>().unwrap_or(0);
    let is_current =
        count(&status["observedGeneration"]) >= count(&object["metadata"]["generation"]);
    let pods = |wanted: &Node, fields: [&str; 2]| {
        let ready = fields.map(|field| count(&status[field])).into_iter().min().unwrap_or(0);
        (!is_current || ready < count(wanted))
            .then(|| format!("{ready} of {} pods are ready", count(wanted)))
    };
    match (identity.group.as_str(), identity.kind.as_str()) {
        ("apps", "Deployment") => {
            pods(&object["spec"]["replicas"], ["updatedReplicas", "availableReplicas"])
        }
        ("apps", "StatefulSet") => {
            pods(&object["spec"]["replicas"], ["updatedReplicas", "readyReplicas"])
        }
        ("apps", "DaemonSet") => {
            pods(&status["desiredNumberScheduled"], ["updatedNumberScheduled", "numberAvailable"])
        }
        ("batch", "Job") => unmet(object, "Complete"),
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
        _ => condition(object, "Ready").and_then(|_| unmet(object, "Ready")),
    }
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
        _ => Some(condition["message"].text().split_whitespace().collect::<Vec<_>>().join(" ")),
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
                "status: {{observedGeneration: {generation}, updatedReplicas: 1, availableReplicas: 1}}"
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
