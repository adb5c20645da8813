//! Changing `delivery` or `flux.sync` on a package that is rendered.

use crate::support::fleet::{Fleet, Host, KEY_FILE, carried_by};
use crate::support::objects::workload;
use crate::test_under_each_host;

fn the_key_survives_there_and_back(host: Host) {
    let fleet = Fleet::example("{}");
    fleet.under(host).succeeds();
    let before = fleet.package().paths().join(" ");
    let key = fleet.document(KEY_FILE)["stringData"].take();

    fleet.set("delivery: inline").under(host).succeeds();
    assert_eq!(
        fleet.package().paths(),
        [
            "Kptfile",
            "bootstrap.yaml",
            "bootstrap/edge-01/removed.yaml",
            "hub/edge-01.yaml",
            "keys/edge-01.yaml"
        ]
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
    fleet
        .set("delivery: inline")
        .render()
        .assert_says("would apply profiles/edge-01/apps/app.yaml");
    fleet.assert_up_to_date();
    fleet.remove("fleet/profiles").render();
    assert!(!fleet.exists("fleet/kustomization.yaml"));
}
