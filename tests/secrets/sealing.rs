//! `seal`: a user's Secret is sealed in place, and each cluster gets a copy.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value, json};

use crate::support::fleet::{AUTH_FILE, Fleet, HOSTS, Host, sealed_auth};
use crate::support::keys::{Mac, encrypt};
use crate::support::objects::{PASSWORD, config_map, kptfile, login, merge, secret, to_yaml};
use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::yaml;
use crate::test_under_each_host;

const SECRET_SOURCE: &str = "fleet/git.yaml";

/// A real SSH key, CA certificate, binary value and awkward password, as files.
fn credentials() -> Repo {
    let files = Repo::empty();
    files
        .tool("ssh-keygen")
        .args(["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", "identity"])
        .succeeds();
    files.write("known_hosts", format!("git.example.com {}", files.read("identity.pub")));
    let request = "req -x509 -newkey ed25519 -nodes -subj /CN=ca -keyout ca.key -out ca.crt";
    files.tool("openssl").args(request.split(' ')).succeeds();
    files.write("binary", Vec::from_iter(0..=255)).write("password", PASSWORD);
    files.write("username", "deploy-bot").remove("identity.pub").remove("ca.key");
    files
}

/// A Secret's values as Kubernetes stores them.
fn stored(secret: &Value) -> Value {
    let mut data = secret["data"].as_object().cloned().unwrap_or_default();
    for (key, value) in secret["stringData"].as_object().into_iter().flatten() {
        data.insert(key.clone(), BASE64_STANDARD.encode(yaml::text(value)).into());
    }
    data.into()
}

/// Renders, and checks that the secret source and its copy hold `values`, also after kustomize.
#[track_caller]
fn assert_seals(fleet: &Fleet, host: Host, input: &str, values: &Value) {
    let output = fleet
        .under(host)
        .args(matches!(host, Host::Kpt).then_some("--results-dir=results"))
        .succeeds();
    for (key, value) in values.as_object().unwrap() {
        let clear = BASE64_STANDARD.decode(yaml::text(value)).unwrap();
        let clear = String::from_utf8(clear).unwrap_or_default();
        // Line by line, as YAML indents them. Short ones could occur by chance.
        let lines = clear.lines().chain([yaml::text(value)]);
        lines
            .filter(|line| line.len() >= PASSWORD.len())
            .for_each(|line| fleet.assert_not_leaked(line, &output));
        assert!(fleet.read(AUTH_FILE).contains(key.as_str()));
    }
    assert_eq!(stored(&fleet.open(input)), *values, "under {host:?}");
    assert_eq!(stored(&fleet.open(AUTH_FILE)), *values, "under {host:?}");
    for host in HOSTS {
        fleet.assert_unchanged_under(host);
    }

    let overlay = Repo::empty();
    overlay
        .write("copy.yaml", fleet.read(AUTH_FILE))
        .write("kustomization.yaml", "resources: [copy.yaml]");
    let built = overlay.kustomize_build(".").succeeds().stdout;
    assert_eq!(stored(&fleet.hub_key.decrypt(&built)), *values, "after kustomize");
}

test_under_each_host!(sealing_removes_comments);
fn sealing_removes_comments(host: Host) {
    let input = "# was hunter2\napiVersion: v1\nkind: Secret\nmetadata:\n  name: git # was hunter2\nstringData:\n  # was hunter2\n  bearerToken: t # was hunter2\n# was hunter2\n";
    let fleet = Fleet::example(sealed_auth());
    fleet.write(SECRET_SOURCE, input);
    fleet.assert_not_leaked("hunter2", &fleet.under(host).succeeds());
    assert_eq!(fleet.open(SECRET_SOURCE)["stringData"], json!({"bearerToken": "t"}));
}

test_under_each_host!(an_unquoted_value_is_sealed_as_it_is_written);
fn an_unquoted_value_is_sealed_as_it_is_written(host: Host) {
    let input = to_yaml(&secret("", "git", json!({"username": "USER", "password": "PASSWORD"})));
    let fleet = Fleet::example(sealed_auth());
    fleet.write(SECRET_SOURCE, input.replace("USER", "1.10").replace("PASSWORD", "0755"));
    fleet.under(host).succeeds();
    assert_eq!(
        fleet.open(AUTH_FILE)["stringData"],
        json!({"username": "1.10", "password": "0755"})
    );
}

/// Values under keys that kpt, kustomize and a bytewise sort each put in another order.
fn awkward_order() -> Value {
    let keys = "username type a10 a2 name aB a_b a.b a-b B AB 10 9 _x a01 a1 password kind";
    let values =
        keys.split(' ').enumerate().map(|(n, key)| (key.to_owned(), json!(format!("v{n}"))));
    let mut input = secret("", "git", values.collect::<Map<_, _>>().into());
    input["data"] = json!({"z": "eg==", "empty": "", "b": "Yg=="});
    input
}

test_under_each_host!(a_json_file_stays_json);
fn a_json_file_stays_json(host: Host) {
    let mut input = login();
    input["stringData"]["ca.crt"] = "one\ntwo\n".into();
    let fleet = Fleet::example(sealed_auth());
    fleet.write("fleet/git.json", format!("{input:#}\n"));
    fleet.under(host).succeeds();
    let sealed: Value = serde_json::from_str(&fleet.read("fleet/git.json")).unwrap();
    assert!(sealed["sops"].is_object());
    for file in ["fleet/git.json", AUTH_FILE] {
        assert_eq!(stored(&fleet.open(file)), stored(&input), "{file} under {host:?}");
    }
    fleet.assert_unchanged_under(host);
}

