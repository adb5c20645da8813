//! What `delivery: direct` writes and refuses.

use crate::support::fleet::{Fleet, HUB_FILE, Host, KEY_FILE};
use crate::test_under_each_host;

test_under_each_host!(there_is_no_hub_part_and_the_cluster_owns_flux);
fn there_is_no_hub_part_and_the_cluster_owns_flux(host: Host) {
    let fleet = Fleet::new("delivery: direct");
    assert!(fleet.under(host).succeeds().findings().is_empty());
    assert!(!fleet.exists("fleet/hub") && !fleet.exists("fleet/kustomization.yaml"));
    assert_eq!(fleet.synced("fleet-flux")["prune"], false);
    fleet.assert_unchanged_under(host);
}

#[test]
fn a_cluster_keeps_its_key_when_it_gets_a_hub_and_loses_it() {
    let fleet = Fleet::new("delivery: direct").rendered();
    let key = fleet.read(KEY_FILE);
    for (delivery, has_hub) in [("folders", true), ("direct", false)] {
        fleet.set(&format!("delivery: {delivery}")).render();
        assert_eq!((fleet.read(KEY_FILE), fleet.exists(HUB_FILE)), (key.clone(), has_hub));
    }
}
