//! A cluster comes up from the repository's own definitions, and its Flux takes everything over.

use serde_json::{Value, json};

use crate::lab::{FLUX, Lab, claim, names, put_git_login};
use crate::support::definitions::{Bootstrap, CLUSTER_FOLDER, put_release};
use crate::support::objects::merge;
use crate::support::servers::ApiServer;
use crate::support::servers::forge::{FORGE, PUBLIC, USER};

const RELEASE: &str = "apps/cni/app/release.yaml";
const ON_HUB: &str = "edge-01-net-cni-once";

fn with_definitions(delivery: &str) -> Lab {
    let lab = Lab::new(json!({"delivery": delivery}));
    let from = Bootstrap::of(&lab.repository.url).write(&lab.fleet);
    let cni = put_release(
        &lab.fleet,
        "cni",
        "net",
        &FORGE.push_chart("https", PUBLIC, "cni", "1.0.0"),
        json!({"claim": "cni"}),
    );
    lab.fleet.write(
        &format!("{CLUSTER_FOLDER}/kustomization.yaml"),
        "resources: [flux-system, data.yaml, ../../apps/cni]\n",
    );
    lab.fleet.put(&format!("{CLUSTER_FOLDER}/data.yaml"), &claim("data")).set(json!({
    "fleet": {"url": null},
    "flux": {"from": from, "version": null},
    "charts": [{"name": "cni", "from": cni, "before": ["flux"], "caBundle": FORGE.ca}],
    }));
    lab.fleet.commit();
    lab
}

fn running(lab: &Lab) -> Value {
    lab.cluster().find("configmap", "net", "cni").unwrap_or_default()
}

fn wait_until_cluster_runs(lab: &Lab, version: &str) {
    lab.wait_until("the cluster's own HelmRelease has the objects", || {
        let running = running(lab);
        running["data"]["version"] == version
            && running["metadata"]["labels"]["helm.toolkit.fluxcd.io/name"] == "cni"
    });
}

fn upgrade_in_git(lab: &Lab) {
    FORGE.push_chart("https", PUBLIC, "cni", "1.1.0");
    lab.fleet.replace(RELEASE, "1.0.0", "1.1.0");
    wake(lab.cluster(), "net", "helmrepository/cni", "new-version");
}

fn wake(server: &ApiServer, namespace: &str, object: &str, reason: &str) {
    let request = format!("reconcile.fluxcd.io/requestedAt={reason}");
    server
        .kubectl(&["annotate", "--overwrite", "--namespace", namespace, object, &request])
        .succeeds();
}

fn hand_over_from_hub(delivery: &str) {
    let lab = with_definitions(delivery);
    let claims = lab.bring_up();
    assert_eq!(names(&claims), ["cni", "data"]);
    wait_until_cluster_runs(&lab, "1.0.0");
    lab.command("check").succeeds();
    let on_hub = || lab.hub().get("helmrelease", FLUX, ON_HUB);
    let wake_hub = |reason: &str| {
        wake(lab.hub(), FLUX, &format!("helmrelease/{ON_HUB}"), reason);
        lab.wait_until("the hub has looked", || {
            on_hub()["status"]["lastHandledReconcileAt"] == reason
        });
    };

    upgrade_in_git(&lab);
    assert_eq!(lab.deliver(), claims);
    wait_until_cluster_runs(&lab, "1.1.0");
    wake_hub("after-upgrade");
    assert_eq!(running(&lab)["data"]["version"], "1.1.0");
    assert_eq!(on_hub()["status"]["history"].as_array().unwrap().len(), 1);
    lab.command_on(lab.hub(), "status").succeeds();

    // A new cluster has neither the objects nor Helm's record.
    lab.cluster()
        .kubectl(&["delete", "--namespace=bootstrap-cluster", "secrets", "--all"])
        .succeeds();
    lab.cluster().kubectl(&["delete", "--namespace=net", "configmap/cni"]).succeeds();
    wake_hub("after-rebuild");
    lab.wait_until("the hub has installed it again", || {
        running(&lab)["data"]["version"] == "1.0.0"
    });

    let uid = running(&lab)["metadata"]["uid"].take();
    lab.hub().kubectl(&["delete", "--namespace", FLUX, "helmrelease", ON_HUB]).succeeds();
    assert_eq!((running(&lab)["metadata"]["uid"].take(), lab.claims()), (uid, claims));
}

#[test]
fn a_hub_hands_flux_and_a_chart_over_under_folders() {
    hand_over_from_hub("folders");
}

#[test]
fn a_hub_hands_flux_and_a_chart_over_under_inline() {
    hand_over_from_hub("inline");
}

#[test]
fn apply_hands_flux_and_a_chart_over() {
    let lab = with_definitions("direct");
    lab.fleet.set(json!({"fleet": {"auth": {"copy": null, "env": {"password": "GIT_TOKEN"}, "values": {"username": USER}}}}));
    lab.render();
    lab.repository.push(&lab.fleet);
    let apply =
        || lab.command_on(lab.cluster(), "apply").env("GIT_TOKEN", &FORGE.password).succeeds();
    apply();
    wait_until_cluster_runs(&lab, "1.0.0");
    let claims = lab.claims();

    upgrade_in_git(&lab);
    lab.push_with_webhook();
    wait_until_cluster_runs(&lab, "1.1.0");
    apply().assert_says("left alone");
    assert_eq!((running(&lab)["data"]["version"].take(), lab.claims()), (json!("1.1.0"), claims));
    lab.command_on(lab.cluster(), "status").succeeds();
}

#[test]
fn a_hub_takes_a_running_flux_over_with_no_object_changed() {
    let lab = Lab::new("{}");
    let from = Bootstrap::of(&lab.repository.url).write(&lab.fleet);
    lab.fleet.put(&format!("{CLUSTER_FOLDER}/data.yaml"), &claim("data"));
    lab.repository.push(&lab.fleet);
    lab.cluster().apply(&lab.fleet.read("clusters/edge-01/flux-system/gotk-components.yaml"));
    put_git_login(lab.cluster(), FLUX);
    lab.cluster().apply(&lab.fleet.read("clusters/edge-01/flux-system/gotk-sync.yaml"));
    lab.wait_until("the root has applied its claim", || !lab.claims().is_empty());
    let state = || {
        let mut objects = lab.cluster().admin.list("namespaces,crds,deployments,services,clusterroles,kustomizations,gitrepositories,persistentvolumeclaims").unwrap();
        for each in &mut objects {
            // The cluster's own Flux goes on with the commit, and the lab wakes it for that.
            each["metadata"]["annotations"]["reconcile.fluxcd.io/requestedAt"] = Value::Null;
            merge(
                each,
                json!({"status": null, "metadata": {"resourceVersion": null, "managedFields": null}}),
            );
        }
        objects
    };
    lab.wait_until_synced();
    let before = state();

    lab.fleet.set(
        json!({"fleet": {"url": null}, "flux": {"from": from, "version": null, "artifact": null}}),
    );
    lab.bring_up();
    let after = state();
    assert_eq!(after.len(), before.len());
    for (after, before) in after.iter().zip(&before) {
        assert_eq!(after, before);
    }
}
