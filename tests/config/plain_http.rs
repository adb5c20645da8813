//! No credentials are sent unencrypted, unless the config allows that for their server.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;

const ORIGIN: &str = "http://git.example.com:3000";

/// Each config that sends credentials to `origin`, with the field of its URL.
fn configs(origin: &str) -> Vec<(&'static str, Value)> {
    let url = format!("{origin}/acme/a.git");
    let auth = json!({"copy": "a"});
    let entry = json!({"name": "a", "url": url, "auth": auth});
    let aks = json!({
        "owner": {"name": "a"},
        "source": {"url": url, "auth": auth},
        "kustomizations": [{"name": "a", "path": "a"}],
    });
    let chart =
        json!({"name": "a", "repo": url, "version": "1.0.0", "namespace": "a", "auth": auth});
    vec![
        ("fleet.url", json!({"fleet": {"url": url, "auth": auth}})),
        ("fleet.url", json!({"fleet": {"url": url, "provider": "azure"}})),
        ("fleet.proxy.address", json!({"fleet": {"proxy": {"address": origin, "auth": auth}}})),
        ("flux.sources[0].url", json!({"flux": {"sources": [entry]}})),
        ("fleet.url", json!({"fleet": {"url": url}, "flux": {"osm": {}}})),
        ("catalogs.url", json!({"flux": {"osm": {"catalogs": {"url": url}}}})),
        ("aks.source.url", json!({"aks": aks})),
        ("rootSync.repo", json!({"packages": {"rootSync": {"repo": url, "auth": auth}}})),
        ("argocd.repositories[0].url", json!({"argocd": {"repositories": [entry]}})),
        ("charts[0].repo", json!({"charts": [chart]})),
    ]
}

#[test]
fn credentials_for_another_network_are_refused_until_their_server_is_allowed() {
    for (field, config) in configs(ORIGIN) {
        let fleet = Fleet::at_root(config);
        fleet.set(json!({"allow": {"plain-http": ["http://git.example.com"]}}));
        let output = fleet.assert_refused(&[(field, &format!("plain-http: [\"{ORIGIN}\"]"))]);
        assert_eq!(output.codes(), ["plain-http"]);
        fleet.set(json!({"allow": {"plain-http": [ORIGIN]}})).render();
    }
}

#[test]
fn a_server_in_the_cluster_and_one_without_credentials_pass() {
    for (_, config) in configs("http://gitea.git.svc.cluster.local:3000") {
        Fleet::at_root(config).render();
    }
    let public = json!({"url": format!("{ORIGIN}/a.git"), "proxy": {"address": ORIGIN}});
    assert_eq!(Fleet::at_root(json!({"fleet": public})).render().stderr, "");
}
