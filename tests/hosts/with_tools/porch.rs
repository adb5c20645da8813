//! Each blueprint through its life under Porch.

use serde_json::{Value, json};

use crate::support::files::Snapshot;
use crate::support::fleet::URL;
use crate::support::keys::AgeKey;
use crate::support::objects::{
    config_map, kptfile, local_config, login, object, to_yaml, workload,
};
use crate::support::porch::{BLUEPRINT, Porch, Variant, closed_gates};
use crate::support::repo::Repo;
use crate::support::tools::BINARY;
use crate::support::yaml::{self, text};

fn initialised(flags: &str, key: &AgeKey) -> Porch {
    Porch::with_blueprint(|repo| {
        let line = format!(
            "init {BLUEPRINT} --cluster a --host porch --url {URL} --recipient {} {flags}",
            key.recipient
        );
        assert_eq!(repo.tool(BINARY).args(line.split_whitespace()).succeeds().stderr, "");
    })
}

fn from_testdata(name: &str, key: &AgeKey) -> Porch {
    Porch::with_blueprint(|repo| _ = repo.copy_for_hub(name, BLUEPRINT, key))
}

fn site(cluster: &str) -> Variant {
    let mut declared = object("infra.nephio.org/v1alpha1", "WorkloadCluster", "default", cluster);
    declared["spec"] = json!({"clusterName": cluster});
    Variant { injected: vec![declared], ..Variant::default() }
}

#[track_caller]
fn deploy(porch: &Porch, package: &str, variant: &Variant) {
    porch.clone_blueprint(package).succeeds();
    assert!(!porch.fleet.exists(&format!("{package}/hub")), "the early render has left steps");
    assert!(porch.closed_gates(package)[0].contains("waiting-clone"));
    porch.vary(package, variant).succeeds();
    assert_eq!(porch.closed_gates(package), [""; 0]);
}

/// The cluster's private keys.
fn keys_of(porch: &Porch, package: &str, hub_key: &AgeKey) -> Value {
    let files = Snapshot::of(&porch.fleet.path(package));
    let file = files
        .files_containing("bootstrap.fn.kpt.dev/owner")
        .into_iter()
        .find(|file| !file.starts_with("hub/"));
    hub_key.decrypt(&porch.fleet.read(&format!("{package}/{}", file.unwrap())))["stringData"].take()
}

fn step(porch: &Porch, package: &str, cluster: &str, name: &str) -> Value {
    let steps = porch.fleet.documents(&format!("{package}/hub/{cluster}.yaml"));
    yaml::find(&steps, "Kustomization", &format!("{cluster}-{name}"))["spec"].clone()
}

fn live(porch: Porch, key: &AgeKey) {
    porch.publish_blueprint();
    assert_eq!(porch.blueprints.snapshot().files_containing("ENC["), [""; 0]);
    deploy(&porch, "sites/edge-01", &site("edge-01"));
    deploy(&porch, "edge-02", &site("edge-02"));
    let keys = keys_of(&porch, "sites/edge-01", key);
    assert_ne!(keys, keys_of(&porch, "edge-02", key));

    porch.edit(
        "sites/edge-01",
        "bootstrap.yaml",
        json!({"spec": {"cluster": {"labels": {"by": "hand"}}}}),
    );
    porch.render("sites/edge-01").succeeds();
    porch.edit_blueprint(json!({"flux": {"version": "v2.8.9"}}));
    porch.publish_blueprint();
    assert!(porch.upgrade("sites/edge-01").success());
    let steps = porch.fleet.read("sites/edge-01/hub/edge-01.yaml");
    assert!(steps.contains("v2.8.9") && steps.contains("by: hand"), "{steps}");
    assert_eq!(keys_of(&porch, "sites/edge-01", key), keys);
    assert_eq!(porch.closed_gates("sites/edge-01"), [""; 0]);

    porch.clone_from(&porch.fleet, "edge-02", "copy").fails_with("clone the blueprint instead");
    // The strategy `copy-merge` does this.
    porch.edit("edge-02", "package-context.yaml", json!({"data": {"name": "example"}}));
    porch.render("edge-02").fails_with("has fallen back to `example`");
}

#[test]
fn the_example_lives_through_clone_variant_edit_upgrade_and_copy() {
    let key = AgeKey::generate();
    live(from_testdata("blueprint", &key), &key);
}

#[test]
fn so_does_the_blueprint_for_nephio() {
    let key = AgeKey::generate();
    live(from_testdata("nephio", &key), &key);
}

#[test]
fn so_do_the_blueprints_of_init() {
    let key = AgeKey::generate();
    live(initialised("", &key), &key);
    live(initialised("--delivery inline", &key), &key);
}

