//! A cluster that came up from a package of format 2 gets the current code's render of it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::fixture::{Fixture, HUB_KEY};
use crate::lab::{FLUX, Lab, Order, chart, flux_artifact, names};
use crate::support::fleet::URL;
use crate::support::servers::ApiServer;
use crate::support::yaml::text;

/// These come and go by themselves.
const TRANSIENT: [&str; 3] = ["events", "events.events.k8s.io", "leases.coordination.k8s.io"];

/// Puts a frozen repository in the place of the lab's, with the forge's URLs in place of its own.
fn lab_from(archive: &str) -> Lab {
    let mut lab = Lab::new("{}");
    lab.fleet.remove("fleet");
    lab.fleet.hub_key = HUB_KEY.clone();
    lab.hub().put_secret(FLUX, "sops-age", &[("age.agekey", &HUB_KEY.identity)]);
    let charts = chart("db")["repo"].take();
    for (path, content) in Fixture::named(&format!("../controllers/format-2/{archive}")).files.0 {
        let content = String::from_utf8(content)
            .unwrap()
            .replace(URL, &lab.repository.url)
            .replace("oci://registry.example.com/flux-manifests", &flux_artifact())
            .replace("https://charts.example.com", text(&charts));
        lab.fleet.write(&path, content);
    }
    lab
}

/// Every object of the server, with its UID and a Secret's values.
fn objects_of(server: &ApiServer) -> BTreeMap<String, Value> {
    let listed = server.kubectl(&["api-resources", "--verbs=list,delete", "--output=name"]);
    let listed = listed.succeeds().stdout;
    let resources: Vec<_> = listed.lines().filter(|name| !TRANSIENT.contains(name)).collect();
    let mut objects = BTreeMap::new();
    for object in server.admin.list(&resources.join(",")).unwrap() {
        let metadata = &object["metadata"];
        if metadata["deletionTimestamp"].is_string() {
            continue;
        }
        let [kind, namespace, name] =
            [&object["kind"], &metadata["namespace"], &metadata["name"]].map(text);
        let values = if kind == "Secret" { &object["data"] } else { &Value::Null };
        let id = format!("{}: {kind} {namespace}/{name}", server.name);
        objects.insert(id, json!([metadata["uid"], values]));
    }
    objects
}

fn upgrade(archive: &str, order: Order) {
    let lab = lab_from(archive);
    let everything = || {
        let mut objects = objects_of(lab.hub());
        objects.extend(objects_of(lab.cluster()));
        objects
    };
    lab.connect_hub();
    lab.wait_until_synced();
    let claims = lab.claims();
    assert_eq!(names(&claims), ["db", "own", "reports", "shop", "storage"]);
    let before = everything();
    assert!(before.contains_key("hub: HelmRelease flux-system/edge-01-db"));
    assert!(before.contains_key("cluster: Secret flux-system/fleet-age"));

    // The cluster's Kustomizations would still take their objects with them.
    let removal = "flux: {profiles: null, kustomizations: null}";
    lab.refusal_of(removal);

    lab.deliver_in(order);
    let after = everything();
    let harmed: Vec<_> = before.keys().filter(|id| after.get(*id) != before.get(*id)).collect();
    assert_eq!(harmed, [""; 0]);
    assert_eq!(lab.command("render").arg("--check").fails().codes()[0], "old-key");
    lab.command("rekey").succeeds();
    lab.command("render").arg("--check").succeeds();

    lab.fleet.set(removal).set("cluster: {keyGeneration: 3}");
    assert_eq!(lab.deliver(), claims, "a removal after the upgrade");
    assert_eq!(lab.cluster().secret(FLUX, "fleet-age").len(), 3);
}

#[test]
fn an_upgrade_replaces_no_object_under_folders() {
    upgrade("folders", Order::BottomUp);
}

#[test]
fn an_upgrade_replaces_no_object_under_inline() {
    upgrade("inline", Order::HubFirst);
}
