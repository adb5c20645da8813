//! Every host generates the objects in `expected/`.

use serde_json::json;

use crate::hosts::expected::{comparable, expected, expected_in, generated};
use crate::support::fleet::{CONFIG, Fleet, Host, URL};
use crate::support::objects::to_yaml;
use crate::support::repo::Repo;
use crate::support::yaml;
use crate::test_under_each_host;

test_under_each_host!(the_host_generates_the_example);
fn the_host_generates_the_example(host: Host) {
    let fleet = Fleet::example(json!({}));
    fleet.under(host).succeeds();
    assert_eq!(generated(&fleet.package()), expected(), "under {host:?}");
}

mod with_tools {
    use super::*;

    #[test]
    fn kpt_eval_generates_the_example_from_the_short_form() {
        let fleet = Fleet::example(json!({}));
        fleet.remove(CONFIG).remove("fleet/Kptfile");
        fleet.eval("edge-01").succeeds();
        assert_eq!(generated(&fleet.package()), expected());
    }

    #[test]
    fn kpt_eval_generates_the_example_from_a_config_outside_the_package() {
        let fleet = Fleet::example(json!({}));
        fleet.write("config.yaml", fleet.read(CONFIG)).remove(CONFIG);
        let eval =
            ["fn", "eval", "fleet", "--exec", "bootstrap-cluster", "--fn-config", "config.yaml"];
        fleet.tool("kpt").args(eval).succeeds();
        assert_eq!(generated(&fleet.package()), expected());
    }

    #[test]
    fn a_config_map_in_the_kptfile_generates_the_example() {
        let fleet = Fleet::example(json!({}));
        let mut kptfile = fleet.document("fleet/Kptfile");
        kptfile["pipeline"]["mutators"][0] = json!({"exec": "bootstrap-cluster", "configMap": {
            "cluster": "edge-01",
            "hub.recipients": fleet.hub_key.recipient,
            "fleet.url": URL,
            "fleet.path": "fleet",
            "fleet.auth.copy": "fleet-git",
        }});
        fleet.put("fleet/Kptfile", &kptfile).remove(CONFIG);
        fleet.under(Host::Kpt).succeeds();
        assert_eq!(generated(&fleet.package()), expected());
        fleet.assert_unchanged_under(Host::Kpt);
    }

    #[test]
    fn flux_builds_only_the_hub_parts_of_a_repository_with_two_packages() {
        let fleet = Fleet::example(json!({}));
        let elsewhere = |text: &str| text.replace("edge-01", "edge-02");
        fleet.copy_folder(fleet.path("fleet"), "teams/other");
        let config = elsewhere(&fleet.read(CONFIG)).replace("path: fleet", "path: teams/other");
        fleet.write("teams/other/bootstrap.yaml", config);
        fleet.kpt_render("fleet").succeeds();
        fleet.kpt_render("teams/other").succeeds();

        let outside = Repo::empty();
        let sync = json!({
            "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
            "kind": "Kustomization",
            "metadata": {"name": "hub", "namespace": "flux-system"},
            "spec": {"path": "./", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}},
        });
        outside.write("hub.yaml", to_yaml(&sync));
        let build =
            ["build", "kustomization", "hub", "--dry-run", "--kustomization-file", "hub.yaml"];
        let output = outside.tool("flux").args(build).arg("--path").arg(fleet.root()).succeeds();
        let mut built = comparable(&output.stdout);
        // Flux labels what it applies.
        for object in built.iter_mut() {
            object["metadata"].as_object_mut().unwrap().remove("labels");
        }

        let first = yaml::stream(&expected_in("hub/"));
        let second = elsewhere(&first).replace("./fleet/", "./teams/other/");
        assert_eq!(built, comparable(&(first + &second)));
    }
}
