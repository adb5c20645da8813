//! `rekey`, and the rules that name it. Every file is opened with the sops program afterwards.

use std::fs;

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, Host, KEY_FILE, URL, sealed_auth};
use crate::support::keys::{self, AgeKey, Mac};
use crate::support::objects::{login, secret, to_yaml};
use crate::support::repo::Repo;
use crate::support::spy::Spy;
use crate::support::tools::BINARY;
use crate::support::yaml::text;

const EXAMPLE_RECIPIENT: &str = "age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma";

const FOR_CLUSTER: [&str; 2] = ["fleet/profiles/edge-01/apps/db.yaml", "shop/db.yaml"];
const FOR_HUB: [&str; 3] = ["fleet/dns.yaml", "fleet/cni/token.yaml", "fleet/git.yaml"];
/// A generator's file, whose name does not tell its format.
const ENV_FILE: &str = "shop/settings.env.enc";

fn token(name: &str) -> Value {
    secret("default", name, json!({"token": name}))
}

fn recipients(keys: &[&AgeKey]) -> Value {
    json!({"hub": {"recipients": Vec::from_iter(keys.iter().map(|key| &key.recipient))}})
}

/// A package with a sealed file of the user's in each kind of place, and the key of a colleague.
fn with_sealed_files() -> (Fleet, AgeKey) {
    let fleet = Fleet::new(sealed_auth()).in_checkout();
    let colleague = AgeKey::generate();
    fleet.set(recipients(&[&fleet.hub_key, &colleague])).set(
        "{hub: {resources: [dns.yaml]}, packages: {staged: [{name: cni, path: cni}]},
          flux: {profiles: {apps: [{name: shop, path: /shop}]}}}",
    );
    let hub_keys = [fleet.hub_key.recipient.as_str(), &colleague.recipient];
    for (file, secret) in FOR_HUB.into_iter().zip([token("dns"), token("cni"), login()]) {
        fleet.write(file, keys::encrypt(&to_yaml(&secret), &hub_keys, Mac::OnlyEncrypted));
    }
    fleet.write("shop/kustomization.yaml", "resources: []\n").render();
    for file in FOR_CLUSTER {
        fleet.put_sealed(file, "edge-01", &token(&file[..4]));
    }
    let all_keys = format!("--age={},{}", fleet.cluster_key().recipient, hub_keys.join(","));
    let encrypt =
        ["encrypt", "-i", "--input-type=dotenv", "--output-type=dotenv", &all_keys, ENV_FILE];
    fleet.write(ENV_FILE, "TOKEN=env\n").tool("sops").args(encrypt).succeeds();
    fleet.write(
        "shop/kustomization.yaml",
        "resources: [db.yaml]\nsecretGenerator: [{name: env, envs: [settings.env.enc]}]\n",
    );
    fleet.assert_up_to_date();
    (fleet, colleague)
}

impl Fleet {
    fn opens_env_file(&self, key: &AgeKey) -> bool {
        let decrypt = ["decrypt", "--input-type=dotenv", "--output-type=dotenv"];
        key.sops().args(decrypt).arg(self.path(ENV_FILE)).run().stdout == "TOKEN=env\n"
    }

    /// Nothing opens with the colleague's key, or with a cluster key that it could read.
    #[track_caller]
    fn assert_locked_out(&self, colleague: &AgeKey) {
        assert_eq!(self.snapshot().files_containing(&colleague.recipient), [""; 0]);
        let [old, new] = &self.cluster_keys(KEY_FILE)[..] else { panic!("expected two keys") };
        for file in FOR_CLUSTER {
            assert!(self.can_open(file, new) && !self.can_open(file, old), "{file}");
        }
        assert!(self.opens_env_file(new) && !self.opens_env_file(old));
        for file in FOR_CLUSTER.into_iter().chain(FOR_HUB) {
            assert!(self.can_open(file, &self.hub_key), "{file}");
        }
        self.assert_up_to_date();
    }
}

#[test]
fn a_withdrawn_key_stops_every_render_until_rekey_has_removed_it_from_every_file() {
    let (fleet, colleague) = with_sealed_files();
    let error =
        fleet.set(recipients(&[&fleet.hub_key])).refusal_of(fleet.command_with_key()).only_error();
    assert_eq!(error.code, "withdrawn-key");
    error.assert_remedy_has("bootstrap-cluster rekey fleet");

    let before = fleet.snapshot();
    let listed = fleet.rekey().arg("--dry-run").succeeds().stdout;
    assert!(listed.contains("../shop/db.yaml") && listed.contains("cni/token.yaml"), "{listed}");
    assert_eq!(fleet.snapshot(), before);

    let spy = Spy::on(&["sops"]);
    spy.watch(fleet.rekey()).succeeds();
    assert_eq!(spy.log().matches("sops rotate").count(), 6, "each file is sealed once");
    assert!(!spy.log().contains("AGE-SECRET-KEY"));
    fleet.assert_locked_out(&colleague);
    assert_eq!(fleet.changes_by(fleet.rekey()), [""; 0]);
}