#[test]
fn several_inline_clones_build_under_flux() {
    let porch = initialised("--delivery inline", &AgeKey::generate());
    porch.publish_blueprint();
    for name in ["a", "b"] {
        deploy(&porch, name, &Variant::default());
    }
    let mut root =
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "fleet");
    root["spec"] = json!({"path": "./"});
    porch.blueprints.write("root.yaml", to_yaml(&root));
    let build = porch
        .fleet
        .tool("flux")
        .args("build kustomization fleet --path . --dry-run --kustomization-file".split(' '));
    let built = yaml::documents(&build.arg(porch.blueprints.path("root.yaml")).succeeds().stdout);
    assert!(built.iter().all(|object| text(&object["apiVersion"]).contains("fluxcd")));
    for name in ["a-sync", "b-sync"] {
        yaml::find(&built, "Kustomization", name);
    }
}

#[test]
fn a_subpackage_keeps_its_folder_and_gives_the_blueprint_no_name() {
    let porch = initialised("", &AgeKey::generate());
    porch.edit_blueprint(json!({"packages": {"staged": [{"name": "cni", "path": "cni"}]}}));
    let mut context = local_config(config_map("", "kptfile.kpt.dev"));
    context["data"] = json!({"name": "cni"});
    for (file, object) in [
        ("Kptfile", kptfile("cni")),
        ("package-context.yaml", context),
        ("agent.yaml", workload("agent")),
    ] {
        porch.blueprints.write(&format!("{BLUEPRINT}/cni/{file}"), to_yaml(&object));
    }
    porch.publish_blueprint();
    assert_eq!(porch.blueprints.snapshot().files_containing("ENC["), [""; 0]);
    deploy(&porch, "a", &Variant::default());
    assert_eq!(step(&porch, "a", "a", "cni")["path"], "./a/cni");
}

#[test]
fn a_site_gets_its_own_values_and_recipient_and_the_early_render_takes_neither() {
    let [sample, own] = [AgeKey::generate(), AgeKey::generate()];
    let porch = initialised("", &sample);
    let labels = json!({"region": "{vars.region}", "tier": "{vars.tier}"});
    porch.edit_blueprint(
        json!({"hub": {"recipients": ["{vars.hubKey}"]}, "cluster": {"labels": labels}}),
    );
    porch.render_in(&porch.blueprints, BLUEPRINT).fails_with("a sample value");
    let samples = format!("data: {{region: none, tier: bronze, hubKey: {}}}", sample.recipient);
    porch.blueprints.replace("blueprint/site.yaml", "data: {}", &samples);
    porch.publish_blueprint();

    let mut values = config_map("default", "values");
    values["data"] =
        json!({"region": "eu", "tier": "silver", "hubKey": own.recipient, "not.a-name": "x"});
    deploy(
        &porch,
        "a",
        &Variant { context: json!({"tier": "gold"}), injected: vec![values], ..Variant::default() },
    );
    assert_eq!(
        porch.fleet.documents("a/hub/a.yaml")[0]["metadata"]["labels"],
        json!({"region": "eu", "tier": "gold"})
    );
    assert!(keys_of(&porch, "a", &own).is_object());
}

#[test]
fn without_an_injection_point_a_clone_waits_for_its_context_data() {
    let porch = initialised("", &AgeKey::generate());
    porch.blueprints.remove("blueprint/site.yaml");
    porch.edit_blueprint(json!({"varsFrom": [{"configMap": "kptfile.kpt.dev"}]}));
    porch.publish_blueprint();
    deploy(&porch, "a", &Variant { context: json!({"tier": "gold"}), ..Variant::default() });
}

#[test]
fn a_clone_waits_while_its_recipient_is_an_example() {
    let porch = Porch::with_blueprint(|repo| _ = repo.copy_testdata("blueprint", BLUEPRINT));
    porch.blueprints.remove("blueprint/workload-cluster.yaml");
    porch.edit_blueprint(json!({"cluster": {"nameFrom": "packageContext"}}));
    porch.publish_blueprint();
    let key = AgeKey::generate();
    let edits = vec![("bootstrap.yaml", json!({"spec": {"hub": {"recipients": [key.recipient]}}}))];
    deploy(&porch, "a", &Variant { edits, ..Variant::default() });
    assert!(keys_of(&porch, "a", &key).is_object());
}

#[test]
fn groups_match_the_labels_of_the_workload_cluster() {
    let porch = from_testdata("blueprint", &AgeKey::generate());
    let group = json!({"matchLabels": {"tier": "gold"}, "vars": {"version": "v2.8.7"}});
    porch.edit_blueprint(json!({"groups": {"gold": group}, "flux": {"version": "{vars.version}"}}));
    porch.publish_blueprint();
    let edits = vec![("workload-cluster.yaml", json!({"metadata": {"labels": {"tier": "gold"}}}))];
    deploy(&porch, "a", &Variant { edits, ..site("a") });
    assert!(porch.fleet.read("a/hub/a.yaml").contains("v2.8.7"));
}

