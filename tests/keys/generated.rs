//! A cluster's generated key, and the files that are sealed to it.

use serde_json::json;

use crate::support::fleet::{AUTH_FILE, Fleet, HOSTS, Host, KEY_FILE, SOPS_CONFIG, sealed_auth};
use crate::support::keys::{AgeKey, encrypt_with_config};
use crate::support::objects::{PASSWORD, login, to_yaml};
use crate::support::tools::tool;
use crate::test_under_each_host;

test_under_each_host!(a_key_file_that_is_missing_or_ignored_stops_the_run);
fn a_key_file_that_is_missing_or_ignored_stops_the_run(host: Host) {
    let fleet = Fleet::example(json!({}));
    fleet.under(host).succeeds();
    for ignored in ["fleet-age.yaml\n", "hub/\nbootstrap/\nclusters/\nprofiles/\n"] {
        fleet.write("fleet/.krmignore", ignored);
        fleet.refusal_under(host).assert_stderr_has(".krmignore");
    }
    fleet.remove("fleet/.krmignore").remove("fleet/bootstrap");
    fleet.refusal_under(host).assert_stderr_has("restore the file from Git");
}

mod with_tools {
    use super::*;

    #[test]
    fn what_is_encrypted_with_the_sops_config_opens_with_the_clusters_key_and_the_hubs() {
        let fleet = Fleet::example(json!({}));
        let output = fleet.under(Host::Kpt).succeeds();
        fleet.assert_not_leaked("AGE-SECRET-KEY", &output);
        let key = fleet.cluster_key();
        let recipients = &fleet.document(SOPS_CONFIG)["creation_rules"][0]["age"];
        assert_eq!(*recipients, format!("{},{}", key.recipient, fleet.hub_key.recipient));

        let sealed = encrypt_with_config(&to_yaml(&login()), &fleet.path(SOPS_CONFIG));
        assert_eq!(key.decrypt(&sealed), login());
        assert_eq!(fleet.hub_key.decrypt(&sealed), login());
        assert!(!key.can_decrypt(&fleet.read(KEY_FILE)));
    }

    #[test]
    fn every_recipient_opens_the_key_also_a_post_quantum_one() {
        let post_quantum = AgeKey::parse(&tool("age-keygen").arg("-pq").succeeds().stdout);
        assert!(post_quantum.recipient.starts_with("age1pq"));
        let fleet = Fleet::example(json!({}));
        fleet.configure(
            json!({"hub": {"recipients": [fleet.hub_key.recipient, post_quantum.recipient]}}),
        );
        fleet.under(Host::Kpt).succeeds();
        assert_eq!(post_quantum.decrypt(&fleet.read(KEY_FILE)), fleet.open(KEY_FILE));
        fleet.assert_unchanged_under(Host::Kpt);
    }

    #[test]
    fn sealed_files_open_after_kpt_pkg_get_and_stay_as_they_are() {
        let fleet = Fleet::example(sealed_auth());
        fleet.put("fleet/git.yaml", &login());
        fleet.under(Host::Kpt).succeeds();
        let key = fleet.cluster_key();
        fleet.commit();

        let source = format!("file://{}/.git/fleet@main", fleet.root().display());
        let get = fleet.tool("kpt").env("KPT_CACHE_DIR", fleet.path("cache"));
        get.args(["pkg", "get", &source, "fetched"]).succeeds();
        fleet.remove("fleet");
        std::fs::rename(fleet.path("fetched"), fleet.path("fleet")).unwrap();
        assert!(fleet.read(KEY_FILE).contains("kpt-merge"));
        for _ in ["as fetched", "rendered again"] {
            assert_eq!(fleet.cluster_key().identity, key.identity);
            for file in ["fleet/git.yaml", AUTH_FILE] {
                assert_eq!(fleet.open(file)["stringData"]["password"], PASSWORD);
            }
            fleet.assert_unchanged_under(Host::Kpt);
        }
    }

    #[test]
    fn a_key_file_that_was_decrypted_in_place_stops_the_run() {
        let fleet = Fleet::example(json!({}));
        fleet.under(Host::Folder).succeeds();
        fleet.hub_key.sops().args(["decrypt", "-i"]).arg(fleet.path(KEY_FILE)).succeeds();
        for host in HOSTS {
            let output = fleet.refusal_under(host);
            assert!(
                !output.assert_stderr_has("no longer sealed").stderr.contains("AGE-SECRET-KEY")
            );
        }
    }

    #[test]
    fn a_filter_that_hides_the_key_stops_the_run() {
        for filter in ["--match-kind=ClusterBootstrap", "--exclude-kind=Secret"] {
            let fleet = Fleet::example(json!({}));
            fleet.under(Host::Kpt).succeeds();
            let before = fleet.package();
            let eval = "fn eval fleet --exec bootstrap-cluster --fn-config fleet/bootstrap.yaml";
            fleet.tool("kpt").args(eval.split(' ')).arg(filter).fails();
            assert_eq!(fleet.package().changed_since(&before), [""; 0]);
        }
    }
}
