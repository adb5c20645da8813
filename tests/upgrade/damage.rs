//! The checks can fail: each test plays a faulty release that damages a copy of a fixture.

use crate::support::keys::{self, AgeKey, Mac};
use crate::support::repo::Repo;
use crate::support::yaml::{self, text};
use crate::upgrade::check::{Failure, check_upgrade};
use crate::upgrade::facts::Topic;
use crate::upgrade::fixture::{Fixture, HUB_KEY, Host};

const FIXTURE: &str = "format-1/rotated-key";
const HUB_FILE: &str = "fleet/hub/edge-01.yaml";
const KEY_FILE: &str = "fleet/bootstrap/edge-01/secrets/fleet-age.yaml";
const DATABASE_FILE: &str = "fleet/bootstrap/edge-01/secrets/shop_database.yaml";

/// The topics that the upgrade check objects to, if a render did `damage`.
#[track_caller]
fn objections(fixture: &str, damage: impl Fn(&Repo) -> &Repo) -> Vec<Topic> {
    let fixture = Fixture::named(fixture);
    let repo = fixture.check_out(Host::Render);
    let render = || {
        damage(&repo);
        Ok(())
    };
    match check_upgrade(&repo, &fixture.header.package, render) {
        Err(Failure::Harmed(violations)) => {
            let mut topics: Vec<_> = violations.into_iter().map(|(topic, _)| topic).collect();
            topics.dedup();
            topics
        }
        other => panic!("the damage was not noticed: {other:?}"),
    }
}

/// Seals a Secret to the hub's key again, with one value replaced if `change` names one.
fn reseal<'r>(repo: &'r Repo, file: &str, change: Option<(&str, &str)>) -> &'r Repo {
    let mut secret = HUB_KEY.decrypt(&repo.read(file));
    if let Some((name, value)) = change {
        assert!(secret["stringData"][name].is_string());
        secret["stringData"][name] = value.into();
    }
    let sealed = repo.document(file);
    let entries = yaml::elements(&sealed["sops"]["age"]).iter();
    let recipients: Vec<_> = entries.map(|entry| text(&entry["recipient"])).collect();
    repo.write(file, keys::encrypt(&secret.to_string(), &recipients, Mac::OnlyEncrypted))
}

#[test]
fn a_replaced_key_is_noticed() {
    let other = AgeKey::generate();
    let found =
        objections(FIXTURE, |repo| reseal(repo, KEY_FILE, Some(("age.agekey", &other.identity))));
    assert_eq!(found, [Topic::Key, Topic::Ciphertext, Topic::Plaintext, Topic::Access]);
}

#[test]
fn a_deleted_or_copied_key_is_noticed_even_if_nothing_applies_it() {
    let fixture = "format-1/unused-key";
    let file = "fleet/keys/edge-01.yaml";
    assert!(objections(fixture, |repo| repo.remove(file)).contains(&Topic::Key));
    let copied = objections(fixture, |repo| repo.write("fleet/other/key.yaml", repo.read(file)));
    assert_eq!(copied, [Topic::Key]);
}

#[test]
fn new_ciphertext_or_a_new_value_is_noticed() {
    assert_eq!(objections(FIXTURE, |repo| reseal(repo, DATABASE_FILE, None)), [Topic::Ciphertext]);
    let changed = objections(FIXTURE, |repo| reseal(repo, DATABASE_FILE, Some(("password", "x"))));
    assert_eq!(changed, [Topic::Ciphertext, Topic::Plaintext]);
}

#[test]
fn a_secret_that_sops_refuses_is_noticed() {
    // sops binds the MAC to the time, and each value to its field.
    let bad_mac = objections(FIXTURE, |repo| {
        repo.replace(DATABASE_FILE, "lastmodified: \"2", "lastmodified: \"3")
    });
    assert_eq!(bad_mac, [Topic::Mac]);
    let moved = objections(FIXTURE, |repo| repo.replace(DATABASE_FILE, "\nstringData:", "\ndata:"));
    assert_eq!(moved, [Topic::Plaintext, Topic::Mac]);
}

#[test]
fn sops_rules_without_the_hubs_key_are_noticed() {
    let hub = format!(",{}", HUB_KEY.recipient);
    let found =
        objections(FIXTURE, |repo| repo.replace("fleet/profiles/edge-01/.sops.yaml", &hub, ""));
    assert_eq!(found, [Topic::Recipients]);
}

#[test]
fn a_renamed_repointed_or_lost_kustomization_is_noticed() {
    let both = [Topic::Kustomization, Topic::Applied];
    let replace = |old, new| objections(FIXTURE, |repo| repo.replace(HUB_FILE, old, new));
    assert_eq!(replace("name: edge-01-sync", "name: edge-01-root"), both);
    assert_eq!(replace("edge-01/sync", "edge-01/secrets"), both);
    assert_eq!(replace("edge-01-kubeconfig", "edge-02-kubeconfig"), [Topic::Kustomization]);
    assert_eq!(objections(FIXTURE, |repo| repo.remove("fleet/clusters/edge-01/apps.yaml")), both);
}

