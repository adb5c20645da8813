//! `flux.osm`: ETSI OSM's names, paths and fields.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::fleet::at_root::{CONFIG, KEY_FILE};
use crate::support::fleet::{Fleet, URL};
use crate::support::keys::AgeKey;
use crate::support::objects::{dependencies, password, secret, workload};
use crate::support::yaml::{self, text};

const HUB_FOLDER: &str = "osm_admin/managed-resources/_management/edge";
const HUB_KEY: &str = "osm_admin/managed-resources/_management/edge/sops-age-edge.yaml";
const AFTER_NS: [&str; 8] = [
    "install",
    "secret-catalogs",
    "secret-fleet",
    "secret-flux",
    "secret-managedresources-catalogs",
    "secret-managedresources-fleet",
    "secret-managedresources-flux",
    "secret-sops",
];

fn osm(fields: Value) -> Value {
    json!({"flux": {"osm": fields}})
}

fn step(fleet: &Fleet, suffix: &str) -> Value {
    fleet.spec(HUB_FOLDER, "Kustomization", &format!("edge-bstrp-{suffix}"))
}

fn steps(fleet: &Fleet, folder: &str) -> Vec<Value> {
    fleet.objects(folder).into_iter().filter(|one| one["kind"] == "Kustomization").collect()
}

/// What OSM's script leaves for a cluster, cut down to one object a folder.
fn write_files_of_the_script(fleet: &Fleet, cluster: &str) {
    let kustomization = |name: &str, namespace: &str| {
        json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1beta2",
            "kind": "Kustomization",
            "metadata": {"name": name, "namespace": namespace, "labels": {"cluster": cluster}},
            "spec": {"postBuild": {"substitute": {"secret_name": "${secret_name}"}}},
        })
    };
    let folder = format!("osm_admin/managed-resources/_management/{cluster}");
    let first_step = kustomization(&format!("{cluster}-bstrp-ns"), "managed-resources");
    let name = format!("sops-age-{cluster}");
    let key = secret("managed-resources", &name, json!({"agekey": password()}));
    fleet
        .put(&format!("{folder}/cluster-bootstrap-{cluster}.yaml"), &first_step)
        .put(&format!("clusters/{cluster}/apps.yaml"), &kustomization("apps", "flux-system"))
        .put(&format!("osm_admin/app-profiles/{cluster}/mine.yaml"), &workload("mine"))
        .write(&format!("{folder}/{name}.yaml"), fleet.hub_key.encrypt(&key.to_string()));
}

#[test]
fn the_hub_kustomizations_have_osms_names_labels_timings_and_order() {
    let fleet = Fleet::at_root(osm(json!({}))).rendered();
    let all = steps(&fleet, HUB_FOLDER);
    assert_eq!(all.len(), AFTER_NS.len() + 2);
    for object in &all {
        let metadata = &object["metadata"];
        let spec = &object["spec"];
        assert_eq!(object["apiVersion"], "kustomize.toolkit.fluxcd.io/v1");
        assert_eq!(metadata["namespace"], "managed-resources");
        assert_eq!(metadata["labels"], json!({"cluster": "edge"}));
        // The last step does not wait for Flux, and fails until that is there.
        let retry = if metadata["name"] == "edge-bstrp-fluxctrl" { "20s" } else { "1m" };
        assert_eq!(
            [&spec["interval"], &spec["retryInterval"], &spec["timeout"]],
            ["5m", retry, "5m"]
        );
        let kubeconfig = json!({"name": "kubeconfig-edge", "key": "kubeconfig"});
        assert_eq!(spec["kubeConfig"]["secretRef"], kubeconfig);
    }

    let first = step(&fleet, "ns");
    assert_eq!(first["dependsOn"], json!([{"name": "edge", "namespace": "managed-resources"}]));
    assert_eq!(first["prune"], false);
    for suffix in AFTER_NS {
        assert_eq!(dependencies(&step(&fleet, suffix)), ["edge-bstrp-ns"], "{suffix}");
    }
    let last = step(&fleet, "fluxctrl");
    let awaited = dependencies(&last).into_iter().map(|name| &name["edge-bstrp-".len()..]);
    assert_eq!(BTreeSet::from_iter(awaited), AFTER_NS.into_iter().skip(1).chain(["ns"]).collect());
    fleet.assert_up_to_date();
}

