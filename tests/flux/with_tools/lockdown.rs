//! Lockdown, variables, sources and adoption on real API servers.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::driver::Driver;
use crate::support::fleet::{Fleet, URL};
use crate::support::flux_manifests;
use crate::support::objects::{CERTIFICATE, COSIGN_KEY, PGP_KEY, config_map};
use crate::support::servers::Servers;
use crate::support::yaml::{self, elements, text};

const FLUX: &str = "flux-system";

fn arguments(servers: &Servers, controller: &str) -> Vec<String> {
    let deployment = servers.cluster.get("deployment", FLUX, controller);
    elements(&deployment["spec"]["template"]["spec"]["containers"][0]["args"])
        .iter()
        .map(|one| text(one).to_owned())
        .collect()
}

#[test]
fn under_lockdown_the_root_and_the_profiles_are_allowed_as_their_account() {
    let components = "components: [source-controller, kustomize-controller, helm-controller]";
    let servers = Servers::start();
    let fleet = Fleet::new(&format!("flux: {{multitenant: true, {components}}}"));
    fleet.put("fleet/profiles/edge-01/apps/a.yaml", &config_map("default", "allowed")).render();
    let mut driver = fleet.connect(&servers);
    driver.reconcile().assert_ok();

    assert!(servers.cluster.has("configmap", "default", "allowed"));
    let flags = arguments(&servers, "kustomize-controller");
    for flag in [
        "--no-cross-namespace-refs=true",
        "--no-remote-bases=true",
        "--default-service-account=default",
        "--watch-all-namespaces=true",
    ] {
        assert!(flags.iter().any(|one| one == flag), "{flags:?}");
    }
    let deployments = servers.cluster.admin.list("deployments").unwrap();
    assert_eq!(deployments.len(), 3);
    assert!(!json!(deployments).to_string().contains("--events-addr"));
    assert!(!servers.cluster.has("crd", "", "alerts.notification.toolkit.fluxcd.io"));

    fleet.set("outputPatches: [{target: {name: fleet, kind: Kustomization}, patch: 'spec: {serviceAccountName: null}'}]").render();
    driver.reconcile().assert_failed("cluster:flux-system/fleet", "forbidden");
}

#[test]
fn a_variable_reaches_a_shared_manifest_with_another_value_on_each_cluster() {
    let fleet = Fleet::new(
        r#"
        vars: {quote: "'", domain: "{cluster}.{vars.region}.example.com"}
        flux: {substitute: true, profiles: {apps: [{name: shop, path: /shop}]}}
        groups: {eu: {vars: {region: eu, zip: "0123"}}, us: {vars: {region: us, zip: "true"}}}
        clusters:
        - {name: a, groups: [eu]}
        - {name: b, groups: [us], overrides: {delivery: inline, flux: {sync: {path: /own}}}}
    "#,
    );
    let mut shared = config_map("default", "shop");
    shared["data"] =
        json!({"host": "${domain}", "zip": "${quote}${zip}${quote}", "kept": "$${HOME}"});
    fleet
        .write(".git/config", "")
        .put("shop/shop.yaml", &shared)
        .put("own/a.yaml", &config_map("default", "own"));
    assert_eq!(fleet.render().stderr, "");

    for (name, host, zip) in [("a", "a.eu.example.com", "0123"), ("b", "b.us.example.com", "true")]
    {
        let servers = Servers::start();
        servers.hub.put_secret(
            FLUX,
            &format!("{name}-kubeconfig"),
            &[("value", &servers.cluster.kubeconfig)],
        );
        let report = fleet.connect_without_kubeconfig(&servers).reconcile();
        assert!(report.ready.contains(&format!("hub:{FLUX}/{name}-sync")), "{:?}", report.failures);
        assert_eq!(
            servers.cluster.get("configmap", "default", "shop")["data"],
            json!({"host": host, "zip": zip, "kept": "${HOME}"})
        );
    }
}