#[test]
fn without_a_command_line_the_messages_give_sops_commands_that_do_the_same() {
    let (fleet, colleague) = with_sealed_files();
    fleet.set(recipients(&[&fleet.hub_key])).set("flux: {profiles: null}").remove("shop");
    for _ in 0..3 {
        let output = fleet.under(Host::Kpt).run();
        let commands = output.stderr.lines().filter_map(|line| {
            line.trim().strip_prefix("[error]").or(line.trim().strip_prefix("[warning]"))
        });
        for command in commands.flat_map(|line| line.split('`').skip(1).step_by(2)) {
            if command.contains("sops ") {
                fleet.bash(&fleet.hub_key, command).succeeds();
            }
        }
    }
    fleet.assert_up_to_date();
    assert_eq!(fleet.snapshot().files_containing(&colleague.recipient), [""; 0]);
    let ring = fleet.cluster_keys(KEY_FILE);
    assert!(fleet.can_open(FOR_CLUSTER[0], &ring[1]) && !fleet.can_open(FOR_CLUSTER[0], &ring[0]));
}

#[test]
fn a_run_that_fails_at_any_file_is_completed_by_the_next() {
    let (fleet, colleague) = with_sealed_files();
    let start = fleet.set(recipients(&[&fleet.hub_key])).snapshot();
    let first_key = fleet.cluster_key().identity;
    for file in [KEY_FILE, "fleet/hub/edge-01.yaml", FOR_HUB[2], FOR_CLUSTER[1]] {
        start.write_to(fleet.remove("fleet").root());
        let (folder, name) = file.rsplit_once('/').unwrap();
        let obstacle = fleet.path(&format!("{folder}/.{name}.bootstrap-cluster-tmp"));
        fs::create_dir(&obstacle).unwrap();
        fleet.rekey().fails_with(name);
        fs::remove_dir(obstacle).unwrap();

        fleet.rekey().succeeds();
        fleet.assert_locked_out(&colleague);
        assert_eq!(fleet.cluster_key().identity, first_key);
    }
}

#[test]
fn a_file_that_sops_cannot_decrypt_stops_it_before_anything_is_written() {
    let (fleet, colleague) = with_sealed_files();
    fleet.write("fleet/private.yaml", colleague.encrypt(&to_yaml(&token("private"))));
    let output = fleet.set(recipients(&[&fleet.hub_key])).refusal_of(fleet.rekey());
    output.assert_stderr_has("private.yaml");
}

#[test]
fn a_new_teammate_and_a_new_cluster_get_a_warning_until_they_can_decrypt() {
    let (fleet, colleague) = with_sealed_files();
    let teammate = AgeKey::generate();
    fleet
        .set(recipients(&[&fleet.hub_key, &colleague, &teammate]))
        .set("clusters: [edge-01, berlin]");
    assert_eq!(fleet.render_with(&fleet.hub_key).codes(), ["unreadable-file"; 2]);
    fleet.command().arg("--check").fails();

    fleet.rekey().succeeds();
    let berlin = fleet.cluster_keys(&KEY_FILE.replace("edge-01", "berlin")).remove(0);
    assert!(fleet.can_open(FOR_CLUSTER[1], &berlin) && !fleet.can_open(FOR_CLUSTER[0], &berlin));
    assert!(FOR_CLUSTER.into_iter().chain(FOR_HUB).all(|file| fleet.can_open(file, &teammate)));
    assert_eq!(fleet.cluster_keys(KEY_FILE).len(), 1);
    fleet.assert_up_to_date();
}

#[test]
fn the_flags_add_one_key_to_the_clusters_that_they_name() {
    let fleet = Fleet::new("clusters: [a, b, {name: c, key: none}]").rendered();
    let lengths =
        || ["a", "b"].map(|name| fleet.cluster_keys(&KEY_FILE.replace("edge-01", name)).len());
    // Only the cluster's own key decrypts it.
    let own_key = fleet.cluster_keys(&KEY_FILE.replace("edge-01", "a")).remove(0);
    fleet.write("fleet/profiles/a/apps/db.yaml", own_key.encrypt(&to_yaml(&token("db"))));

    fleet.rekey().args(["--cluster", "a"]).succeeds();
    assert_eq!(lengths(), [2, 1]);
    assert!(!fleet.can_open("fleet/profiles/a/apps/db.yaml", &own_key));
    fleet.rekey().arg("--all").succeeds();
    assert_eq!(lengths(), [3, 2]);
    fleet.assert_up_to_date();
    for name in ["c", "d"] {
        fleet
            .refusal_of(fleet.rekey().args(["--cluster", name]))
            .assert_stderr_has("generated key");
    }
    fleet.remove(&KEY_FILE.replace("edge-01", "b"));
    assert_eq!(fleet.refusal_of(fleet.rekey().arg("--all")).codes(), ["lost-key"]);
}

