//! Changing `delivery` or `flux.sync` on a package that is rendered.

use crate::support::fleet::{Fleet, Host, KEY_FILE, carried_by};
use crate::support::objects::workload;
use crate::test_under_each_host;

const SHOP: &str = "flux: {profiles: {apps: [{name: shop, path: /shared/shop}]}}";

fn the_key_survives_there_and_back(host: Host) {
    let fleet = Fleet::example("{}");
    fleet.under(host).succeeds();
    let (before, key) =
        (fleet.package().paths().join(" "), fleet.document(KEY_FILE)["stringData"].take());

    fleet.set("delivery: inline").under(host).succeeds();
    assert_eq!(
        fleet.package().paths(),
        ["Kptfile", "bootstrap.yaml", "hub/edge-01.yaml", "keys/edge-01.yaml"]
    );
    assert_eq!(
        carried_by(&fleet.step_object("edge-01", "secrets-fleet-age"))[0]["stringData"],
        key
    );

    fleet.set("{delivery: folders, cluster: {keySecretName: sops-age}}").under(host).succeeds();
    assert_eq!(fleet.generated("Secret", "sops-age")["stringData"], key);
    assert_eq!(fleet.synced("fleet-apps")["decryption"]["secretRef"]["name"], "sops-age");
    fleet.configure("{}").under(host).succeeds();
    assert_eq!(fleet.package().paths().join(" "), before);
    assert_eq!(fleet.document(KEY_FILE)["stringData"], key);
}
test_under_each_host!(the_key_survives_there_and_back);

#[test]
fn the_listing_stays_while_it_hides_a_file_from_the_hub() {
    let fleet = Fleet::example("{}").rendered();
    fleet.put("fleet/profiles/edge-01/apps/app.yaml", &workload("app"));
    let warning =
        fleet.set("delivery: inline").render().finding("warning", "kustomization.yaml", "");
    assert!(warning.message.contains("would apply profiles/edge-01/apps/app.yaml"), "{warning:?}");
    fleet.remove("fleet/profiles").render();
    assert!(!fleet.exists("fleet/kustomization.yaml"));
}

#[test]
fn a_profile_that_changes_its_owner_is_reported_unless_it_does_not_prune() {
    let fleet = Fleet::example(SHOP).rendered();
    let risk = "fleet-apps-shop moves between the root Kustomization of edge-01 and the hub";
    fleet.set("delivery: inline").render().assert_stderr_has(risk);
    fleet.set("delivery: folders").render().assert_stderr_has(risk);

    fleet.set(&SHOP.replace("shop}", "shop, prune: false}")).render();
    assert!(!fleet.set("delivery: inline").render().stderr.contains("deleted"));
}

#[test]
fn removing_a_profile_that_a_step_carries_is_reported() {
    let fleet = Fleet::example(SHOP);
    fleet.set("delivery: inline").render();
    fleet
        .set("flux: {profiles: null}")
        .render()
        .assert_stderr_has("workloads from ./shared/shop will be deleted");
}

#[test]
fn a_repointed_root_is_reported_once() {
    for delivery in ["folders", "inline"] {
        let fleet =
            Fleet::example(&format!("{{delivery: {delivery}, flux: {{sync: {{path: /old}}}}}}"))
                .rendered();
        let output = fleet.set("flux: {sync: {path: /new}}").render();
        output.finding("warning", "bootstrap.yaml", "spec.flux.sync").assert_remedy_has("./new");
        fleet.assert_up_to_date();

        let other = "flux: {sync: {source: own}, sources: [{name: own, url: 'https://example.com/own.git'}]}";
        fleet.set(other).render().assert_stderr_has("now syncs https://example.com/own.git");
        let third = "flux: {owner: cluster, sync: {path: /third}}";
        fleet.set(third).refusal().only_error().assert_remedy_has("flux.owner: hub");
        fleet.set("flux: {sync: {path: /new}}").render();
        fleet.set(third).render().assert_stderr_has("keeps syncing ./new");
    }
}

#[test]
fn only_a_new_key_under_a_chosen_name_gets_a_warning() {
    let fleet = Fleet::example("cluster: {keySecretName: sops-age}");
    fleet
        .render()
        .finding("warning", "bootstrap.yaml", "spec.cluster.keySecretName")
        .assert_remedy_has("cluster.key");
    fleet.assert_up_to_date();
}