#[test]
fn flux_accepts_every_kind_of_source_and_chart_and_their_secrets_arrive() {
    let oci = "oci://registry.example.com/fleet";
    let identity = "line one\nline 'two' ${x}\n\u{0}\u{ff}".repeat(9);
    let proxy = json!({"address": "http://proxy:3128", "auth": {"copy": "login"}});
    let fleet = Fleet::new(json!({
        "allow": {"plain-http": ["http://proxy:3128"]},
        "fleet": {"url": oci, "tag": "v1", "auth": {"copy": "pull"}, "caBundle": CERTIFICATE, "verify": {"keys": [COSIGN_KEY]}, "proxy": proxy},
        "flux": {
            "artifact": {"url": flux_manifests::ARTIFACT_URL, "caBundle": CERTIFICATE, "verify": {"identities": [{"issuer": "a", "subject": "b"}]}},
            "sources": [
                {"name": "private", "url": URL, "auth": {"copy": "login"}, "caBundle": CERTIFICATE, "verify": {"keys": [PGP_KEY]}},
                {"name": "ssh", "url": "ssh://git@example.com/a.git", "auth": {"copy": "ssh", "encoding": "base64"}},
                {"name": "azure", "url": "https://dev.azure.com/a/b/_git/c", "provider": "azure"},
            ],
        },
        "charts": [{"name": "cni", "repo": "oci://example.com/charts", "version": "1.0.0", "namespace": "kube-system", "auth": {"copy": "login"}, "wait": false, "before": ["flux"]}],
    })).rendered();
    let servers = Servers::start();
    let Servers { hub, cluster, .. } = &servers;
    // As `base64` writes it, in several lines.
    let encoded = BASE64_STANDARD
        .encode(&identity)
        .as_bytes()
        .chunks(76)
        .map(|line| String::from_utf8_lossy(line) + "\n")
        .collect::<String>();
    hub.put_secret(FLUX, "ssh", &[("identity", &encoded), ("known_hosts", "MTIzNA==")]);
    hub.put_secret(FLUX, "login", &[("username", "git"), ("password", "a #b")]);
    hub.put_secret(FLUX, "pull", &[("dockerconfigjson", r#"{"auths": {}}"#)]);

    fleet.connect(&servers).with_git(oci, fleet.root()).reconcile().assert_ok();

    assert_eq!(cluster.secret_text(FLUX, "fleet-ssh-auth", "identity"), identity);
    assert_eq!(cluster.secret_text(FLUX, "fleet-private-auth", "ca.crt"), CERTIFICATE);
    assert_eq!(cluster.secret_text(FLUX, "fleet-private-auth", "password"), "a #b");
    assert_eq!(cluster.secret_text(FLUX, "fleet-private-verify", "key1.asc"), PGP_KEY);
    assert_eq!(cluster.secret_text(FLUX, "fleet-proxy", "address"), "http://proxy:3128");
    assert_eq!(
        cluster.get("secret", FLUX, "fleet-registry")["type"],
        "kubernetes.io/dockerconfigjson"
    );
    assert_eq!(hub.secret_text(FLUX, "edge-01-cni-auth", "password"), "a #b");
}

#[test]
fn a_cluster_that_runs_from_flux_bootstrap_is_adopted_without_a_change() {
    let servers = Servers::start();
    let fleet = Fleet::new(
        "{cluster: {key: none}, flux: {owner: cluster, version: v2.8.7, sync: {name: flux-system, path: '/clusters/{cluster}'}}}",
    );
    let components = flux_manifests::for_version("v2.8.7");
    let sync = flux_manifests::bootstrap_sync("./clusters/edge-01");
    fleet
        .write("clusters/edge-01/flux-system/gotk-components.yaml", &components)
        .write("clusters/edge-01/flux-system/gotk-sync.yaml", &sync);
    fleet.put("clusters/edge-01/app.yaml", &config_map("default", "app"));
    servers.cluster.apply_objects(&yaml::documents(&components));
    servers.cluster.put_secret(FLUX, FLUX, &[("username", "git"), ("password", "old")]);
    servers.cluster.apply(&sync);
    Driver::new(&servers).with_git(URL, fleet.root()).reconcile_cluster().assert_ok();
    let state = || -> Value {
        let objects = [
            ("configmap", "default", "app"),
            ("deployment", FLUX, "source-controller"),
            ("kustomization", FLUX, FLUX),
            ("gitrepository", FLUX, FLUX),
            ("secret", FLUX, FLUX),
        ];
        objects
            .map(|(resource, namespace, name)| {
                servers.cluster.get(resource, namespace, name)["metadata"]["resourceVersion"].take()
            })
            .into()
    };
    let before = state();

    let report = fleet.write(".git/config", "").after_render().connect(&servers).reconcile();
    assert_eq!(report.assert_ok().deleted, [""; 0]);
    assert_eq!(state(), before);
}
