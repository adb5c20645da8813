//! What a package with inline steps contains.

use serde_json::{Value, json};

use crate::support::files::Snapshot;
use crate::support::fleet::{Fleet, HUB_FILE, Host, carried_by, sealed_auth};
use crate::support::objects::{PASSWORD, kptfile, login, object, workload};
use crate::support::repo::Repo;
use crate::support::yaml::{self, text};
use crate::test_under_each_host;

const INLINE: &str = "delivery: inline";

fn has_only_the_hub_file_and_local_config(host: Host) {
    let fleet = Fleet::example(INLINE);
    fleet.set(sealed_auth()).put("fleet/git.yaml", &login());
    let output = fleet.under(host).succeeds();

    fleet.assert_not_leaked(PASSWORD, &output);
    let files = ["Kptfile", "bootstrap.yaml", "git.yaml", "hub/edge-01.yaml", "keys/edge-01.yaml"];
    assert_eq!(fleet.package().paths(), files);
    for file in ["fleet/git.yaml", "fleet/keys/edge-01.yaml"] {
        let annotations = &fleet.document(file)["metadata"]["annotations"];
        assert_eq!(annotations["config.kubernetes.io/local-config"], "true", "{file}");
    }
    let steps = [
        "flux",
        "secrets-fleet-age",
        "secrets-fleet-auth",
        "sync after flux, secrets-fleet-age, secrets-fleet-auth",
    ];
    assert_eq!(fleet.steps(), steps);
    let carried = carried_by(&fleet.step_object("edge-01", "secrets-fleet-auth"));
    assert_eq!(fleet.hub_key.decrypt(&carried[0].to_string())["stringData"]["password"], PASSWORD);
    assert!(carried[0]["metadata"]["annotations"]["config.kubernetes.io/local-config"].is_null());
    assert!(
        fleet
            .read(HUB_FILE)
            .contains("\n            url: https://git.example.com/acme/fleet.git\n"),
        "{}",
        fleet.read(HUB_FILE)
    );
    fleet.assert_unchanged_under(host);
    fleet.assert_up_to_date();
}
test_under_each_host!(has_only_the_hub_file_and_local_config);

/// Ids name the step, which differs for a sealed Secret.
fn without_marks(mut object: Value) -> String {
    object["metadata"]["annotations"].as_object_mut().unwrap().remove("bootstrap.fn.kpt.dev/id");
    object.to_string()
}

#[test]
fn every_example_carries_the_objects_that_its_folders_had() {
    for name in ["aks", "argocd", "fleet", "flux", "kubeconfigs", "osm", "packages"] {
        let repo = Repo::empty();
        repo.copy_testdata(name, name);
        let objects = |folder: &str| -> Vec<Value> {
            let files = Snapshot::of(&repo.path(&format!("{name}/{folder}"))).0.into_iter();
            let manifests = files.filter(|(path, _)| path.ends_with(".yaml"));
            manifests
                .flat_map(|(_, bytes)| yaml::documents(str::from_utf8(&bytes).unwrap()))
                .collect()
        };
        let in_folders = objects("bootstrap");
        repo.replace(
            &format!("{name}/bootstrap.yaml"),
            "\nspec:\n",
            "\nspec:\n  delivery: inline\n",
        );
        repo.render(name).succeeds();

        let carried: Vec<_> = objects("").iter().flat_map(carried_by).map(without_marks).collect();
        // An inline step fails until that namespace exists.
        for object in in_folders.into_iter().filter(|object| {
            object["metadata"]["name"] != "flux-system" || object["kind"] != "Namespace"
        }) {
            assert!(carried.contains(&without_marks(object.clone())), "{name} lost {object}");
        }
        let is_step_file =
            |file: &&str| file.contains("/bootstrap/") && !file.ends_with("removed.yaml");
        assert_eq!(repo.snapshot().paths().into_iter().find(is_step_file), None);
        repo.render(name).arg("--check").succeeds();
    }
}

#[test]
fn steps_get_a_source_even_if_none_installs_flux() {
    let fleet = Fleet::new(
        "{delivery: inline, flux: {owner: none, artifact: 'oci://mirror.example.com/flux'}}",
    )
    .rendered();
    assert_eq!(
        fleet.spec("fleet/hub", "OCIRepository", "edge-01-flux")["url"],
        "oci://mirror.example.com/flux"
    );
    assert_eq!(fleet.step("sync")["sourceRef"]["name"], "edge-01-flux");
}