mod with_tools {
    use super::*;

    #[test]
    fn keys_certificates_binary_values_and_passwords_come_back_byte_for_byte() {
        let files = credentials().snapshot();
        let mut input = secret("", "git", json!({}));
        for (key, bytes) in &files.0 {
            match str::from_utf8(bytes) {
                Ok(text) => input["stringData"][key] = text.into(),
                Err(_) => input["data"][key] = BASE64_STANDARD.encode(bytes).into(),
            }
        }
        for host in HOSTS {
            let fleet = Fleet::example(sealed_auth());
            fleet.put(SECRET_SOURCE, &input);
            assert_seals(&fleet, host, SECRET_SOURCE, &stored(&input));
        }
    }

    #[test]
    fn an_export_from_kubectl_loses_its_copy_of_the_values() {
        let create = "create secret generic git --namespace=default --from-file=. --save-config";
        let get = "get secret git --namespace=default -o yaml --show-managed-fields";
        let servers = Servers::start();
        let files = credentials();
        servers.hub.admin.command().cwd(files.root()).args(create.split(' ')).succeeds();
        let export = servers.hub.admin.command().args(get.split(' ')).succeeds().stdout;
        drop(servers);
        assert!(export.contains("last-applied-configuration"));
        for host in HOSTS {
            let fleet = Fleet::example(sealed_auth());
            fleet.write(SECRET_SOURCE, &export);
            assert_seals(&fleet, host, SECRET_SOURCE, &yaml::document(&export)["data"]);
            let metadata = &fleet.document(AUTH_FILE)["metadata"];
            assert_eq!(metadata["namespace"], "flux-system");
            assert!(metadata["uid"].is_null() && metadata["resourceVersion"].is_null());
        }
    }

    #[test]
    fn the_mac_holds_whatever_the_order_of_the_keys() {
        for host in HOSTS {
            let fleet = Fleet::example(sealed_auth());
            fleet.put(SECRET_SOURCE, &awkward_order());
            assert_seals(&fleet, host, SECRET_SOURCE, &stored(&awkward_order()));
        }
    }

    #[test]
    fn a_secret_source_in_a_subpackage_is_sealed_in_place() {
        for host in HOSTS {
            let fleet = Fleet::example(sealed_auth());
            fleet.put("fleet/sub/Kptfile", &kptfile("sub")).put("fleet/sub/git.yaml", &login());
            // kpt reports the same path for both files.
            fleet.put(SECRET_SOURCE, &config_map("", "same-path"));
            assert_seals(&fleet, host, "fleet/sub/git.yaml", &stored(&login()));
            assert_eq!(fleet.document(SECRET_SOURCE), config_map("", "same-path"));
        }
    }

    #[test]
    fn a_secret_source_that_is_already_sealed_is_not_edited() {
        let fleet = Fleet::example(sealed_auth());
        let sealed = fleet.hub_key.encrypt(&to_yaml(&login()));
        fleet.write(SECRET_SOURCE, &sealed);
        assert_eq!(fleet.under(Host::Folder).succeeds().stderr, "");
        assert_eq!(fleet.read(SECRET_SOURCE), sealed);
        fleet.under(Host::Kpt).succeeds();
        assert_eq!(fleet.document(SECRET_SOURCE), yaml::document(&sealed));
        assert_seals(&fleet, Host::Kpt, SECRET_SOURCE, &stored(&login()));
    }

    #[test]
    fn a_secret_source_with_the_default_mac_is_delivered_as_flux_reads_it() {
        let fleet = Fleet::example(sealed_auth());
        fleet.write(
            SECRET_SOURCE,
            encrypt(&to_yaml(&login()), &[&fleet.hub_key.recipient], Mac::WholeDocument),
        );
        fleet.under(Host::Kpt).succeeds();
        assert!(!fleet.hub_key.can_decrypt(&fleet.read(AUTH_FILE)));
        let opened =
            fleet.hub_key.sops().args(["decrypt", "--ignore-mac"]).arg(fleet.path(AUTH_FILE));
        assert_eq!(yaml::document(&opened.succeeds().stdout)["stringData"], login()["stringData"]);
    }

    #[test]
    fn the_next_cluster_needs_no_plaintext_and_no_key() {
        let fleet = Fleet::example(sealed_auth());
        fleet.put(SECRET_SOURCE, &login()).under(Host::Kpt).succeeds();
        let mut changes = sealed_auth();
        merge(&mut changes, json!({"clusters": [{"name": "edge-01"}, {"name": "edge-02"}]}));
        let changed = fleet.configure(changes).changes_by(fleet.under(Host::Kpt));
        assert!(
            changed
                .iter()
                .all(|file| file.contains("edge-02") || file == "fleet/kustomization.yaml"),
            "{changed:?}"
        );
        let copy = fleet.open(&AUTH_FILE.replace("edge-01", "edge-02"));
        assert_eq!(copy["stringData"], login()["stringData"]);
    }
}
