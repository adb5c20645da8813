//! Clusters that have a key already.

use serde_json::json;

use super::{FLUX, apply, command, follow_remedy, refusal, with_root};
use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;
use crate::support::servers::Servers;

#[test]
fn a_generated_key_replaces_no_other_and_status_names_the_mismatch() {
    let servers = Servers::start();
    let server = &servers.hub;
    let own = AgeKey::generate();
    let fleet = with_root("cluster: {keySecretName: sops-age}");
    server.put_secret(FLUX, "sops-age", &[("age.agekey", "AGE-PLUGIN-EXAMPLE-1")]);
    refusal(&fleet, server, &["foreign-key"]).assert_stderr_has("an unknown type");

    server.put_secret(FLUX, "sops-age", &[("identity.agekey", &own.identity)]);
    let refused = refusal(&fleet, server, &["foreign-key"]);
    let status = command("status", &fleet, server).fails();
    for printed in [&refused.stderr, &status.stdout] {
        assert!(printed.contains(&own.recipient) && printed.contains("`cluster.key`"), "{printed}");
        assert!(!printed.contains("AGE-SECRET-KEY"));
    }
    follow_remedy(&refused.only_error(), server);
    apply(&fleet, server).succeeds();
}

#[test]
fn a_rotation_arrives_and_a_checkout_from_before_it_is_refused() {
    let servers = Servers::start();
    let server = &servers.hub;
    let fleet = with_root("{}");
    apply(&fleet, server).succeeds();
    let first = server.secret(FLUX, "fleet-age");
    let before = fleet.package();

    fleet.set("cluster: {keyGeneration: 2}").render_with(&fleet.hub_key);
    assert!(command("status", &fleet, server).fails().stdout.contains("waits for secrets"));
    apply(&fleet, server).succeeds();
    let ring = server.secret(FLUX, "fleet-age");
    assert_eq!((ring.len(), &ring["age.agekey"]), (2, &first["age.agekey"]));

    before.write_to(&fleet.remove("fleet").path("fleet"));
    let second = AgeKey::parse(&server.secret_text(FLUX, "fleet-age", "age2.agekey"));
    refusal(&fleet, server, &["foreign-key"]).assert_stderr_has(&second.recipient);
    assert!(command("status", &fleet, server).fails().stdout.contains(&second.recipient));
}

#[test]
fn a_provided_key_has_to_include_those_of_the_cluster() {
    let servers = Servers::start();
    let server = &servers.hub;
    let old = AgeKey::generate();
    let new = AgeKey::generate();
    server.put_secret(FLUX, "fleet-age", &[("age.agekey", &old.identity)]);
    let providing = |keys: String| {
        let fleet = Fleet::new("{delivery: direct, flux: {owner: none}}");
        let key = json!({"cluster": {"key": {"seal": "key", "recipient": new.recipient}}});
        fleet.put_secret("key", json!({"age.agekey": keys})).set(key).render();
        fleet
    };
    refusal(&providing(new.identity.clone()), server, &["foreign-key"]);

    let both = format!("{}\n{}\n", old.identity, new.identity);
    let fleet = providing(both.clone());
    apply(&fleet, server).succeeds();
    assert_eq!(server.secret_text(FLUX, "fleet-age", "age.agekey"), both);

    server.put_secret(FLUX, "fleet-age", &[("age.agekey", &old.identity)]);
    let status = command("status", &fleet, server).fails().stdout;
    assert!(status.contains(&format!("lacks the key {}", new.recipient)), "{status}");
}
