//! No generated key is shared, lost or left behind.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::{CONFIG, KEY_FILE};
use crate::support::fleet::text::{config, resource_list};
use crate::support::keys::AgeKey;
use crate::support::objects::{config_map, local_config, object};
use crate::support::tools::function;

/// Copies the generated files of `edge` into `folder`, as `cp` and `sed` would for the cluster `two`.
fn copy_as_two(fleet: &Fleet, folder: &str) {
    for (file, bytes) in fleet.snapshot().0.iter().filter(|(file, _)| file.contains("edge")) {
        let text =
            str::from_utf8(bytes).unwrap().replace("edge\n", "two\n").replace("edge-", "two-");
        fleet.write(&format!("{folder}{}", file.replace("edge", "two")), text);
    }
}

/// Leaves the key as format 1 stored it.
fn forget_owner<'f>(fleet: &'f Fleet, file: &str) -> &'f Fleet {
    let text = fleet.read(file);
    let owner = text.lines().find(|line| line.contains("/owner:")).unwrap();
    fleet.replace(file, &format!("{owner}\n"), "")
}

#[test]
fn a_copied_cluster_is_refused_until_it_has_its_own_key() {
    let fleet = Fleet::at_root("{}").rendered();
    copy_as_two(forget_owner(&fleet, KEY_FILE), "");
    fleet.set("clusters: [edge, two]").refusal().assert_stderr_has("the same generated key");

    let key = fleet.cluster_key().recipient;
    fleet.remove(&KEY_FILE.replace("edge", "two")).refusal().assert_stderr_has("--cluster two");
    fleet.rekey().args(["--cluster", "two"]).succeeds();
    assert_eq!(fleet.cluster_key().recipient, key);
    assert_ne!(fleet.cluster_keys(&KEY_FILE.replace("edge", "two"))[0].recipient, key);
}

#[test]
fn a_copied_package_is_refused_in_a_run_that_sees_both() {
    let fleet = Fleet::at_root("{}").rendered();
    copy_as_two(forget_owner(&fleet, KEY_FILE), "copy/");
    fleet.write("copy/two.yaml", fleet.read(CONFIG).replace("name: edge", "name: two"));
    fleet.write("copy/kustomization.yaml", fleet.read("kustomization.yaml").replace("edge", "two"));
    fleet.refusal().assert_stderr_has("the same generated key");
}

#[test]
fn a_blueprints_placeholder_gets_no_key_however_it_is_found() {
    let mut context = config_map("", "kptfile.kpt.dev");
    context["data"] = json!({"name": "example"});
    for (spec, item) in [
        ("discover: {}", object("cluster.x-k8s.io/v1beta1", "Cluster", "", "example")),
        ("discover: {}", object("kamaji.clastix.io/v1alpha1", "TenantControlPlane", "", "example")),
        ("cluster: {nameFrom: packageContext}", context.clone()),
        ("cluster: example", context),
    ] {
        let fleet = Fleet::at_root(spec);
        fleet.put("item.yaml", &local_config(item));
        assert_eq!(fleet.changes(), [""; 0], "{spec}");
    }
    assert!(Fleet::at_root("cluster: example").rendered().exists("hub/example.yaml"));
}

#[test]
fn both_of_kpts_selector_annotations_prevent_new_items() {
    for domain in ["k8s.io", "kubernetes.io"] {
        let item = format!(
            "\n- {{apiVersion: v1, kind: A, metadata: {{name: a, annotations: {{internal.config.{domain}/kpt-resource-id: '0'}}}}}}"
        );
        function(resource_list(&item, &config())).fails_with("kpt has filtered the items");
    }
}

#[test]
fn a_rotation_names_the_clusters_that_have_left_the_list_until_they_are_covered() {
    let fleet = Fleet::at_root("clusters: [{name: a}, {name: b}]").rendered();
    let new = AgeKey::generate();
    assert!(!fleet.set("clusters: [{name: a}]").render().stderr.contains("sealed"));
    fleet.set(json!({"hub": {"recipients": [new.recipient]}}));
    let error = fleet.refusal_of(fleet.command_with_key()).only_error();
    assert!(error.code == "withdrawn-key" && error.message.contains("the files of b"), "{error:?}");
    assert_eq!(
        fleet.set("clusters: [{name: a}, {name: b}]").render_with(&fleet.hub_key).stderr,
        ""
    );
    assert!(fleet.can_open("bootstrap/b/secrets/fleet-age.yaml", &new));
}