#[test]
fn the_hub_folder_holds_the_steps_and_the_sealed_key() {
    let fleet = Fleet::at_root(osm(json!({}))).rendered();
    let listed = fleet.document("kustomization.yaml")["resources"].take();
    assert_eq!(listed, json!([format!("{HUB_FOLDER}/cluster-bootstrap-edge.yaml"), HUB_KEY]));

    let key = fleet.hub_key.decrypt(&fleet.read(HUB_KEY));
    let metadata = &key["metadata"];
    assert_eq!([&metadata["namespace"], &metadata["name"]], ["managed-resources", "sops-age-edge"]);
    assert!(text(&key["stringData"]["agekey"]).starts_with("AGE-SECRET-KEY-"));
    let variables = &step(&fleet, "secret-sops")["postBuild"]["substituteFrom"];
    assert_eq!(*variables, json!([{"kind": "Secret", "name": "sops-age-edge"}]));
}

#[test]
fn the_cluster_syncs_osms_four_profiles_and_knows_both_repositories() {
    let fleet = Fleet::at_root(osm(json!({}))).rendered();
    assert_eq!(fleet.objects("clusters/edge").len(), 6);
    let catalogs = "https://git.example.com/acme/sw-catalogs-osm.git";
    for (name, url) in [("fleet-repo", URL), ("sw-catalogs", catalogs)] {
        let source = fleet.spec("clusters/edge", "GitRepository", name);
        assert_eq!([&source["url"], &source["secretRef"]["name"]], [url, name]);
    }
    for (name, folder) in [
        ("infra-controllers", "infra-controller-profiles"),
        ("infra-configs", "infra-config-profiles"),
        ("managed-resources", "managed-resources"),
        ("apps", "app-profiles"),
    ] {
        let spec = fleet.synced(name);
        let path = format!("./osm_admin/{folder}/edge");
        assert_eq!([&spec["sourceRef"]["name"], &spec["path"]], ["fleet-repo", &path]);
        assert_eq!(spec["decryption"]["secretRef"]["name"], "sops-age");
        assert!(fleet.exists(&path));
    }
}

#[test]
fn every_field_changes_the_name_or_path_that_it_sets() {
    let catalogs = "https://git.example.com/vendor/catalogs.git";
    let fleet = Fleet::at_root(osm(json!({
        "project": "team", "managementCluster": "hq", "catalogs": {"url": catalogs},
        "bootstrapNamespace": "steps", "clusterNamespace": "machines", "secretNamespace": "logins",
    })))
    .rendered();
    let on_hub = fleet.objects("team/managed-resources/hq/edge");
    assert!(on_hub.iter().all(|object| object["metadata"]["namespace"] == "steps"));
    let first = &yaml::find(&on_hub, "Kustomization", "edge-bstrp-ns")["spec"];
    assert_eq!(first["dependsOn"], json!([{"name": "edge", "namespace": "machines"}]));
    yaml::find(&fleet.objects("bootstrap/edge/ns"), "Namespace", "logins");
    let copy = &fleet.objects("bootstrap/edge/secret-managedresources-fleet")[0];
    assert_eq!(copy["metadata"]["namespace"], "logins");
    assert_eq!(fleet.spec("clusters/edge", "GitRepository", "sw-catalogs")["url"], catalogs);
    assert_eq!(fleet.synced("apps")["path"], "./team/app-profiles/edge");
}

#[test]
fn an_imported_cluster_waits_for_nothing() {
    let fleet = Fleet::at_root(osm(json!({"imported": true}))).rendered();
    assert_eq!(step(&fleet, "ns")["dependsOn"], Value::Null);
}

#[test]
fn the_second_copies_follow_the_bootstrap_namespace_and_never_duplicate_the_first() {
    let fleet = Fleet::at_root(osm(json!({"bootstrapNamespace": "steps"}))).rendered();
    let copy = &fleet.objects("bootstrap/edge/secret-managedresources-flux")[0];
    assert_eq!(copy["metadata"]["namespace"], "steps");

    fleet.set(osm(json!({"secretNamespace": "flux-system"}))).render();
    assert_eq!(fleet.snapshot().files_containing("managedresources"), [""; 0]);
}

#[test]
fn a_cluster_name_is_made_safe_as_osm_does_it() {
    let fleet = Fleet::at_root(osm(json!({})));
    fleet.set(json!({"cluster": {"name": "My Edge_1.a/B"}})).render();
    let folder = "osm_admin/managed-resources/_management/my-edge-1-a-b";
    yaml::find(&fleet.objects(folder), "Kustomization", "my-edge-1-a-b-bstrp-fluxctrl");
    fleet.assert_up_to_date();
}

#[test]
fn long_cluster_names_yield_distinct_names_that_fit_a_label() {
    for length in [24, 25, 48, 63] {
        let fleet = Fleet::at_root(osm(json!({})));
        let cluster = "c".repeat(length);
        fleet.set(json!({"cluster": {"name": cluster}})).render();
        let all = steps(&fleet, "osm_admin/managed-resources/_management");
        let names: BTreeSet<_> = all.iter().map(|one| text(&one["metadata"]["name"])).collect();
        assert_eq!(names.len(), all.len());
        assert!(names.iter().all(|name| name.len() <= 63), "{names:?}");
        let mut awaited = all.iter().flat_map(|one| dependencies(&one["spec"]));
        assert!(awaited.all(|name| name == cluster || names.contains(name)));
        assert_eq!(names.contains(&*format!("{cluster}-bstrp-fluxctrl")), length <= 48);
    }
}

