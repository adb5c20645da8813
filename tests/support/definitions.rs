//! The files with which a repository says how Flux and its first charts are installed.

use serde_json::{Value, json};

use super::objects::{merge, object, to_yaml};
use super::repo::Repo;
use super::servers::forge::{FORGE, PUBLIC};
use super::tools::tool;
use super::yaml;

/// The folder that the root of `edge-01` syncs.
pub const CLUSTER_FOLDER: &str = "clusters/edge-01";

/// Enough of Flux Operator's CRD for an API server to store an instance.
const INSTANCE_CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fluxinstances.fluxcd.controlplane.io}
spec:
  group: fluxcd.controlplane.io
  scope: Namespaced
  names: {kind: FluxInstance, plural: fluxinstances}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
";

/// What `flux bootstrap` was given.
pub struct Bootstrap<'b> {
    pub url: &'b str,
    pub namespace: &'b str,
    pub branch: &'b str,
    pub secret: &'b str,
}

impl<'b> Bootstrap<'b> {
    pub fn of(url: &'b str) -> Self {
        Bootstrap { url, namespace: "flux-system", branch: "main", secret: "flux-system" }
    }

    /// Writes what it commits, and returns that folder as `flux.from` names it.
    pub fn write(&self, repo: &Repo) -> String {
        let Bootstrap { url, namespace, branch, secret } = *self;
        let export = |arguments: &[&str]| {
            tool("flux")
                .args(arguments)
                .args(["--export", "--namespace", namespace])
                .succeeds()
                .stdout
        };
        let source = export(&[
            "create",
            "source",
            "git",
            namespace,
            "--url",
            url,
            "--branch",
            branch,
            "--secret-ref",
            secret,
        ]);
        let root = export(&[
            "create",
            "kustomization",
            namespace,
            "--source",
            namespace,
            "--prune",
            "--path",
            CLUSTER_FOLDER,
        ]);
        let folder = format!("{CLUSTER_FOLDER}/{namespace}");
        repo.write(&format!("{folder}/gotk-components.yaml"), export(&["install"]))
            .write(&format!("{folder}/gotk-sync.yaml"), source + &root)
            .write(
                &format!("{folder}/kustomization.yaml"),
                "resources: [gotk-components.yaml, gotk-sync.yaml]\n",
            );
        format!("/{folder}")
    }
}

/// Writes `apps/<name>`: a Flux Kustomization that gives the namespace, and a folder with the
/// HelmRelease, its source, and its values in a generated ConfigMap. Returns it as `from` names it.
pub fn put_release(repo: &Repo, name: &str, namespace: &str, url: &str, values: Value) -> String {
    let folder = format!("apps/{name}");
    let mut kustomization =
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", name);
    kustomization["spec"] = json!({
        "interval": "10m",
        "path": format!("./{folder}/app"),
        "prune": true,
        "targetNamespace": namespace,
        "sourceRef": {"kind": "GitRepository", "name": "flux-system"},
    });
    let mut source = object("source.toolkit.fluxcd.io/v1", "HelmRepository", "", name);
    source["spec"] = json!({"interval": "10m", "url": url});
    if url.starts_with("oci://") {
        merge(&mut source, json!({"spec": {"type": "oci"}}));
    }
    let mut release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "", name);
    release["spec"] = json!({
        "interval": "10m",
        "chart": {"spec": {"chart": name, "version": "1.0.0", "sourceRef": {"kind": "HelmRepository", "name": name}}},
        "valuesFrom": [{"kind": "ConfigMap", "name": format!("{name}-values")}],
    });
    let listing = json!({
        "resources": ["release.yaml"],
        "configMapGenerator": [{"name": format!("{name}-values"), "files": ["values.yaml"], "options": {"disableNameSuffixHash": true}}],
    });
    repo.write(&format!("{folder}/ks.yaml"), to_yaml(&kustomization))
        .write(&format!("{folder}/kustomization.yaml"), "resources: [ks.yaml]\n")
        .write(&format!("{folder}/app/kustomization.yaml"), to_yaml(&listing))
        .write(&format!("{folder}/app/release.yaml"), yaml::stream(&[source, release]))
        .write(&format!("{folder}/app/values.yaml"), to_yaml(&values));
    format!("/{folder}")
}

/// A FluxInstance that syncs [`CLUSTER_FOLDER`], and logs in with the Secret `git-login`.
pub fn instance(url: &str) -> Value {
    let mut instance = object("fluxcd.controlplane.io/v1", "FluxInstance", "flux-system", "flux");
    instance["spec"] = json!({
        "distribution": {"version": "2.8.x", "registry": "ghcr.io/fluxcd"},
        "sync": {"kind": "GitRepository", "url": url, "ref": "refs/heads/main", "path": CLUSTER_FOLDER, "pullSecret": "git-login"},
    });
    instance
}

/// Publishes a chart `flux-operator` that has only the CRD, and returns its repository.
pub fn operator_chart() -> String {
    FORGE.push_chart_with(
        "oci",
        PUBLIC,
        "flux-operator",
        "1.0.0",
        &[("templates/crd.yaml", INSTANCE_CRD)],
    )
}
