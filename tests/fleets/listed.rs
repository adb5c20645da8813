//! `spec.clusters` and overrides.

use serde_json::json;

use crate::fleets::{config, package};
use crate::support::fleet::CONFIG;
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::tools::BINARY;
use crate::support::yaml::{find, text};

const THREE: &str = "  clusters:\n  - name: a\n  - name: b\n  - name: c\n";

#[test]
fn overrides_merge_maps_replace_lists_and_remove_with_null() {
    let fleet = package(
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
    fleet.render();
    for (cluster, version, has, lacks) in
        [("plain", "v2.8.0", "base", "own"), ("odd", "v2.8.8", "own", "base")]
    {
        let hub = fleet.documents(&format!("fleet/hub/{cluster}.yaml"));
        assert_eq!(
            find(&hub, "OCIRepository", &format!("{cluster}-flux"))["spec"]["ref"]["tag"],
            version
        );
        assert_eq!(fleet.step_object(cluster, "sync")["spec"]["interval"], "3m");
        assert!(fleet.exists(&format!("fleet/clusters/{cluster}/{has}.yaml")));
        assert!(!fleet.exists(&format!("fleet/clusters/{cluster}/{lacks}.yaml")));
    }
    assert!(fleet.exists("fleet/bootstrap/plain/copy-fleet-git"));
    assert!(!fleet.exists("fleet/bootstrap/odd/copy-fleet-git"));
}

#[test]
fn a_mistake_is_reported_once_at_its_own_field() {
    let spec = "  flux: {interval: soon}
  clusters:
  - name: a
  - {name: b, namespace: No, overrides: {fleet: {branch: 'a b'}}}
  - {name: c, overrides: {flx: {}}}
  - namespace: edge
";
    let output = package(spec).refusal();
    let stderr = &output.stderr;
    let mut fields: Vec<_> = output.findings().into_iter().map(|error| error.field).collect();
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

mod with_tools {
    use super::*;

    #[test]
    fn every_cluster_gets_its_own_key() {
        let fleet = package(THREE);
        fleet.kpt_render("fleet").succeeds();
        let keys = ["a", "b", "c"].map(|name| {
            let secret = fleet
                .hub_key
                .decrypt(&fleet.read(&format!("fleet/bootstrap/{name}/secrets/fleet-age.yaml")));
            let key = AgeKey::parse(text(&secret["stringData"]["age.agekey"]));
            assert!(
                fleet.read(&format!("fleet/profiles/{name}/.sops.yaml")).contains(&key.recipient)
            );
            key.recipient
        });
        assert!(keys[0] != keys[1] && keys[1] != keys[2] && keys[0] != keys[2]);
        let listed = fleet.document("fleet/kustomization.yaml");
        assert_eq!(listed["resources"], json!(["hub/a.yaml", "hub/b.yaml", "hub/c.yaml"]));
    }

    #[test]
    fn adding_changing_or_retiring_one_cluster_touches_no_other() {
        let fleet = package(THREE);
        fleet.kpt_render("fleet").succeeds();
        for (cluster, old, new) in [
            ("ab", "  - name: b\n", "  - name: ab\n  - name: b\n"),
            ("b", "  - name: b\n", "  - name: b\n    overrides: {fleet: {branch: canary}}\n"),
            ("a", "  - name: a\n", "  - name: a\n    state: absent\n"),
        ] {
            let before = fleet.replace(CONFIG, old, new).snapshot();
            fleet.kpt_render("fleet").succeeds();
            let mut changed = fleet.snapshot().changed_since(&before);
            changed.retain(|path| path != "fleet/kustomization.yaml");
            assert!(!changed.is_empty());
            for path in changed {
                assert_eq!(path.split(['/', '.']).nth(2), Some(cluster), "{path}");
            }
        }
        assert!(!fleet.exists("fleet/hub/a.yaml"));
    }

    #[test]
    fn kustomize_builds_a_fleets_hub_part_and_refuses_a_part_with_duplicate_objects() {
        let repo = Repo::empty();
        repo.write("k/kustomization.yaml", "generators: [fleet.yaml]\n");
        std::os::unix::fs::symlink(BINARY, repo.path("k/fn")).unwrap();
        let build = |part: &str| {
            let plugin = "    config.kubernetes.io/function: 'exec: {path: ./fn}'\nspec:";
            repo.write(
                "k/fleet.yaml",
                config(&format!("  part: {part}\n{THREE}")).replace("spec:", plugin),
            );
            repo.kustomize_build("k")
        };
        let hub = crate::support::yaml::documents(&build("hub").succeeds().stdout);
        assert_eq!(hub.len(), 3 * 5);
        for part in ["cluster", "step/sync"] {
            build(part)
                .fails()
                .assert_stderr_has("once for each cluster")
                .assert_stderr_has("bootstrap-cluster render DIR");
        }
    }
}