#[test]
fn another_kind_of_key_survives() {
    let (fleet, colleague) = with_sealed_files();
    // sops encrypts the new data key for each entry, and can do that offline for an SSH key.
    let elsewhere = Repo::empty();
    elsewhere
        .tool("ssh-keygen")
        .args(["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", "key"])
        .succeeds();
    let add = format!("--add-age={}", elsewhere.read("key.pub").trim());
    fleet.hub_key.sops().args(["rotate", "-i", &add]).arg(fleet.path(FOR_HUB[0])).succeeds();

    fleet.set(recipients(&[&fleet.hub_key])).rekey().succeeds();
    fleet.assert_locked_out(&colleague);
    let decrypt = fleet.tool("sops").args(["decrypt", FOR_HUB[0]]);
    decrypt.env("SOPS_AGE_SSH_PRIVATE_KEY_FILE", elsewhere.path("key")).succeeds();
}

#[test]
fn a_config_for_kustomize_is_sealed_again_and_gets_no_generated_files() {
    let fleet = Fleet::generator(sealed_auth());
    let new = AgeKey::generate();
    fleet.put("git.yaml", &login()).seal_config(&["git.yaml"]).succeeds();
    let ring = || fleet.document("bootstrap.yaml")["spec"]["generated"]["edge"][0].to_string();
    let first = fleet.hub_key.decrypt(&ring())["stringData"]["age.agekey"].take();
    let first_key = AgeKey::parse(text(&first));
    fleet
        .remove("git.yaml")
        .write("clusters/edge/db.yaml", first_key.encrypt(&to_yaml(&token("db"))));
    fleet.write(".git/config", format!("url = {}\n", URL));

    fleet.set(recipients(&[&new])).kustomize_build(".").fails_with("rekey");
    assert_eq!(fleet.changes_by(fleet.rekey()), ["bootstrap.yaml", "clusters/edge/db.yaml"]);
    assert_eq!(fleet.snapshot().files_containing(&fleet.hub_key.recipient), [""; 0]);
    let keys = new.decrypt(&ring())["stringData"].take();
    assert_eq!(keys["age.agekey"], first);
    assert!(fleet.can_open("clusters/edge/db.yaml", &AgeKey::parse(text(&keys["age2.agekey"]))));
    assert_eq!(fleet.kustomize_build(".").succeeds().stderr.matches("warning").count(), 0);
}

#[test]
fn keys_are_found_wherever_sops_finds_them() {
    let fleet = Fleet::new("{}").rendered();
    let home = Repo::empty();
    let rekey = || fleet.tool(BINARY).args(["rekey", "fleet", "--all"]).env("HOME", home.root());
    assert_eq!(fleet.refusal_of(rekey()).codes(), ["needs-private-key"]);
    for file in [".config/sops/age/keys.txt", ".config/bootstrap-cluster/a.agekey"] {
        home.write(file, &fleet.hub_key.identity);
        rekey().succeeds();
        home.remove(file);
    }
    let file = home.write("my key", &fleet.hub_key.identity).path("my key");
    rekey().env("SOPS_AGE_KEY_CMD", format!("cat '{}'", file.display())).succeeds();
    assert_eq!(fleet.cluster_keys(KEY_FILE).len(), 4);
}

#[test]
fn an_examples_recipient_swallows_no_secret_and_is_simply_replaced() {
    let fleet = Fleet::new(json!({"hub": {"recipients": [EXAMPLE_RECIPIENT]}})).rendered();
    let encrypt = ["--config", "fleet/profiles/edge-01/.sops.yaml", "encrypt", "db.yaml"];
    assert!(!fleet.put("db.yaml", &token("db")).tool("sops").args(encrypt).run().success());
    fleet.set(sealed_auth()).put("fleet/git.yaml", &login());
    assert_eq!(fleet.refusal().codes(), ["example-recipient"]);

    fleet.set(recipients(&[&fleet.hub_key])).after_render().assert_up_to_date();
    assert_eq!(fleet.cluster_keys(KEY_FILE).len(), 1);
    assert_eq!(fleet.snapshot().files_containing(EXAMPLE_RECIPIENT), [""; 0]);
}