#[test]
fn a_name_so_long_that_osm_cannot_find_the_last_step_gets_a_warning() {
    let fleet = Fleet::at_root(osm(json!({})));
    fleet.set(json!({"cluster": {"name": "c".repeat(49)}})).render().assert_stderr_has("fluxctrl");
}

#[test]
fn a_generated_key_moves_with_the_layout() {
    let fleet = Fleet::at_root(json!({})).rendered();
    let key = fleet.cluster_keys(KEY_FILE).remove(0).identity;
    fleet.set(osm(json!({}))).refusal().assert_stderr_has("SOPS_AGE_KEY_FILE");
    fleet.render_with(&fleet.hub_key);
    assert_eq!(fleet.values(HUB_KEY, &fleet.hub_key), json!({"agekey": key}));
    assert!(!fleet.exists(KEY_FILE));
}

#[test]
fn a_key_that_osm_made_is_copied_and_none_is_generated() {
    let key = json!({"copy": "sops-age-edge", "recipient": AgeKey::generate().recipient});
    let fleet = Fleet::at_root(osm(json!({})));
    let summary = fleet.set(json!({"cluster": {"key": key}})).render().stdout;
    assert!(
        summary.contains(
            "managed-resources/sops-age-edge, which is copied and needs the key `agekey`"
        ),
        "{summary}"
    );
    assert!(!fleet.exists(HUB_KEY));
    yaml::find(&fleet.objects("bootstrap/edge/secret-sops"), "Secret", "sops-age");
}

#[test]
fn osm_takes_its_catalogs_profile_paths_and_key_name() {
    let catalogs = "catalogs: {url: 'https://example.com/c.git', tag: v1, auth: {copy: catalogs}}";
    let osm = format!(
        "flux: {{osm: {{{catalogs}, profilePaths: {{apps: 'apps/{{cluster}}'}}, ageSecretName: 'age-{{cluster}}'}}}}"
    );
    let fleet = Fleet::new("flux: {osm: {}}").rendered();
    let folder = "fleet/osm_admin/managed-resources/_management/edge-01";
    let key = fleet.document(&format!("{folder}/sops-age-edge-01.yaml"))["stringData"].take();

    fleet.set(&osm).render();
    assert_eq!(
        fleet.spec("fleet/clusters", "GitRepository", "sw-catalogs")["ref"],
        json!({"tag": "v1"})
    );
    let copies = |step: &str| {
        fleet.spec(folder, "Kustomization", step)["postBuild"]["substituteFrom"][0]["name"].take()
    };
    assert_eq!(copies("edge-01-bstrp-secret-catalogs"), "catalogs");
    assert_eq!(copies("edge-01-bstrp-secret-sops"), "age-edge-01");
    assert_eq!(fleet.document(&format!("{folder}/age-edge-01.yaml"))["stringData"], key);
    assert_eq!(fleet.synced("apps")["path"], "./fleet/apps/edge-01");
    assert!(fleet.exists("fleet/apps/edge-01/profile.yaml"));
    fleet.assert_up_to_date();

    fleet.set("flux: {osm: {profilePaths: {infra-configs: apps}}}");
    fleet.assert_refused(&[
        ("profilePaths.apps", "overlaps"),
        ("profilePaths.infra-configs", "overlaps"),
    ]);
}

mod with_tools {
    use super::*;

    #[test]
    fn a_new_cluster_leaves_the_files_of_osms_script_unchanged() {
        let fleet = Fleet::at_root(osm(json!({})));
        write_files_of_the_script(&fleet, "old");
        fleet.put(&format!("{HUB_FOLDER}/machines.yaml"), &workload("machines"));
        let before = fleet.snapshot();
        assert!(fleet.changes().iter().all(|file| !before.0.contains_key(file)));
        fleet.assert_up_to_date();

        let retired = ["edge", "old"].map(|name| json!({"name": name, "state": "absent"}));
        fleet.set(json!({"clusters": retired})).render();
        let mut changed = fleet.snapshot().changed_since(&before);
        changed.retain(|file| before.0.contains_key(file));
        assert_eq!(changed, [CONFIG]);
    }

    #[test]
    fn a_cluster_that_osms_script_bootstrapped_is_not_taken_over() {
        let fleet = Fleet::at_root(osm(json!({})));
        write_files_of_the_script(&fleet, "edge");
        fleet.refusal().assert_stderr_has("cluster-bootstrap-edge.yaml").assert_stderr_has(HUB_KEY);
    }
}
