//! The Kptfile's readiness gate.

use crate::support::fleet::{Fleet, Host};
use crate::support::keys::AgeKey;
use crate::support::podman::IMAGE;
use crate::support::repo::Repo;
use crate::test_under_each_host;

const GATE: &str = "info:\n  # Porch waits for these.\n  readinessGates:\n  - conditionType: bootstrap.fn.kpt.dev/rendered\n";

fn only_its_condition_changes_with_the_injection(host: Host) {
    let repo = Repo::empty();
    repo.copy_for_hub("nephio", "clone", &AgeKey::generate());
    repo.replace("clone/Kptfile", &format!("image: {IMAGE}"), "exec: bootstrap-cluster");
    let render = || match host {
        Host::Kpt => repo.kpt_render("clone").succeeds(),
        Host::Folder => repo.render("clone").succeeds(),
    };
    let before = repo.snapshot();
    render();
    assert_eq!(repo.snapshot(), before);

    let of_blueprint = repo.read("clone/Kptfile");
    repo.replace("clone/workload-cluster.yaml", "clusterName: example", "clusterName: edge-01");
    render();
    let of_cluster = repo.read("clone/Kptfile");
    let differences = of_cluster.lines().zip(of_blueprint.lines()).filter(|(new, old)| new != old);
    assert_eq!(
        Vec::from_iter(differences.map(|(new, _)| new.trim())),
        [r#"message: "The bootstrap steps are generated""#, "reason: Rendered"]
    );
}
test_under_each_host!(only_its_condition_changes_with_the_injection);

fn a_missing_condition_is_added_after_the_others(host: Host) {
    let fleet = Fleet::example("clusters: []");
    let other = "status:\n  conditions:\n  - type: other\n    status: \"False\"\n";
    fleet.write("fleet/Kptfile", fleet.read("fleet/Kptfile") + GATE + other).under(host).succeeds();
    let conditions = || fleet.document("fleet/Kptfile")["status"]["conditions"].take();
    assert_eq!([&conditions()[0]["type"], &conditions()[1]["status"]], ["other", "False"]);
    assert!(fleet.read("fleet/Kptfile").contains(GATE));

    fleet.set("clusters: [a]").under(host).succeeds();
    assert_eq!([&conditions()[0]["status"], &conditions()[1]["status"]], ["False", "True"]);
    fleet.assert_unchanged_under(host);
}
test_under_each_host!(a_missing_condition_is_added_after_the_others);

#[test]
fn a_kptfile_without_the_gate_is_not_touched() {
    assert!(!Fleet::example("{}").changes().contains(&"fleet/Kptfile".to_owned()));
}
