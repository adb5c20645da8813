//! What `apply` refuses to do to a cluster.
//!
//! These tests apply to the server `hub`, which has Flux's CRDs, so that Flux need not be installed.

mod checkout;
mod keys;
mod releases;
mod roots;

use crate::support::command::{Cmd, Output};
use crate::support::findings::Finding;
use crate::support::fleet::{Changes, Fleet};
use crate::support::repo::Repo;
use crate::support::servers::ApiServer;
use crate::support::servers::forge::FORGE;
use crate::support::tools::{BINARY, tool};

const FLUX: &str = "flux-system";

/// A rendered package that syncs with the Flux that the cluster has.
fn with_root(changes: impl Changes) -> Fleet {
    let fleet = Fleet::new("{delivery: direct, flux: {owner: none}}");
    fleet.set(changes).render();
    fleet
}

fn command(name: &str, fleet: &Fleet, server: &ApiServer) -> Cmd {
    fleet.write("kubeconfig", &server.kubeconfig);
    fleet.tool(BINARY).args([name, "fleet", "--kubeconfig=kubeconfig"])
}

fn apply(fleet: &Fleet, server: &ApiServer) -> Cmd {
    command("apply", fleet, server).arg("--no-wait").env("SOPS_AGE_KEY", &fleet.hub_key.identity)
}

fn versions(server: &ApiServer) -> Vec<String> {
    let objects = server.admin.list("namespaces,configmaps,secrets,kustomizations,gitrepositories");
    let mut versions = Vec::new();
    for object in objects.unwrap() {
        let metadata = &object["metadata"];
        versions.push(format!("{} {}", metadata["name"], metadata["resourceVersion"]));
    }
    versions
}

/// An `apply` that fails with exactly these codes, and changes nothing.
#[track_caller]
fn refusal(fleet: &Fleet, server: &ApiServer, codes: &[&str]) -> Output {
    let before = versions(server);
    let output = apply(fleet, server).fails();
    assert_eq!(output.codes(), codes, "{}", output.stderr);
    assert_eq!(versions(server), before);
    output
}

/// Runs the kubectl command with which the remedy ends.
#[track_caller]
fn follow_remedy(error: &Finding, server: &ApiServer) {
    let script = error.message.rsplit('`').nth(1).unwrap();
    assert!(script.starts_with("kubectl "), "{error:#?}");
    let folder = Repo::empty();
    let kubeconfig = folder.write("kubeconfig", &server.kubeconfig).path("kubeconfig");
    tool("bash").args(["-c", script]).env("KUBECONFIG", kubeconfig).succeeds();
}

fn helm(server: &ApiServer, arguments: &[&str]) -> Output {
    let folder = Repo::empty();
    let helm = FORGE.trusted_by(folder.write("kubeconfig", &server.kubeconfig).tool("helm"));
    helm.args(["--kubeconfig=kubeconfig", "--namespace=default"]).args(arguments).succeeds()
}
