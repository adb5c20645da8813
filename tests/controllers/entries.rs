//! Profiles, Kustomizations and staged packages that are renamed, moved and removed.

use serde_json::json;

use crate::lab::{FLUX, Lab, Order, names, without};
use crate::support::fleet::CONFIG;
use crate::support::objects::workload;

const ENTRIES: &str = "
    cluster: {labels: {tier: gold}}
    groups:
      gold:
        matchLabels: {tier: gold}
        flux: {profiles: {infra-configs: [{name: backup, path: shared/backup}]}}
    flux:
      profiles: {apps: [{name: shop, path: shared/shop}]}
      kustomizations: [{name: reports, path: shared/reports}]
    packages: {staged: [{name: storage, path: staged/storage}]}";

const RENAMED: &str = "
    flux:
      profiles: {apps: [{name: store, path: shared/shop}]}
      kustomizations: [{name: figures, path: shared/reports}]
    packages: {staged: [{name: disks, path: staged/storage}]}";

fn lab_with_entries() -> Lab {
    let lab = Lab::new(ENTRIES);
    lab.put_claim("shared/backup", "backup")
        .put_claim("shared/shop", "shop")
        .put_claim("shared/reports", "reports")
        .put_claim("staged/storage", "storage");
    lab
}

/// Renames the entries, has the group stop matching, removes the entries, and lists them again.
fn rename_and_remove(lab: &Lab) {
    let claims = lab.bring_up();
    assert_eq!(names(&claims), ["backup", "reports", "shop", "storage"]);
    let owners = || ["shop", "reports", "storage"].map(|claim| lab.owner_of(claim));
    let runs = |name| lab.cluster().has("kustomization", FLUX, name);

    lab.fleet.set(RENAMED);
    assert_eq!(lab.deliver(), claims, "renamed");
    assert_eq!(owners(), ["fleet-apps-store", "fleet-figures", "edge-01-disks"]);
    assert!(!runs("fleet-apps-shop") && !runs("fleet-reports"));

    assert!(runs("fleet-infra-configs-backup"));
    lab.fleet.set("cluster: {labels: {tier: glod}}");
    lab.render().assert_says("backup");
    assert_eq!(lab.deliver(), claims, "the group stopped matching");
    assert!(!runs("fleet-infra-configs-backup"));
    assert!(lab.last_diff().contains("backup"));

    lab.fleet.set("{flux: {profiles: null, kustomizations: null}, packages: null}");
    lab.render().assert_says("store").assert_says("figures").assert_says("disks");
    assert_eq!(lab.deliver(), claims, "removed");
    assert!(!runs("fleet-apps-store") && !runs("fleet-figures"));
    assert!(!lab.hub().has("kustomization", FLUX, "edge-01-disks"));

    lab.fleet.set(ENTRIES);
    assert_eq!(lab.deliver_in(Order::HubFirst), claims, "listed again");
    assert_eq!(owners(), ["fleet-apps-shop", "fleet-reports", "edge-01-storage"]);

    // The entries manage what they took over, so Flux prunes it as usual.
    lab.fleet.remove("fleet/shared/shop/shop.yaml").put("fleet/shared/shop/a.yaml", &workload("a"));
    assert_eq!(lab.deliver(), without(&claims, &["shop"]), "a manifest was deleted");
    assert!(lab.last_diff().contains("PersistentVolumeClaim"));
}

#[test]
fn renamed_and_removed_entries_keep_their_claims_under_folders() {
    rename_and_remove(&lab_with_entries());
}

#[test]
fn renamed_and_removed_entries_keep_their_claims_under_inline() {
    let lab = lab_with_entries();
    lab.fleet.set("delivery: inline").put("fleet/clusters/edge-01/own.yaml", &workload("own"));
    rename_and_remove(&lab);
}

const MOVABLE: &str = "
    flux:
      profiles: {infra-controllers: [{name: shop, path: old/shop}]}
      kustomizations: [{name: reports, path: old/reports}]";

fn move_manifests(lab: &Lab, from: &str, to: &str) {
    for name in ["shop", "reports"] {
        lab.move_path(&format!("{from}/{name}/{name}.yaml"), &format!("{to}/{name}/{name}.yaml"));
    }
    lab.fleet.replace(CONFIG, &format!("path: {from}/"), &format!("path: {to}/"));
}

#[test]
fn manifests_move_in_one_commit_while_a_readme_stays() {
    let lab = Lab::new(MOVABLE);
    lab.put_claim_and_readme("old/shop", "shop").put_claim_and_readme("old/reports", "reports");
    let claims = lab.bring_up();
    assert_eq!(names(&claims), ["reports", "shop"]);

    move_manifests(&lab, "old", "new");
    assert_eq!(lab.deliver(), claims);
    let path = lab.cluster().get("kustomization", FLUX, "fleet-reports")["spec"]["path"].take();
    assert_eq!(path, "./fleet/new/reports");

    move_manifests(&lab, "new", "old");
    assert_eq!(lab.deliver_in(Order::HubFirst), claims, "into folders that were there before");
}

/// The other tests would prove nothing if the lab could not lose a claim in these ways.
#[test]
fn a_move_and_a_removal_lose_the_claims_once_the_safeguards_are_patched_out() {
    let lab = Lab::new(MOVABLE);
    let target = json!({"kind": "Kustomization", "name": "fleet-(infra-controllers-shop|reports)"});
    let patch = "spec: {dependsOn: null, deletionPolicy: MirrorPrune}";
    lab.fleet.set(json!({"outputPatches": [{"target": target, "patch": patch}]}));
    lab.put_claim_and_readme("old/shop", "shop").put_claim_and_readme("old/reports", "reports");
    let first = lab.bring_up();

    move_manifests(&lab, "old", "new");
    assert_eq!(lab.refusal().codes(), ["prune"; 2]);
    lab.fleet.set("allow: {prune: [old/shop, old/reports]}");
    let moved = lab.deliver();
    assert_ne!(moved["shop"], first["shop"]);
    assert_ne!(moved["reports"], first["reports"]);

    lab.fleet.set("{flux: {kustomizations: null}, allow: {prune: [new/reports]}}");
    assert_eq!(lab.deliver(), without(&moved, &["reports"]));
}

#[test]
fn manifests_that_the_hub_delivers_move_once_the_old_folder_is_gone() {
    let lab = Lab::new(MOVABLE);
    lab.fleet.set("flux: {sync: {path: old/root}}");
    lab.fleet.set("packages: {staged: [{name: storage, path: old/storage}]}");
    let all = ["reports", "root", "shop", "storage"];
    for name in all {
        lab.put_claim_and_readme(&format!("old/{name}"), name);
    }
    let claims = lab.bring_up();
    assert_eq!(names(&claims), all);

    for name in all {
        lab.move_path(&format!("old/{name}/{name}.yaml"), &format!("new/{name}/{name}.yaml"));
    }
    lab.fleet.replace(CONFIG, "path: old/", "path: new/");
    let refusal = lab.refusal();
    for name in all {
        refusal.assert_stderr_has(&format!("old/{name}"));
    }

    lab.fleet.remove("fleet/old");
    assert_eq!(lab.deliver(), claims);
    let path = lab.cluster().get("kustomization", FLUX, "fleet")["spec"]["path"].take();
    assert_eq!(path, "./fleet/new/root");

    lab.move_path("new", "newer").fleet.replace(CONFIG, "path: new/", "path: newer/");
    assert_eq!(lab.deliver_in(Order::HubFirst), claims, "the hub was first");
}
