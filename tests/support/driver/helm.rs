//! What helm-controller does for a HelmRelease on the hub, with the real helm. It trusts the forge.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::servers::forge::{FORGE, PUBLIC};
use crate::support::yaml::text;

pub fn is_remote_release(object: &Value) -> bool {
    object["kind"] == "HelmRelease"
        && object["spec"]["kubeConfig"].is_object()
        && object["spec"]["suspend"] != true
}

pub fn install(release: &Value, kubeconfig: &str, servers: &Servers) -> Result<()> {
    let namespace = text(&release["metadata"]["namespace"]);
    let spec = &release["spec"];
    let chart = &spec["chart"]["spec"];
    let name = text(&chart["chart"]);
    let version = text(&chart["version"]);
    let repository = servers
        .hub
        .find("helmrepository", namespace, text(&chart["sourceRef"]["name"]))
        .context("HelmRepository not found")?;
    let url = text(&repository["spec"]["url"]);
    let is_oci = repository["spec"]["type"] == "oci";

    let home = Repo::empty();
    let mut helm = FORGE
        .trusted_by(home.write("kubeconfig", kubeconfig).tool("helm"))
        .env("HOME", home.root());
    helm = helm.args([
        "upgrade",
        "--install",
        "--kubeconfig=kubeconfig",
        "--values=-",
        "--reset-values",
        text(&spec["releaseName"]),
    ]);
    helm = helm.args(["--version", version, "--namespace", text(&spec["targetNamespace"])]);
    helm = helm.args((spec["install"]["createNamespace"] == true).then_some("--create-namespace"));
    if let Some(secret) =
        repository["spec"]["secretRef"]["name"].as_str().filter(|_| FORGE.has(url))
    {
        servers
            .hub
            .find("secret", namespace, secret)
            .with_context(|| format!("Secret {namespace}/{secret} not found"))?;
        helm = helm.args(
            ["username", "password"]
                .map(|key| format!("--{key}={}", servers.hub.secret_text(namespace, secret, key))),
        );
    }
    // A small chart with the same name stands in for one of another host.
    let url = if FORGE.has(url) {
        url.to_owned()
    } else {
        FORGE.push_chart(if is_oci { "oci" } else { "https" }, PUBLIC, name, version)
    };
    helm =
        if is_oci { helm.arg(format!("{url}/{name}")) } else { helm.args([name, "--repo", &url]) };
    helm.stdin(spec["values"].to_string())
        .try_stdout()
        .map(drop)
        .context("cannot install the chart")
}
