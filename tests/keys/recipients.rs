//! Changes to `hub.recipients`, checked with the sops program before and after.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::{CONFIG, KEY_FILE};
use crate::support::keys::AgeKey;
use crate::support::objects::{password, secret};
use crate::support::repo::Repo;

const SECRET_SOURCE: &str = "git login.yaml";
const COPY: &str = "bootstrap/edge/secrets/fleet-auth.yaml";
const SEALED: [&str; 3] = [KEY_FILE, SECRET_SOURCE, COPY];

fn login() -> Value {
    secret("default", "git", json!({"username": "git", "password": password()}))
}

fn with_sealed_login() -> Fleet {
    Fleet::at_root(json!({"fleet": {"auth": {"seal": "git"}}}))
}

fn recipients(keys: &[&AgeKey]) -> Value {
    json!({"hub": {"recipients": keys.iter().map(|key| &key.recipient).collect::<Vec<_>>()}})
}

/// A rendered fleet whose config has just moved to a new hub key.
struct Rotation {
    fleet: Fleet,
    new: AgeKey,
    plaintexts: [Value; 3],
}

impl Rotation {
    fn begin() -> Self {
        let fleet = with_sealed_login();
        let new = AgeKey::generate();
        fleet.put(SECRET_SOURCE, &login()).render();
        let plaintexts = SEALED.map(|file| fleet.values(file, &fleet.hub_key));
        assert!(SEALED.iter().all(|file| !fleet.can_open(file, &new)));
        fleet.set(recipients(&[&new]));
        Self { fleet, new, plaintexts }
    }

    #[track_caller]
    fn assert_complete(&self) {
        let Self { fleet, new, plaintexts } = self;
        let mut values = SEALED.map(|file| fleet.values(file, new));
        let added = values[0].as_object_mut().unwrap().remove("age2.agekey");
        assert!(added.is_some(), "the old hub key could read the cluster's first key");
        assert_eq!(values, *plaintexts);
        assert_eq!(fleet.snapshot().files_containing(&fleet.hub_key.recipient), [""; 0]);
        assert!(SEALED.iter().all(|file| !fleet.can_open(file, &fleet.hub_key)));
        fleet.assert_up_to_date();
    }
}

#[test]
fn new_recipients_reseal_every_file_that_we_sealed_with_a_fresh_data_key() {
    let rotation = Rotation::begin();
    let fleet = &rotation.fleet;
    let old_files = SEALED.map(|file| fleet.document(file));
    fleet.render_with(&fleet.hub_key);
    rotation.assert_complete();

    // With the same data key, the old key would open the new values through the old `sops` block.
    for (file, old) in SEALED.iter().zip(old_files) {
        let mut grafted = fleet.document(file);
        grafted["sops"]["age"] = old["sops"]["age"].clone();
        assert!(fleet.hub_key.can_decrypt(&old.to_string()), "{file}");
        assert!(!fleet.hub_key.can_decrypt(&grafted.to_string()), "{file}");
    }
}

#[test]
fn the_key_may_come_from_a_file_of_several() {
    let rotation = Rotation::begin();
    let fleet = &rotation.fleet;
    let elsewhere = Repo::empty();
    let keys = format!("# new\n{}\n# old\n{}\n", rotation.new.identity, fleet.hub_key.identity);
    elsewhere.write("keys.txt", keys);
    fleet.command().env("SOPS_AGE_KEY_FILE", elsewhere.path("keys.txt")).succeeds();
    rotation.assert_complete();
}

#[test]
fn a_wrong_or_missing_key_file_stops_the_run_and_shows_no_key() {
    let Rotation { fleet, new, .. } = Rotation::begin();
    let output = fleet.refusal_of(fleet.command().env("SOPS_AGE_KEY", &new.identity));
    output.assert_stderr_has("sops rotate");
    assert!(!output.stderr.contains("AGE-SECRET-KEY"));

    let missing = fleet.command().env("SOPS_AGE_KEY_FILE", "no-such-file");
    fleet.refusal_of(missing).assert_stderr_has("SOPS_AGE_KEY_FILE");
}

#[test]
fn an_added_recipient_opens_every_file_and_reordering_recipients_reseals_none() {
    let Rotation { fleet, new, plaintexts } = Rotation::begin();
    fleet.set(recipients(&[&fleet.hub_key, &new])).render_with(&fleet.hub_key);
    for key in [&fleet.hub_key, &new] {
        assert_eq!(SEALED.map(|file| fleet.values(file, key)), plaintexts);
    }
    let changed = fleet.set(recipients(&[&new, &fleet.hub_key])).changes();
    assert!(SEALED.iter().all(|file| !changed.iter().any(|one| one == file)), "{changed:?}");
}

#[test]
fn an_unused_secret_source_is_resealed_to_the_new_key_too() {
    let Rotation { fleet, new, .. } = Rotation::begin();
    fleet.set(json!({"fleet": {"auth": null}})).render_with(&fleet.hub_key);
    assert!(fleet.can_open(SECRET_SOURCE, &new) && !fleet.can_open(SECRET_SOURCE, &fleet.hub_key));
}

#[test]
fn recipients_are_read_as_sops_reads_them_or_their_kind_is_named() {
    let [a, b] = [AgeKey::generate(), AgeKey::generate()];
    for joined in [",", ", ", ",\n"].map(|comma| [&*a.recipient, &b.recipient].join(comma)) {
        let fleet = Fleet::at_root(json!({"hub": {"recipients": joined}})).rendered();
        assert!(
            [&a, &b].iter().all(|key| fleet.can_open("bootstrap/edge/secrets/fleet-age.yaml", key))
        );
    }
    for (recipient, kind) in [
        ("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 me@host", "SSH keys"),
        ("age1yubikey1qwerty", "plugin"),
        ("0123456789ABCDEF0123456789ABCDEF01234567", "PGP"),
        ("arn:aws:kms:eu-west-1:111122223333:key/a", "KMS"),
        (&a.identity, "private key"),
    ] {
        let output = Fleet::new(json!({"hub": {"recipients": [recipient]}}))
            .assert_refused(&[("recipients[0]", kind)]);
        assert!(!output.stderr.contains(recipient));
    }
}

mod with_tools {
    use super::*;

    #[test]
    fn kpt_passes_the_key_on_and_keeps_the_new_macs_valid() {
        let rotation = Rotation::begin();
        let fleet = &rotation.fleet;
        fleet.write_kptfile(".", Some(CONFIG));
        fleet.refusal_of(fleet.kpt_render("."));
        fleet.kpt_render(".").env("SOPS_AGE_KEY", &fleet.hub_key.identity).succeeds();
        rotation.assert_complete();
    }

    #[test]
    fn without_a_key_the_run_stops_and_its_sops_commands_do_the_work() {
        let rotation = Rotation::begin();
        let fleet = &rotation.fleet;
        let output = fleet.refusal();
        output.assert_stderr_has("spec.hub.recipients").assert_stderr_has("SOPS_AGE_KEY_FILE");

        assert_eq!(fleet.run_sops_commands(&output, &fleet.hub_key), 2);
        fleet.render();
        rotation.assert_complete();
    }
}
