//! The changes of Flux that a cluster cannot make, or only once it is prepared.

use serde_json::json;

use crate::support::fleet::Fleet;

#[test]
fn a_jump_past_a_migration_stops_until_it_is_allowed() {
    for delivery in ["folders", "inline", "direct"] {
        let fleet = Fleet::new(
            json!({"delivery": delivery, "flux": {"owner": "hub", "version": "v2.6.4"}}),
        )
        .rendered();
        if delivery == "direct" {
            fleet.set("flux: {owner: cluster}").render();
        }
        let error = fleet.set("flux: {version: 2.9.x}").refusal().only_error();
        error.assert_remedy_has("go to 2.7 first, and run `flux migrate`");
        fleet.set("allow: {flux-upgrade: [v2.6.4 to 2.9.x]}").render();
    }
}

#[test]
fn an_upgrade_in_steps_gets_a_note_and_one_without_those_objects_none() {
    let fleet = Fleet::new("flux: {version: v2.6.4}").rendered();
    fleet
        .set("flux: {version: v2.8.8}")
        .render()
        .assert_says("has ever run a Flux before 2.6, run `flux migrate`");
    let fleet = Fleet::new(
        "flux: {version: v2.8.8, components: [source-controller, kustomize-controller]}",
    )
    .rendered();
    assert!(!fleet.set("flux: {version: v2.9.4}").render().stdout.contains("migrate"));
}

#[test]
fn flux_operator_installs_only_what_it_has_and_never_goes_back() {
    let fleet = Fleet::new("flux: {installer: operator, version: v2.9.4}").rendered();
    for (version, code) in
        [("v2.10.0", "flux-version"), ("v2.8.4", "flux-version"), ("v2.8.8", "flux-upgrade")]
    {
        assert_eq!(
            fleet.set(json!({"flux": {"version": version}})).refusal().codes()[0],
            code,
            "{version}"
        );
    }
    fleet.set("flux: {version: v2.9.3}").render();
    fleet.set("flux: {version: v2.10.0, operator: {version: v0.70.0}}").render();
}

#[test]
fn leaving_flux_operator_stops_until_its_marks_are_removed() {
    let fleet = Fleet::new("flux: {installer: operator}").rendered();
    fleet
        .set("flux: {installer: manifests}")
        .refusal()
        .only_error()
        .assert_remedy_has("kustomize.toolkit.fluxcd.io/ssa-");
    fleet.set("allow: {flux-upgrade: [flux-operator]}").render();
}
