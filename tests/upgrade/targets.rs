//! Facts about where Kustomizations, sources and releases point, and about their values.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Map, Value};

use crate::upgrade::facts::{Document, Facts, Topic, group_kind};

pub const KUSTOMIZATION: &str = "Kustomization.kustomize.toolkit.fluxcd.io";
pub const AZURE_CONFIGURATION: &str = "FluxConfiguration.kubernetesconfiguration.azure.com";

/// The fields of `spec` that say what is synced, to where, as whom, and whether at all.
/// A release is free to change the others, such as intervals, order and health checks.
fn pinned_fields(group_kind: &str) -> &'static [&'static str] {
    match group_kind {
        KUSTOMIZATION => &[
            "sourceRef",
            "path",
            "kubeConfig",
            "targetNamespace",
            "serviceAccountName",
            "decryption",
            "postBuild/substituteFrom",
            "suspend",
        ],
        "GitRepository.source.toolkit.fluxcd.io"
        | "OCIRepository.source.toolkit.fluxcd.io"
        | "HelmRepository.source.toolkit.fluxcd.io" => &["url", "ref", "secretRef", "suspend"],
        "HelmRelease.helm.toolkit.fluxcd.io" => &[
            "chart/spec/chart",
            "chart/spec/version",
            "chart/spec/sourceRef",
            "releaseName",
            "targetNamespace",
            "storageNamespace",
            "values",
            "kubeConfig",
            "suspend",
        ],
        AZURE_CONFIGURATION => {
            &["azureName", "owner", "namespace", "gitRepository/url", "gitRepository/repositoryRef"]
        }
        "Extension.kubernetesconfiguration.azure.com" => &["azureName", "owner"],
        "FluxInstance.fluxcd.controlplane.io" => &["distribution", "components", "cluster"],
        "Application.argoproj.io" => &["source", "destination"],
        "RootSync.configsync.gke.io" => &["git"],
        _ => &[],
    }
}

pub fn collect(documents: &[Document], facts: &mut Facts) {
    for document in documents {
        let kind = group_kind(&document.object);
        let fields = pinned_fields(&kind).iter().filter_map(|field| {
            let value = document.object.pointer(&format!("/spec/{field}"))?;
            Some((field.to_string(), without_ring_digest(value)))
        });
        let fields: Map<_, _> = fields.collect();
        if !fields.is_empty() {
            let topic = if kind == KUSTOMIZATION { Topic::Kustomization } else { Topic::Target };
            facts.add(topic, document.subject(), Value::Object(fields));
        }
        if kind == "ConfigMap" && document.object["metadata"]["name"] == "fleet-vars" {
            for (name, value) in document.object["data"].as_object().into_iter().flatten() {
                let subject = format!("{name} of {}", document.subject());
                facts.add(Topic::Variable, subject, value.clone());
            }
        }
    }
}

/// Under OSM, several keys are copied from a Secret that has their digest at the end of its name.
fn without_ring_digest(value: &Value) -> Value {
    static DIGEST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(sops-age-[^"]+)-[0-9a-f]{8}""#).unwrap());
    serde_json::from_str(&DIGEST.replace_all(&value.to_string(), "$1\"")).unwrap()
}
