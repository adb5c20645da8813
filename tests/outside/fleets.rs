//! Two public repositories that were made for `flux bootstrap`.

use crate::data;
use crate::support::driver::Driver;
use crate::support::fleet::URL;
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::tools::BINARY;

/// `flux` has the section's other fields. `applied` is a Kustomization of the repository's own.
fn assert_both_clusters_reach_their_root_sync(name: &str, flux: &str, applied: &str) {
    let repo = Repo::empty();
    let key = AgeKey::generate();
    let before =
        repo.copy_folder(data("fleets").join(name), "").write(".git/config", "").snapshot();
    let config = format!(
        "apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: fleet
  annotations: {{config.kubernetes.io/local-config: \"true\"}}
spec:
  hub:
    recipients: [{}]
  fleet:
    url: {URL}
    path: hub
  clusters: [staging, production]
  flux:
    sync: {{name: flux-system, path: \"/clusters/{{cluster}}\"}}
    {flux}
",
        key.recipient
    );
    assert!(config.lines().count() <= 25);
    assert_eq!(repo.write("hub/bootstrap.yaml", config).render("hub").succeeds().stderr, "");
    assert!(repo.snapshot().changed_since(&before).iter().all(|file| file.starts_with("hub/")));

    let checked = repo.tool(BINARY).args(["check", "hub"]).succeeds();
    assert_eq!(checked.stderr, "");
    checked.assert_says("No mistakes in 2 clusters");

    for cluster in ["staging", "production"] {
        let servers = Servers::start();
        servers.hub.put_secret(
            "flux-system",
            &format!("{cluster}-kubeconfig"),
            &[("value", &servers.cluster.kubeconfig)],
        );
        servers.hub.put_secret("flux-system", "sops-age", &[("age.agekey", &key.identity)]);
        servers.hub.sync_from(URL, "./hub");
        // What the root applies needs the internet, and fails here.
        let report = Driver::new(&servers).with_git(URL, repo.root()).reconcile();
        assert!(
            report.ready.contains(&format!("hub:flux-system/{cluster}-sync")),
            "{:?}",
            report.failures
        );
        let path =
            servers.cluster.get("kustomization", "flux-system", applied)["spec"]["path"].take();
        assert!(path.as_str().unwrap().ends_with(cluster), "{path}");
    }
}

#[test]
fn the_kustomize_and_helm_example() {
    assert_both_clusters_reach_their_root_sync(
        "flux2-kustomize-helm-example",
        "version: v2.9.4",
        "apps",
    );
}

#[test]
fn the_multi_tenancy_example() {
    assert_both_clusters_reach_their_root_sync(
        "flux2-multi-tenancy",
        // It has an OCIRepository of `v1beta2`, which Flux 2.8 no longer serves.
        "multitenant: true\n    version: v2.7.5",
        "tenants",
    );
}