#[test]
fn a_merge_conflict_is_named_and_the_advice_never_deletes_a_key() {
    for (file, advice) in [(KEY_FILE, "the branch that the hub syncs"), (CONFIG, "resolve it")] {
        let fleet = Fleet::at_root("{}").rendered();
        let text = fleet.read(file);
        fleet.write(file, format!("<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> other\n"));
        let error = fleet.refusal().only_error();
        assert!(error.file == file && error.message.contains("merge conflict"), "{error:?}");
        error.assert_remedy_has(advice);
    }
}

#[test]
fn a_key_that_a_killed_run_left_in_two_generations_ends_up_once_and_whole() {
    let fleet = Fleet::at_root("{}").rendered();
    let unused = fleet.set("cluster: {key: none}").after_render().read("keys/edge.yaml");
    fleet.set("cluster: {key: generate, keyGeneration: 2}").render_with(&fleet.hub_key);
    let finished = fleet.snapshot();
    fleet.write("keys/edge.yaml", unused).remove("hub/edge.yaml");
    assert_eq!(fleet.after_render().snapshot().changed_since(&finished), [""; 0]);
}

#[test]
fn a_key_that_was_copied_with_search_and_replace_is_refused_in_a_run_of_its_own() {
    let fleet = Fleet::at_root("{}").rendered();
    copy_as_two(&fleet, "");
    for original in
        ["bootstrap/edge", "clusters/edge", "profiles/edge", "hub/edge.yaml", "kustomization.yaml"]
    {
        fleet.remove(original);
    }
    fleet.set("cluster: two").assert_refused(&[("cluster.key", "generated for another cluster")]);

    let file = KEY_FILE.replace("edge", "two");
    let key = fleet.cluster_keys(&file).remove(0);
    forget_owner(&fleet, &file).render();
    assert_eq!(fleet.cluster_keys(&file)[0].recipient, key.recipient);
}

#[test]
fn a_pending_injection_prevents_a_key_for_any_new_cluster() {
    let point = |name: &str, annotation: &str| {
        let mut point =
            local_config(object("infra.nephio.org/v1alpha1", "WorkloadCluster", "", "cluster"));
        point["metadata"]["annotations"]["kpt.dev/config-injection"] = "required".into();
        point["metadata"]["annotations"][annotation] = "site".into();
        point["spec"] = json!({"clusterName": name});
        point
    };
    let fleet = Fleet::at_root("discover: {}");
    fleet.put(
        "cluster.yaml",
        &local_config(object("cluster.x-k8s.io/v1beta1", "Cluster", "default", "workload")),
    );
    fleet.put(
        "other.yaml",
        &local_config(object("cluster.x-k8s.io/v1beta1", "Cluster", "default", "other")),
    );
    assert_eq!(fleet.put("point.yaml", &point("example", "note")).changes(), [""; 0]);

    fleet
        .remove("other.yaml")
        .put("point.yaml", &point("site", "kpt.dev/injected-resource"))
        .render();
    assert_eq!(fleet.document("kustomization.yaml")["resources"], json!(["hub/site.yaml"]));
}

#[test]
fn the_users_own_sops_rules_survive_a_new_key() {
    let fleet = Fleet::at_root("{}").rendered();
    let file = "profiles/edge/.sops.yaml";
    fleet
        .replace(file, "creation_rules:\n", "creation_rules:\n- path_regex: a.env\n  age: mine\n")
        .assert_up_to_date();
    fleet.set("cluster: {keyGeneration: 2}").render_with(&fleet.hub_key);
    let rules = fleet.document(file)["creation_rules"].take();
    assert_eq!(rules[0], json!({"path_regex": "a.env", "age": "mine"}));
    assert!(
        rules[1]["age"].as_str().unwrap().starts_with(&fleet.cluster_keys(KEY_FILE)[1].recipient)
    );
}

mod with_tools {
    use crate::support::fleet::{Fleet, Host};

    #[test]
    fn a_selector_that_matches_nothing_does_not_replace_the_key() {
        let fleet = Fleet::new("{}").rendered();
        fleet.write(
            "fleet/Kptfile",
            fleet.read("fleet/Kptfile") + "    selectors:\n    - kind: Nothing\n",
        );
        fleet.refusal_under(Host::Kpt).assert_stderr_has("kpt has filtered the items");
    }
}