#[test]
fn a_blueprint_is_checked_and_explained_as_a_clone() {
    let porch = initialised("--directory sites", &AgeKey::generate());
    let preview = porch.blueprints.explain(BLUEPRINT).args(["--cluster", "shop"]).succeeds().stdout;
    assert!(preview.contains("shop-kubeconfig") && preview.contains("./sites/shop"), "{preview}");

    porch.edit_blueprint(json!({"fleet": {"auth": {"seal": "missing"}}}));
    porch.render_in(&porch.blueprints, BLUEPRINT).fails_with("no Secret with this name");
    porch.edit_blueprint(json!({"fleet": {"auth": null}, "outputPatches": [{"target": {"kind": "Nothing"}, "patch": "spec: {a: b}"}]}));
    porch.render_in(&porch.blueprints, BLUEPRINT).succeeds();
    assert!(closed_gates(&porch.blueprints, BLUEPRINT)[0].contains("no-match"));
}

#[test]
fn a_warning_closes_the_gate_until_it_is_fixed() {
    let porch = initialised("", &AgeKey::generate());
    deploy(&porch, "a", &Variant::default());
    porch.fleet.write("a/stray.yaml", to_yaml(&workload("stray")));
    porch.render("a").succeeds();
    assert!(porch.closed_gates("a")[0].contains("stray.yaml"));
    porch.fleet.remove("a/stray.yaml");
    porch.render("a").succeeds();
    assert_eq!(porch.closed_gates("a"), [""; 0]);
}

#[test]
fn check_names_the_path_for_a_repository_with_a_directory() {
    let porch = initialised("", &AgeKey::generate());
    deploy(&porch, "a", &Variant::default());
    porch.fleet.copy_folder(porch.fleet.path("a"), "sites/a").remove("a").commit();
    porch.fleet.tool(BINARY).arg("check").fails_with("set this field to `sites/{package}`");
    porch.edit(
        "sites/a",
        "bootstrap.yaml",
        json!({"spec": {"fleet": {"path": "sites/{package}"}}}),
    );
    porch.render("sites/a").succeeds();
    porch.fleet.tool(BINARY).arg("check").succeeds();
}

#[test]
fn the_hubs_key_rotates_through_an_upgrade_once_the_pod_has_the_old_one() {
    let [old, new] = [AgeKey::generate(), AgeKey::generate()];
    let mut porch = initialised("", &old);
    deploy(&porch, "a", &Variant::default());
    let before = keys_of(&porch, "a", &old);
    porch.edit_blueprint(json!({"hub": {"recipients": [new.recipient]}}));
    porch.publish_blueprint();
    porch.upgrade("a").assert_stderr_has("needs-private-key");
    assert_eq!(keys_of(&porch, "a", &old), before);

    porch.pod_key = Some(old.identity.clone());
    assert!(porch.upgrade("a").success());
    let after = keys_of(&porch, "a", &new);
    assert_eq!(
        (&after["age.agekey"], after.as_object().unwrap().len()),
        (&before["age.agekey"], 2)
    );
}

#[test]
fn an_upgrade_that_mixes_two_versions_of_a_sealed_file_is_rolled_back() {
    let key = AgeKey::generate();
    let porch = initialised("", &key);
    porch.edit_blueprint(json!({"fleet": {"auth": {"seal": "git"}}}));
    let sops =
        |repo: &Repo, line: &str| key.sops().cwd(repo.root()).args(line.split(' ')).succeeds();
    porch.blueprints.write("blueprint/git.yaml", to_yaml(&login()));
    sops(
        &porch.blueprints,
        &format!(
            "--mac-only-encrypted -e -i --encrypted-regex=^stringData$ --age={} blueprint/git.yaml",
            key.recipient
        ),
    );
    porch.publish_blueprint();
    for name in ["untouched", "rotated"] {
        deploy(&porch, name, &Variant::default());
    }
    sops(&porch.fleet, "rotate -i rotated/git.yaml");
    porch.render("rotated").succeeds();
    sops(&porch.blueprints, r#"set blueprint/git.yaml ["stringData"]["password"] "changed""#);
    porch.publish_blueprint();

    assert!(porch.upgrade("untouched").success());
    porch.upgrade("rotated").assert_stderr_has("mixed two versions");
    porch.fleet.write("rotated/git.yaml", porch.blueprints.read("blueprint/git.yaml"));
    assert!(porch.upgrade("rotated").success());
    let copy = key.decrypt(&porch.fleet.read("rotated/bootstrap/rotated/secrets/fleet-auth.yaml"));
    assert_eq!(copy["stringData"]["password"], "changed");
}

#[test]
fn diff_compares_a_blueprint_as_a_clone_and_sees_a_lost_key() {
    let porch = initialised("", &AgeKey::generate());
    deploy(&porch, "a", &Variant::default());
    porch.edit_blueprint(json!({"flux": {"version": "v2.8.7"}, "fleet": {"path": "fleet"}}));
    porch.blueprints.tool(BINARY).args(["diff", "--base", "HEAD"]).succeeds().assert_says("2.8.7");
    porch.render_in(&porch.blueprints, BLUEPRINT).succeeds().assert_says("end it in `{package}`");

    porch
        .fleet
        .commit()
        .tool("kpt")
        .args("pkg update a --strategy force-delete-replace".split(' '))
        .succeeds();
    let output =
        porch.fleet.tool(BINARY).args(["diff", "--base", "HEAD", "--fail-on-delete"]).run();
    assert!(!output.assert_says("its key is deleted").success());
}
