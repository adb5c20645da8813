//! The manifests of Flux itself, as its OCI artifact holds them.

use std::sync::LazyLock;

use serde_json::Value;

use super::fleet::URL;
use super::tools::tool;
use super::yaml::{self, text};

pub const ARTIFACT_URL: &str = "oci://ghcr.io/fluxcd/flux-manifests";

const VERSION_LABEL: &str = "app.kubernetes.io/version";

static EXPORT: LazyLock<String> = LazyLock::new(|| {
    let extras = "--components-extra=image-reflector-controller,image-automation-controller";
    tool("flux").args(["install", "--export", extras]).succeeds().stdout
});

static WATCHER: LazyLock<String> = LazyLock::new(|| {
    let export =
        tool("flux").args(["install", "--export", "--components-extra=source-watcher"]).succeeds();
    let mut objects = yaml::documents(&export.stdout);
    objects.retain(|object| {
        object["metadata"]["labels"]["app.kubernetes.io/component"] == "source-watcher"
    });
    format!("---\n{}", yaml::stream(&objects))
});

static OBJECTS: LazyLock<Vec<Value>> = LazyLock::new(|| yaml::documents(&EXPORT));

/// The flux program downloads every version but its own. So another version is that one with
/// another version label: enough to see an upgrade arrive, not to prove that release's manifests.
pub fn for_version(version: &str) -> String {
    let own = text(&OBJECTS[0]["metadata"]["labels"][VERSION_LABEL]);
    let watcher = if version >= "v2.9.3" { WATCHER.as_str() } else { "" };
    [&EXPORT, watcher]
        .concat()
        .replace(&format!("{VERSION_LABEL}: {own}"), &format!("{VERSION_LABEL}: {version}"))
}

/// What a hub needs of Flux: its namespace, and the CRDs of sources, Kustomizations and charts.
pub fn hub_objects() -> Vec<Value> {
    let needed = |object: &&Value| {
        let group = text(&object["spec"]["group"]).strip_suffix(".toolkit.fluxcd.io");
        object["kind"] == "Namespace" || matches!(group, Some("source" | "kustomize" | "helm"))
    };
    OBJECTS.iter().filter(needed).cloned().collect()
}

/// The source and root Kustomization that `flux bootstrap --path` commits as `gotk-sync.yaml`.
pub fn bootstrap_sync(path: &str) -> String {
    let export = |args: &[&str]| tool("flux").arg("create").args(args).arg("--export").succeeds();
    let name = "flux-system";
    let url = format!("--url={URL}");
    let path = format!("--path={path}");
    export(&["source", "git", name, &url, "--branch=main", "--secret-ref=flux-system"]).stdout
        + &export(&["kustomization", name, &path, "--source=flux-system", "--prune"]).stdout
}
