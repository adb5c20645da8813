//! `spec.clusters` and overrides.

use serde_json::json;

use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::yaml::{find, text};
use crate::{CONFIG, config, package, step};

const THREE: &str = "  clusters:\n  - name: a\n  - name: b\n  - name: c\n";

#[test]
fn every_cluster_gets_its_own_key() {
    let hub = AgeKey::generate();
    let repo = package(&hub, THREE);
    repo.kpt_render("fleet").succeeds();
    let keys = ["a", "b", "c"].map(|name| {
        let secret =
            hub.decrypt(&repo.read(&format!("fleet/bootstrap/{name}/secrets/fleet-age.yaml")));
        let key = AgeKey::parse(text(&secret["stringData"]["age.agekey"]));
        assert!(repo.read(&format!("fleet/profiles/{name}/.sops.yaml")).contains(&key.recipient));
        key.recipient
    });
    assert!(keys[0] != keys[1] && keys[1] != keys[2] && keys[0] != keys[2]);
    let listed = repo.document("fleet/kustomization.yaml");
    assert_eq!(listed["resources"], json!(["hub/a.yaml", "hub/b.yaml", "hub/c.yaml"]));
}

#[test]
fn adding_changing_or_retiring_one_cluster_touches_no_other() {
    let repo = package(&AgeKey::generate(), THREE);
    repo.kpt_render("fleet").succeeds();
    for (cluster, old, new) in [
        ("ab", "  - name: b\n", "  - name: ab\n  - name: b\n"),
        ("b", "  - name: b\n", "  - name: b\n    overrides: {fleet: {branch: canary}}\n"),
        ("a", "  - name: a\n", "  - name: a\n    state: absent\n"),
    ] {
        let before = repo.replace(CONFIG, old, new).snapshot();
        repo.kpt_render("fleet").succeeds();
        let mut changed = repo.snapshot().changed_since(&before);
        changed.retain(|path| path != "fleet/kustomization.yaml");
        assert!(!changed.is_empty());
        for path in changed {
            assert_eq!(path.split(['/', '.']).nth(2), Some(cluster), "{path}");
        }
    }
    assert!(!repo.exists("fleet/hub/a.yaml"));
}

#[test]
fn overrides_merge_maps_replace_lists_and_remove_with_null() {
    let repo = package(
        &AgeKey::generate(),
        "  flux:
    version: v2.8.0
    interval: 3m
    kustomizations: [{name: base, path: base}]
  clusters:
  - name: plain
  - name: odd
    overrides:
      fleet: {auth: null}
      flux: {version: v2.8.8, kustomizations: [{name: own, path: own}]}
",
    );
    repo.render("fleet").succeeds();
    for (cluster, version, has, lacks) in
        [("plain", "v2.8.0", "base", "own"), ("odd", "v2.8.8", "own", "base")]
    {
        let hub = repo.documents(&format!("fleet/hub/{cluster}.yaml"));
        assert_eq!(
            find(&hub, "OCIRepository", &format!("{cluster}-flux"))["spec"]["ref"]["tag"],
            version
        );
        assert_eq!(step(&repo, cluster, "sync")["spec"]["interval"], "3m");
        assert!(repo.exists(&format!("fleet/clusters/{cluster}/{has}.yaml")));
        assert!(!repo.exists(&format!("fleet/clusters/{cluster}/{lacks}.yaml")));
    }
    assert!(repo.exists("fleet/bootstrap/plain/copy-fleet-git"));
    assert!(!repo.exists("fleet/bootstrap/odd/copy-fleet-git"));
}

#[test]
fn a_mistake_is_reported_once_and_where_it_stands() {
    let spec = "  flux: {interval: soon}
  clusters:
  - name: a
  - {name: b, namespace: No, overrides: {fleet: {branch: 'a b'}}}
  - {name: c, overrides: {flx: {}}}
  - namespace: edge
";
    let stderr = package(&AgeKey::generate(), spec).render("fleet").fails().stderr;
    let mut fields: Vec<_> = stderr.lines().map(|line| line.split(": ").nth(2).unwrap()).collect();
    fields.sort_unstable();
    let expected = [
        "spec.clusters[1].namespace",
        "spec.clusters[1].overrides.fleet.branch",
        "spec.clusters[2].overrides.flx",
        "spec.clusters[3].name",
        "spec.flux.interval",
    ];
    assert_eq!(fields, expected, "{stderr}");
    assert!(stderr.contains("did you mean `flux`?"), "{stderr}");
}

#[test]
fn clusters_whose_names_or_paths_collide_are_refused() {
    let hub = AgeKey::generate();
    for (spec, cause) in [
        ("  clusters: [{name: a}, {name: a}]\n", "the cluster `a` is named twice"),
        (
            "  flux: {osm: {}}\n  clusters: [{name: Edge_1}, {name: edge.1}]\n",
            "`edge-1` is named twice",
        ),
        (
            "  clusters: [{name: a, overrides: {fleet: {auth: {copy: x-sync}}}}, {name: a-copy-x}]\n",
            "would both have Kustomization flux-system/a-copy-x-sync",
        ),
        ("  cluster: {name: a}\n  clusters: [{name: b}]\n", "take the place of `cluster`"),
    ] {
        let repo = package(&hub, spec);
        let before = repo.snapshot();
        repo.render("fleet").fails().assert_stderr_has(cause);
        assert_eq!(repo.snapshot().changed_since(&before), [""; 0]);
    }
}

#[test]
fn kustomize_builds_a_fleets_hub_part_and_refuses_a_part_with_twins() {
    let build = |part: &str| {
        let plugin = "    config.kubernetes.io/function: 'exec: {path: ./fn}'\nspec:";
        let repo = Repo::empty();
        repo.write("k/kustomization.yaml", "generators: [fleet.yaml]\n");
        repo.write(
            "k/fleet.yaml",
            config(&AgeKey::generate(), &format!("  part: {part}\n{THREE}"))
                .replace("spec:", plugin),
        );
        std::os::unix::fs::symlink(crate::support::tools::BINARY, repo.path("k/fn")).unwrap();
        repo.kustomize_build("k").run()
    };
    let hub = crate::support::yaml::documents(&build("hub").stdout);
    assert_eq!(hub.len(), 3 * 5);
    for part in ["cluster", "step/sync"] {
        let refused = build(part);
        assert!(!refused.success());
        refused
            .assert_stderr_has("once for each cluster")
            .assert_stderr_has("bootstrap-cluster render DIR");
    }
}