#[test]
fn a_repointed_source_or_a_renamed_helm_release_is_noticed() {
    let source = objections(FIXTURE, |repo| {
        repo.replace("fleet/bootstrap/edge-01/sync/sync.yaml", "branch: main", "branch: next")
    });
    assert_eq!(source, [Topic::Target]);
    let release = objections("format-1/testdata-argocd", |repo| {
        let file = "fleet/bootstrap/eks-01/argocd/argocd.yaml";
        repo.replace(file, "releaseName: argo-cd", "releaseName: argocd")
    });
    assert_eq!(release, [Topic::Target]);
}

#[test]
fn an_object_that_is_deleted_or_only_hidden_is_noticed() {
    let deleted = objections(FIXTURE, |repo| repo.remove("fleet/shared/shop/settings.yaml"));
    assert_eq!(deleted, [Topic::Applied]);
    let hidden_from_cluster = objections(FIXTURE, |repo| {
        repo.write("fleet/profiles/edge-01/apps/kustomization.yaml", "resources: [profile.yaml]\n")
    });
    assert_eq!(hidden_from_cluster, [Topic::Applied]);
    let hidden_from_hub = objections("format-1/two-configs", |repo| {
        repo.replace("fleet/kustomization.yaml", "- inventory.yaml\n", "")
    });
    assert_eq!(hidden_from_hub, [Topic::Applied]);
}

#[test]
fn damage_inside_an_inline_step_or_a_config_is_noticed() {
    let renamed = objections("format-2/inline", |repo| {
        repo.replace("fleet/hub/tenant-01.yaml", "name: fleet-apps-shop", "name: fleet-shop")
    });
    assert_eq!(renamed, [Topic::Kustomization, Topic::Applied]);
    let lost = objections("format-2/generator", |repo| {
        repo.replace("edge/bootstrap.yaml", "  generated:", "  dropped:")
    });
    assert!(lost.contains(&Topic::Key), "{lost:?}");
}

#[test]
fn a_changed_variable_or_helm_value_is_noticed() {
    let replace = |file: &str| {
        objections("format-2/groups", |repo| repo.replace(file, "dev.eu.example", "dev.example"))
    };
    assert_eq!(replace("fleet/clusters/dev/fleet-vars.yaml"), [Topic::Variable]);
    assert_eq!(replace("fleet/bootstrap/dev/cni/cni.yaml"), [Topic::Target]);
}

#[test]
fn a_resumed_or_revived_cluster_is_noticed() {
    let fixture = "format-1/cluster-states";
    let paused = "fleet/hub/paused.yaml";
    let resumed = objections(fixture, |repo| repo.replace(paused, "  suspend: true\n", ""));
    assert_eq!(resumed, [Topic::Kustomization, Topic::Target]);
    let revived = objections(fixture, |repo| {
        repo.write("fleet/hub/retired.yaml", repo.read(paused).replace("paused", "retired"))
    });
    assert_eq!(revived, [Topic::Cluster]);
}

#[test]
fn a_render_that_fails_or_never_settles_is_noticed() {
    let fixture = Fixture::named(FIXTURE);
    let repo = fixture.check_out(Host::Kpt);
    let append = || {
        repo.write(HUB_FILE, repo.read(HUB_FILE) + "# Rendered.\n");
        Ok(())
    };
    let unsettled = check_upgrade(&repo, "fleet", append);
    assert!(matches!(unsettled, Err(Failure::Unsettled(files)) if files == [HUB_FILE]));

    repo.replace("fleet/bootstrap.yaml", "keyGeneration: 2", "keyGeneration: 1");
    for host in [Host::Render, Host::Kpt] {
        let failed = check_upgrade(&repo, "fleet", || fixture.render(&repo, host));
        assert!(matches!(failed, Err(Failure::Exit(_))), "{host:?}: {failed:?}");
    }
}

#[test]
fn harmless_improvements_are_accepted() {
    let repo = Fixture::named(FIXTURE).check_out(Host::Render);
    let improved = repo.read(HUB_FILE).replace("timeout: 5m", "timeout: 7m");
    let added = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: added, namespace: default}\n";
    let improve = || {
        repo.write(HUB_FILE, &improved).write("fleet/bootstrap/edge-01/sync/added.yaml", added);
        Ok(())
    };
    assert_ne!(repo.read(HUB_FILE), improved);
    check_upgrade(&repo, "fleet", improve).unwrap();
}
