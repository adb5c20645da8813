//! `init --hub`, the keys that follow the hub's, and the flags that edit a config.

use serde_json::json;

use crate::support::command::Cmd;
use crate::support::fleet::{CONFIG, Fleet, KEY_FILE, URL};
use crate::support::keys::AgeKey;
use crate::support::objects::{CERTIFICATE, password};
use crate::support::tools::BINARY;

const SITES: &str = "sites/bootstrap.yaml";
const EDGE_KEY: &str = "sites/bootstrap/edge-02/secrets/fleet-age.yaml";
const INIT: &str = "init sites --cluster edge-02 --hub fleet";

fn run(fleet: &Fleet, line: &str) -> Cmd {
    fleet.tool(BINARY).args(line.split(' ')).env("SOPS_AGE_KEY", &fleet.hub_key.identity)
}

fn hub(changes: serde_json::Value) -> Fleet {
    let fleet = Fleet::new("delivery: direct");
    fleet.set(changes).remove("fleet/Kptfile").commit();
    fleet.tool("git").args(["remote", "add", "origin", URL]).succeeds();
    fleet
}

#[test]
fn the_clusters_get_the_hubs_login_in_a_form_that_reaches_them() {
    let login = json!({"username": "git", "password": password()});
    let ssh = json!({"identity": "one\ntwo\n", "known_hosts": "a b"});
    for (fields, values, auth, needs_apply) in [
        (json!({}), &login, json!({"copy": "fleet-auth"}), false),
        (json!({"caBundle": CERTIFICATE}), &login, json!({"copy": "fleet-git"}), true),
        (
            json!({"url": "ssh://git@example.com/acme/fleet.git"}),
            &ssh,
            json!({"seal": "git"}),
            false,
        ),
    ] {
        let fleet = hub(json!({"fleet": {"auth": {"seal": "git"}}}));
        fleet.set(json!({"fleet": fields})).put_secret("git", values.clone()).render();
        let printed = run(&fleet, INIT).succeeds().stdout;
        assert_eq!(fleet.document(SITES)["spec"]["fleet"]["auth"], auth);
        assert_eq!(printed.contains("apply fleet"), needs_apply, "{printed}");
        run(&fleet, "check").succeeds();
    }
}

#[test]
fn a_hub_that_cannot_be_used_or_changed_leaves_nothing_behind() {
    for (changes, words) in [
        (json!({"cluster": {"key": "none"}}), "has no key"),
        (json!({"clusters": ["a", "b"]}), "whose only cluster is the hub"),
        (
            json!({"flux": {"kustomizations": [{"name": "sites", "path": "/other"}]}}),
            "duplicate-name",
        ),
    ] {
        let fleet = hub(changes).rendered();
        fleet.refusal_of(run(&fleet, INIT)).assert_stderr_has(words);
        assert!(!fleet.exists("sites"));
    }
}

#[test]
fn one_render_takes_a_new_key_of_the_hub_to_its_clusters() {
    let fleet = hub(json!({})).rendered();
    run(&fleet, INIT).succeeds();
    let old = fleet.cluster_key();
    assert!(fleet.can_open(EDGE_KEY, &old) && fleet.can_open(EDGE_KEY, &fleet.hub_key));

    let teammate = AgeKey::generate();
    fleet.set(json!({"hub": {"recipients": [fleet.hub_key.recipient, teammate.recipient]}}));
    run(&fleet, "render").succeeds();
    assert!(fleet.can_open(EDGE_KEY, &teammate));
    run(&fleet, "render --check").succeeds();

    fleet.refusal_of(run(&fleet, &INIT.replace("sites", "more"))).assert_stderr_has("already");

    let withdraw =
        |dir: &str| run(&fleet, &format!("rekey {dir} --withdraw {}", teammate.recipient));
    fleet.refusal_of(withdraw("fleet")).assert_stderr_has("at the top of the repository");
    withdraw(".").succeeds();
    assert_eq!(fleet.cluster_keys(EDGE_KEY).len(), 2);
    assert!(
        !fleet.can_open(EDGE_KEY, &old)
            && fleet.can_open(EDGE_KEY, &fleet.cluster_keys(KEY_FILE)[1])
    );
}

#[test]
fn a_key_is_withdrawn_from_every_list_and_a_dry_run_or_a_mistake_writes_nothing() {
    let leaver = AgeKey::generate().recipient;
    let fleet = hub(json!({}));
    let both = json!({"recipients": [fleet.hub_key.recipient, leaver]});
    fleet.set(json!({"hub": both, "groups": {"g": {"hub": both}}})).render();
    let withdraw = |key: &str| run(&fleet, &format!("rekey --withdraw {key}"));
    assert_eq!(fleet.changes_by(withdraw(&leaver).arg("--dry-run")), [""; 0]);
    fleet
        .refusal_of(withdraw(&AgeKey::generate().recipient))
        .assert_stderr_has("no config here lists");
    fleet.refusal_of(withdraw(&leaver).env_remove("SOPS_AGE_KEY"));
    assert!(!withdraw(&leaver).succeeds().stdout.contains("your own key"));
    assert_eq!(fleet.snapshot().files_containing(&leaver), [""; 0]);
    fleet.refusal_of(withdraw(&fleet.hub_key.recipient)).assert_stderr_has("the only key");
}

#[test]
fn withdrawing_ones_own_last_key_says_so() {
    let other = AgeKey::generate();
    let fleet = hub(json!({}));
    let own = &fleet.hub_key;
    fleet.set(json!({"hub": {"recipients": [own.recipient, other.recipient]}})).render();
    let withdraw = || run(&fleet, &format!("rekey --withdraw {}", own.recipient));
    let with_both = withdraw().env("SOPS_AGE_KEY", format!("{}\n{}", own.identity, other.identity));
    assert!(!with_both.arg("--dry-run").succeeds().stdout.contains("your own key"));
    withdraw().arg("--dry-run").succeeds().assert_says("your own key");
    withdraw().succeeds().assert_says("your own key");
}

#[test]
fn set_keeps_the_configs_comments_and_is_written_only_with_a_render() {
    let fleet = Fleet::new("clusters: [a, b]").rendered();
    fleet.replace(CONFIG, "spec:\n", "spec:\n  # Ours.\n");
    run(&fleet, "render fleet --set fleet.branch=1.10 --set clusters.b.state=suspended").succeeds();
    assert!(fleet.read(CONFIG).contains("# Ours."));
    assert_eq!(fleet.step_object("b", "sync")["spec"]["suspend"], true);
    assert!(fleet.read("fleet/bootstrap/a/sync/sync.yaml").contains("branch: \"1.10\""));
    for setting in [
        "flux.verison=v2.9.0",
        "groups.deb.flux.version=v2.9.0",
        "clusters.c.state=absent",
        "fleet.url.host=a",
        "clusters.a=null",
    ] {
        fleet.refusal_of(run(&fleet, "render fleet --set").arg(setting));
    }
    run(&fleet, "render fleet --set flux.version=").exits_with(2);
}
