//! Clusters that another Flux root manages.

use serde_json::{Value, json};

use super::{FLUX, apply, follow_remedy, refusal, with_root};
use crate::support::fleet::{Fleet, URL};
use crate::support::objects::{object, workload};
use crate::support::servers::{ApiServer, Servers};

const TAKE_OVER: &str = "flux: {sync: {name: flux-system, path: /clusters/production}}";

fn kustomization(namespace: &str, name: &str) -> Value {
    let mut object = object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", namespace, name);
    let source = json!({"kind": "GitRepository", "name": "flux-system"});
    object["spec"] = json!({"interval": "10m", "prune": true, "path": name, "sourceRef": source});
    object
}

fn applied_by(parent: &str, mut object: Value) -> Value {
    object["metadata"]["labels"] = json!({
        "kustomize.toolkit.fluxcd.io/name": parent,
        "kustomize.toolkit.fluxcd.io/namespace": FLUX,
    });
    object
}

fn serve_flux_instances(server: &ApiServer) {
    let name = "fluxinstances.fluxcd.controlplane.io";
    let mut crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name);
    let schema = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    crd["spec"] = json!({
        "group": "fluxcd.controlplane.io",
        "scope": "Namespaced",
        "names": {"kind": "FluxInstance", "plural": "fluxinstances"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
    });
    server.apply_objects(&[crd]);
}

#[test]
fn only_the_same_name_repository_and_path_take_a_root_over() {
    let servers = Servers::start();
    let server = &servers.hub;
    server.sync_from("ssh://git@git.example.com/acme/fleet", "./clusters/production/");
    server.apply_objects(&[applied_by("flux-system", kustomization("default", "apps"))]);

    let error = refusal(&with_root("{}"), server, &["foreign-root"]).only_error();
    assert!(error.message.contains("flux-system/flux-system syncs ./clusters/production of ssh"));
    assert!(!error.message.contains("default/apps"), "{error:#?}");

    let fleet = with_root(TAKE_OVER);
    for other in [
        "flux: {sync: {name: other}}",
        "flux: {sync: {path: /clusters/staging}}",
        "fleet: {url: 'https://git.example.com/acme/other.git'}",
    ] {
        let fleet = Fleet::new("{delivery: direct, flux: {owner: none}}");
        fleet.set(TAKE_OVER).set(other).render();
        refusal(&fleet, server, &["foreign-root"]);
    }
    apply(&fleet, server).succeeds();
    // A root with the name that `flux bootstrap` uses is only created.
    assert_eq!(
        server.get("gitrepository", FLUX, "flux-system")["spec"]["url"],
        "ssh://git@git.example.com/acme/fleet"
    );
}

#[test]
fn a_root_is_found_in_any_namespace_in_a_cycle_and_in_a_flux_instance() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_root("{}");
    serve_flux_instances(server);
    let mut instance = object("fluxcd.controlplane.io/v1", "FluxInstance", FLUX, "flux");
    instance["spec"] = json!({"sync": {"url": "https://bot:token@git.example.com/b.git"}});
    let mut remote = kustomization(FLUX, "remote");
    remote["spec"]["kubeConfig"] = json!({"secretRef": {"name": "other-cluster"}});
    server.apply_objects(&[
        instance,
        remote,
        kustomization("default", "team"),
        applied_by("b", kustomization(FLUX, "a")),
        applied_by("a", kustomization(FLUX, "b")),
    ]);
    let message = refusal(&fleet, server, &["foreign-root"]).only_error().message;
    for root in ["FluxInstance flux-system/flux ", "default/team ", "flux-system/a "] {
        assert!(message.contains(root), "no {root} in {message}");
    }
    assert!(!message.contains("remote") && !message.contains("token"), "{message}");
}

#[test]
fn another_root_is_accepted_beside_a_running_one_or_when_the_user_says_so() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_root("{}");
    apply(&fleet, server).succeeds();
    server.sync_from(URL, "./clusters/production");
    apply(&fleet, server).succeeds();

    server.kubectl(&["delete", "kustomization", "fleet", "--namespace", FLUX]).succeeds();
    follow_remedy(&refusal(&fleet, server, &["foreign-root"]).only_error(), server);
    apply(&fleet, server).succeeds();
    assert!(server.has("kustomization", FLUX, "fleet"));
}

#[test]
fn a_config_without_flux_is_refused_too_until_the_user_confirms_the_cluster() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = Fleet::new("{delivery: direct, packages: {staged: [{name: tools, path: tools}]}}");
    fleet.put_subpackage("tools", &[workload("tools")]).render();
    server.sync_from(URL, "./clusters/production");
    follow_remedy(&refusal(&fleet, server, &["foreign-root"]).only_error(), server);
    apply(&fleet, server).succeeds();
    assert!(server.has("configmap", "default", "tools"));
}