#[test]
fn a_lost_key_is_not_generated_again() {
    let fleet = Fleet::example(INLINE).rendered();
    fleet.remove("fleet/keys/edge-01.yaml").assert_refused(&[("cluster.key", "file is missing")]);
}

#[test]
fn retirement_keeps_the_key_and_names_what_the_steps_carried() {
    let fleet = Fleet::example(INLINE).rendered();
    let output = fleet.set("cluster: {state: absent}").render();
    output.assert_says("Flux, Secret flux-system/fleet-auth, GitRepository");
    output.assert_says("sealed to its age key").assert_says("the credentials in fleet-git");
    let expected =
        ["Kptfile", "bootstrap.yaml", "bootstrap/edge-01/removed.yaml", "keys/edge-01.yaml"];
    assert_eq!(fleet.package().paths(), expected);
    fleet.assert_up_to_date();
}

#[test]
fn removing_a_secret_says_that_it_stays() {
    let fleet = Fleet::example(INLINE);
    fleet
        .set("secrets: [{name: db, namespace: default, from: {seal: git}}]")
        .put("fleet/git.yaml", &login())
        .render();
    fleet.set("secrets: []").render().assert_says("what it applied stays: Secret default/db");
}

#[test]
fn what_is_not_for_the_hub_is_a_warning_and_under_kpt_live_an_error() {
    let fleet = Fleet::example(INLINE);
    fleet
        .put("fleet/clusters/edge-01/app.yaml", &workload("app"))
        .put("fleet/cluster.yaml", &workload("for-hub"));
    let output = fleet.render();
    assert_eq!(output.findings().len(), 1, "{}", output.stderr);
    output.assert_stderr_has("give the hub clusters/edge-01/app.yaml, which a cluster should get");

    fleet.put(
        "fleet/resourcegroup.yaml",
        &object("kpt.dev/v1alpha1", "ResourceGroup", "default", "inventory"),
    );
    fleet.refusal().only_error().assert_remedy_has(".krmignore");
    fleet.write("fleet/.krmignore", "clusters/\n").assert_up_to_date();
}

#[test]
fn a_parent_lists_an_inline_subpackage_and_leaves_its_files_alone() {
    let fleet = Fleet::example(json!({}));
    let mut config = fleet.document("fleet/bootstrap.yaml");
    (config["metadata"]["name"], config["spec"]["delivery"]) = ("inner".into(), "inline".into());
    config["spec"]["fleet"]["path"] = "fleet/sub".into();
    fleet.put("fleet/sub/bootstrap.yaml", &config).put("fleet/sub/Kptfile", &kptfile("sub"));
    assert_eq!(fleet.render().stderr, "");
    assert!(fleet.read("fleet/kustomization.yaml").contains("- sub/hub/inner.yaml # subpackage"));
    fleet.assert_up_to_date();
    fleet.repo.render("fleet/sub").arg("--check").succeeds();
}

#[test]
fn one_fleet_can_mix_deliveries() {
    let fleet =
        Fleet::example("clusters: [a, {name: b, overrides: {delivery: inline}}]").rendered();
    assert_eq!(
        fleet.document("fleet/kustomization.yaml")["resources"],
        json!(["hub/a.yaml", "hub/b.yaml"])
    );
    assert!(fleet.exists("fleet/bootstrap/a") && !fleet.exists("fleet/bootstrap/b"));
    fleet.assert_up_to_date();
}

#[test]
fn the_package_can_name_the_cluster() {
    let fleet = Fleet::example(
        "{delivery: inline, cluster: {name: '{package}-1', keySecretName: '{package}-{cluster}'}}",
    )
    .rendered();
    let key = carried_by(&fleet.step_object("fleet-1", "secrets-fleet-fleet-1"));
    assert_eq!(text(&key[0]["metadata"]["name"]), "fleet-fleet-1");

    let mut context = object("v1", "ConfigMap", "", "kptfile.kpt.dev");
    context["data"] = json!({"name": "example"});
    let blueprint = Fleet::example("{delivery: inline, cluster: {name: '{package}-1'}}");
    assert_eq!(blueprint.put("fleet/package-context.yaml", &context).changes(), [""; 0]);
}
