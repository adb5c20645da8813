//! A mistake stops the run, and says where it is and what to do.

use serde_json::json;

use crate::config::fields::short_form;
use crate::support::fleet::text::HUB;
use crate::support::fleet::{Fleet, Host, URL};
use crate::support::objects::config_map;
use crate::support::stream::{example, refused};
use crate::test_under_each_host;

#[test]
fn each_mistake_is_named_by_its_field_with_a_remedy() {
    let cut_key = &HUB.recipient[..HUB.recipient.len() - 1];
    for (changes, field, remedy) in [
        (json!({"fleet": {"brnach": "x"}}), "spec.fleet.brnach", "`branch`"),
        (json!({"fleet": {"branch": ["x"]}}), "spec.fleet.branch", "one value"),
        (json!({"fleet": {"branch": "a", "tag": "b"}}), "spec.fleet.tag", "keep one"),
        (json!({"fleet": {"url": null}}), "spec.fleet.url", "give the URL"),
        (json!({"fleet": {"url": "git.example.com/a"}}), "spec.fleet.url", "https://"),
        (json!({"fleet": {"path": "../up"}}), "spec.fleet.path", "relative path"),
        (json!({"fleet": {"auth": {"seal": "git"}}}), "spec.fleet.auth", "`{seal: NAME}`"),
        (json!({"cluster": {"name": "Edge_01"}}), "spec.cluster.name", "lower"),
        (json!({"cluster": {"platform": "openshfit"}}), "spec.cluster.platform", "`openshift`"),
        (json!({"hub": {"recipients": [cut_key]}}), "spec.hub.recipients[0]", "age-keygen"),
        (json!({"hub": null}), "spec.hub.recipients", "age-keygen"),
        (json!({"flux": {"interval": "often"}}), "spec.flux.interval", "10m"),
        (json!({"flux": {"patches": [{"patch": "x"}]}}), "spec.flux.patches[0].patch", "6902"),
        (json!({"part": "step/snyc"}), "spec.part", "`sync`"),
    ] {
        let response = refused(&example(changes), &[config_map("", "mine")]);
        assert_eq!(response.fields(), [field], "{}", response.output.stderr);
        response.output.only_error().assert_remedy_has(remedy);
    }
}

#[test]
fn all_mistakes_in_fields_are_reported_at_once() {
    let config = example(json!({
        "cluster": {"namespace": "No", "labels": []},
        "fleet": {"url": "ftp://git.example.com/a"},
        "flux": {"verison": "v2.8.8"},
    }));
    let response = refused(&config, &[]);
    let mut fields = response.fields();
    fields.sort_unstable();
    let expected = ["cluster.labels", "cluster.namespace", "fleet.url", "flux.verison"];
    assert_eq!(fields, expected.map(|field| format!("spec.{field}")));
}

#[test]
fn a_mistake_in_the_short_form_is_named_by_its_key() {
    let data =
        json!({"cluster": "Edge", "cluster.key": "none", "fleet.url": URL, "fleet.tga": "v1"});
    let response = refused(&short_form(data), &[]);
    let mut fields = response.fields();
    fields.sort_unstable();
    assert_eq!(fields, ["data.cluster", "data.fleet.tga"]);
}

#[test]
fn a_secret_in_the_wrong_place_is_not_echoed() {
    let url =
        |login: &str| json!({"fleet": {"url": format!("https://{login}@git.example.com/a.git")}});
    for (changes, secret) in [
        (url("bot:hunter2"), "hunter2"),
        (url("bot:hun/ter#2"), "hun/ter"),
        (url("hunter2"), "hunter2"),
        (json!({"fleet": {"auth": {"password": "hunter2"}}}), "hunter2"),
        (json!({"fleet": {"auth": "hunter2"}}), "hunter2"),
        (json!({"hub": {"recipients": [HUB.identity]}}), &HUB.identity),
    ] {
        let output = refused(&example(changes), &[]).output;
        assert!(!output.stdout.contains(secret) && !output.stderr.contains(secret), "{output:?}");
    }
}

#[test]
fn steps_may_not_form_a_cycle_miss_one_or_share_a_name() {
    let step = |name: &str, after: &str| json!({"name": name, "path": name, "source": {"name": "other"}, "dependsOn": [after]});
    for (staged, cause) in [
        (json!([step("a", "b"), step("b", "a")]), "a -> b"),
        (json!([step("a", "snyc")]), "`sync`"),
        (json!([step("sync", "flux")]), "sync"),
    ] {
        let response = refused(&example(json!({"flux": {}, "packages": {"staged": staged}})), &[]);
        response.output.assert_stderr_has("spec.packages.staged").assert_stderr_has(cause);
    }
}

#[test]
fn two_clusters_may_not_generate_the_same_hub_object() {
    // The step `copy-flux` of `a` would be the step `flux` of `a-copy`.
    let clusters = json!([{"name": "a"}, {"name": "a-copy"}]);
    let config = example(json!({"clusters": clusters, "fleet": {"auth": {"copy": "flux"}}}));
    refused(&config, &[]).output.assert_stderr_has("a-copy-flux");
}

test_under_each_host!(a_mistake_leaves_a_rendered_package_as_it_was);
fn a_mistake_leaves_a_rendered_package_as_it_was(host: Host) {
    let fleet = Fleet::example(json!({}));
    fleet.under(host).succeeds();
    fleet.configure(json!({"fleet": {"auth": null, "brnach": "x"}}));
    fleet.refusal_under(host).assert_stderr_has("did you mean `branch`?");
}
