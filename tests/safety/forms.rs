//! URLs, recipients, certificates and Secrets, as people really have them.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;
use crate::support::objects::{local_config, merge, object, secret};

const DELIVERED: &str = "secrets: [{name: db, namespace: shop, from: {seal: db}}]";

#[test]
fn a_clone_url_loses_its_user_name_and_a_token_in_its_place_is_refused() {
    for (typed, written) in [
        (
            "https://acme@dev.azure.com/acme/My%20Project/_git/fleet",
            "https://dev.azure.com/acme/My%20Project/_git/fleet",
        ),
        ("https://jdoe42@bitbucket.org/acme/fleet.git", "https://bitbucket.org/acme/fleet.git"),
        ("http://git@git.example.com:3000/fleet", "http://git.example.com:3000/fleet"),
        (
            "git@ssh.dev.azure.com:v3/acme/project/fleet",
            "ssh://git@ssh.dev.azure.com/v3/acme/project/fleet",
        ),
    ] {
        let fleet = Fleet::new(json!({"fleet": {"url": typed, "auth": {"seal": "git"}}}));
        fleet.set("allow: {plain-http: ['http://git.example.com:3000']}");
        fleet
            .put_secret(
                "git",
                json!({"username": "a", "password": "b", "identity": "c", "known_hosts": "d"}),
            )
            .render();
        assert_eq!(fleet.generated("GitRepository", "fleet")["spec"]["url"], written);
    }
    let token = &AgeKey::generate().recipient[4..56];
    for host in ["dev.azure.com/acme/p/_git/fleet", "bitbucket.org/acme/fleet", "example.com/fleet"]
    {
        let fleet = Fleet::new(json!({"fleet": {"url": format!("https://{token}@{host}")}}));
        assert!(!fleet.assert_refused(&[("fleet.url", "token")]).stderr.contains(token));
    }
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

#[test]
fn clusters_are_discovered_in_a_list_and_a_secret_in_one_is_named() {
    let list = |item: Value| json!({"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": ""}, "items": [item]});
    let fleet = Fleet::new("{discover: {}, hub: {resources: []}}");
    fleet
        .put("fleet/all.yaml", &list(object("cluster.x-k8s.io/v1beta1", "Cluster", "sites", "a")))
        .render();
    assert_eq!(fleet.step_object("a", "sync")["metadata"]["namespace"], "sites");

    fleet.set(DELIVERED).put("fleet/got.yaml", &list(secret("", "db", json!({"a": "b"}))));
    fleet.assert_refused(&[("from.seal", "inside a List, in got.yaml")]);
}

#[test]
fn a_delivered_secret_keeps_what_describes_it_and_not_what_manages_its_source() {
    let mut source = local_config(secret("", "db", json!({"token": "a"})));
    merge(
        &mut source,
        json!({
            "type": "kubernetes.io/service-account-token",
            "metadata": {
                "labels": {"tier": "source", "team": "shop", "kustomize.toolkit.fluxcd.io/name": "old"},
                "annotations": {"kubernetes.io/service-account.name": "shop", "kustomize.toolkit.fluxcd.io/ssa": "Ignore"},
            },
        }),
    );
    let fleet = Fleet::new(
        "secrets: [{name: db, namespace: shop, from: {seal: db}, labels: {tier: gold}, annotations: {note: 'a: b'}}]",
    );
    fleet.put("fleet/db.yaml", &source).after_render().assert_up_to_date();
    let mut copy = fleet.open_secret("db");
    assert_eq!(copy["type"], source["type"]);
    assert_eq!(copy["metadata"]["labels"], json!({"tier": "gold", "team": "shop"}));
    let annotations = copy["metadata"]["annotations"].as_object_mut().unwrap();
    annotations.retain(|key, _| !key.starts_with("bootstrap.fn") && !key.ends_with("/force"));
    assert_eq!(
        json!(annotations),
        json!({"note": "a: b", "kubernetes.io/service-account.name": "shop"})
    );

    source["metadata"]["annotations"] = json!({});
    fleet.put("fleet/db.yaml", &source).assert_refused(&[("from.seal", "service-account.name")]);
}

#[test]
fn argo_cds_own_repository_secret_may_repeat_the_config_but_not_contradict_it() {
    let spec = |url: &str| json!({"argocd": {"repositories": [{"name": "p", "url": url, "auth": {"seal": "repo"}}]}});
    let values = json!({"type": "git", "url": "https://example.com/a", "password": "b"});
    let fleet = Fleet::new(spec("https://example.com/b"));
    fleet.put_secret("repo", values).assert_refused(&[("auth", "`url` differently")]);
    fleet.configure(spec("https://example.com/a")).after_render().assert_up_to_date();
    assert_eq!(fleet.open_secret("repo-p")["stringData"]["url"], "https://example.com/a");
    fleet
        .configure(spec("https://example.com/other"))
        .assert_refused(&[("auth", "`url` differently")]);
}

#[test]
fn a_secret_source_that_the_rendered_part_leaves_in_clear_is_refused() {
    for (spec, name) in [(DELIVERED, "db"), ("kubeconfigs: [{style: konnectivity}]", "edge-01-ca")]
    {
        let fleet = Fleet::new(&format!("part: hub\n{spec}"));
        let error = fleet.put_secret(name, json!({"a": "b"})).refusal().only_error();
        assert_eq!([error.file, error.code], [format!("{name}.yaml"), "clear-secret".into()]);
    }
}

mod with_tools {
    use base64::prelude::{BASE64_STANDARD, Engine};

    use super::*;
    use crate::support::servers::certificates::Certificate;
    use crate::support::yaml::{self, text};

    #[test]
    fn a_combined_pem_file_and_a_discovered_port_reach_the_kubeconfig_without_the_cas_key() {
        let ca = Certificate::authority("ca");
        let client = ca.issue_client("server", &[]);
        let both = client.key.clone() + &client.cert;
        let mut tenant =
            local_config(object("kamaji.clastix.io/v1alpha1", "TenantControlPlane", "", "t"));
        tenant["spec"] = json!({"networkProfile": {"port": 7443}});
        let fleet = Fleet::new("{discover: {}, kubeconfigs: [{style: konnectivity}]}");
        fleet
            .put("fleet/tenant.yaml", &tenant)
            .put_secret("t-ca", json!({"ca.crt": ca.cert.clone() + &ca.key}))
            .put_secret("t-konnectivity-certificate", json!({"tls.crt": both, "tls.key": both}))
            .render();
        let built = fleet.open_secret("t-konnectivity-kubeconfig");
        let cluster = &yaml::document(text(&built["stringData"]["konnectivity-server.conf"]))["clusters"]
            [0]["cluster"];
        assert_eq!(cluster["server"], "https://localhost:7443");
        let authority = String::from_utf8(
            BASE64_STANDARD.decode(text(&cluster["certificate-authority-data"])).unwrap(),
        )
        .unwrap();
        assert!(authority.contains("BEGIN CERTIFICATE") && !authority.contains("PRIVATE KEY"));
    }

    #[test]
    fn an_annotation_on_a_copied_secret_is_not_substituted() {
        let fleet = Fleet::new("secrets: [{name: a, namespace: b, from: {copy: c}, annotations: {note: '${password} $x'}}]").rendered();
        let built = fleet.flux_build("copy-c", &[("username", "u"), ("password", "p")]);
        assert_eq!(built[0]["metadata"]["annotations"]["note"], "${password} $x");
    }
}
