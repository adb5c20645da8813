//! What the `kubeconfigs` section builds, and which inputs it refuses.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::fleet::{CA_FILE, CLIENT_FILE, Fleet};
use crate::support::objects::{local_config, object};
use crate::support::repo::Repo;
use crate::support::servers::certificates::Certificate;
use crate::support::tools::tool;
use crate::support::yaml::{self, text};

pub const SERVER: &str = "server: 'https://{cluster}.example.com:6443'";

/// A package in clear, with a CA and a client certificate under their default names.
pub fn issued(entries: &str) -> (Fleet, Certificate, Certificate) {
    let fleet = Fleet::new(&format!("kubeconfigs: [{entries}]"));
    let ca = Certificate::authority("ca");
    let client = ca.issue_client("admin", &[]);
    fleet.put_ca(&ca).put_client(&client);
    (fleet, ca, client)
}

pub fn kubeconfig(fleet: &Fleet) -> Value {
    yaml::document(text(&fleet.open_secret("edge-01-kubeconfig")["stringData"]["value"]))
}

pub fn expected(ca: &Certificate, client: &Certificate) -> Value {
    named(ca, client, ["https://edge-01.example.com:6443", "edge-01", "edge-01-admin"])
}

fn named(ca: &Certificate, client: &Certificate, [server, cluster, user]: [&str; 3]) -> Value {
    let encode = |pem| BASE64_STANDARD.encode(pem);
    let context = format!("{user}@{cluster}");
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": cluster, "cluster": {
            "server": server,
            "certificate-authority-data": encode(&ca.cert),
        }}],
        "users": [{"name": user, "user": {
            "client-certificate-data": encode(&client.cert),
            "client-key-data": encode(&client.key),
        }}],
        "contexts": [{"name": context, "context": {"cluster": cluster, "user": user}}],
        "current-context": context,
    })
}

fn openssl(arguments: &str, input: &str) -> String {
    tool("openssl").args(arguments.split(' ')).stdin(input).succeeds().stdout
}

fn self_signed(key: String) -> Certificate {
    let scratch = Repo::empty();
    let request = "req -config /dev/null -x509 -subj /CN=admin -key key".split(' ');
    let cert = scratch.write("key", &key).tool("openssl").args(request).succeeds().stdout;
    Certificate { cert, key }
}

#[test]
fn a_kubeconfig_is_built_for_the_hub_and_its_inputs_are_sealed_in_place() {
    let (fleet, ca, client) = issued(&format!("{{{SERVER}}}"));
    assert_eq!(kubeconfig(fleet.after_render()), expected(&ca, &client));
    assert_eq!(fleet.steps(), ["kubeconfigs"]);
    let step = fleet.step("kubeconfigs");
    assert!(step["kubeConfig"].is_null());
    assert_eq!(step["decryption"]["secretRef"]["name"], "sops-age");

    let values = |file| fleet.hub_key.decrypt(&fleet.read(file))["stringData"].take();
    assert_eq!(values(CA_FILE), json!({"ca.crt": ca.cert}));
    assert_eq!(values(CLIENT_FILE), json!({"tls.crt": client.cert, "tls.key": client.key}));
    let files = fleet.snapshot();
    for clear in [client.key.lines().nth(1).unwrap(), &BASE64_STANDARD.encode(&client.key)] {
        assert_eq!(files.files_containing(clear), [""; 0]);
    }
}

#[test]
fn every_kind_of_key_is_accepted_only_with_its_own_certificate() {
    let rsa = || openssl("genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:2048", "");
    let ec = |name| openssl(&format!("genpkey -algorithm EC -pkeyopt group:{name}"), "");
    let kinds: [(&str, &dyn Fn() -> String); 8] = [
        ("BEGIN PRIVATE KEY", &rsa),
        ("BEGIN RSA PRIVATE KEY", &|| openssl("pkey -traditional", &rsa())),
        ("BEGIN PRIVATE KEY", &|| ec("P-256")),
        ("BEGIN PRIVATE KEY", &|| ec("P-384")),
        ("BEGIN PRIVATE KEY", &|| ec("P-521")),
        ("BEGIN EC PRIVATE KEY", &|| openssl("pkey -traditional", &ec("P-384"))),
        ("BEGIN EC PARAMETERS", &|| openssl("ecparam -genkey -name prime256v1", "")),
        ("BEGIN PRIVATE KEY", &|| openssl("genpkey -algorithm Ed25519", "")),
    ];
    let (fleet, ca, mut previous) = issued(&format!("{{{SERVER}}}"));
    for (header, new_key) in kinds {
        let client = self_signed(new_key());
        assert!(client.key.contains(header), "openssl wrote no {header}");
        for key in [new_key(), previous.key] {
            fleet
                .put_ca(&ca)
                .put_client(&Certificate { cert: client.cert.clone(), key })
                .assert_refused(&[("kubeconfigs[0].certSecret", "is not the key of")]);
        }
        fleet.put_client(&client).render();
        assert_eq!(kubeconfig(&fleet), expected(&ca, &client));
        previous = client;
    }
}

#[test]
fn inputs_may_be_base64_chains_and_the_cas_own_key_stays_out() {
    let (fleet, ca, client) = issued(&format!("{{{SERVER}}}"));
    let bundle = Certificate { cert: ca.cert.clone() + &Certificate::authority("next").cert, ..ca };
    let chain = Certificate { cert: client.cert.clone() + &bundle.cert, ..client };
    for (name, pair) in [("edge-01-ca", &bundle), ("edge-01-client-certificate", &chain)] {
        let mut secret = object("v1", "Secret", "", name);
        secret["type"] = "kubernetes.io/tls".into();
        secret["data"]["tls.crt"] = BASE64_STANDARD.encode(&pair.cert).into();
        secret["data"]["tls.key"] = BASE64_STANDARD.encode(&pair.key).into();
        fleet.put(&format!("fleet/{name}.yaml"), &secret);
    }
    assert_eq!(kubeconfig(fleet.after_render()), expected(&bundle, &chain));
}

#[test]
fn a_missing_key_or_bad_pem_is_refused_without_being_shown() {
    let (fleet, ca, client) = issued(&format!("{{{SERVER}}}"));
    let ca_field = "kubeconfigs[0].caSecret";
    let cert_field = "kubeconfigs[0].certSecret";
    fleet
        .put_secret("edge-01-ca", json!({"ca.pem": ca.cert}))
        .put_secret("edge-01-client-certificate", json!({"tls.crt": client.cert}))
        .assert_refused(&[(ca_field, "no key `ca.crt`"), (cert_field, "no key `tls.key`")]);

    let swapped = Certificate { cert: client.key.clone(), key: client.cert.clone() };
    let output = fleet.put_ca(&swapped).put_client(&swapped).assert_refused(&[
        (ca_field, "not valid PEM"),
        (cert_field, "not a valid PEM certificate"),
    ]);
    assert!(!output.stderr.contains(client.key.lines().nth(1).unwrap()));

    let locked = openssl("pkey -aes256 -passout pass:throw-away", &client.key);
    for key in [locked, client.key[..100].to_owned(), "words".to_owned()] {
        fleet
            .put_ca(&ca)
            .put_client(&Certificate { cert: client.cert.clone(), key })
            .assert_refused(&[(
                cert_field,
                "`tls.key` must be an RSA, ECDSA or Ed25519 private key",
            )]);
    }
    fleet.put_client(&client).remove(CA_FILE);
    fleet.assert_refused(&[(ca_field, "Secret")]);
}

#[test]
fn konnectivity_has_kamajis_names_labels_and_checksum() {
    let (fleet, ca, client) = issued("{style: konnectivity, port: 7443}");
    fleet.replace(CLIENT_FILE, "edge-01-client-", "edge-01-konnectivity-");
    let secret = fleet.after_render().open_secret("edge-01-konnectivity-kubeconfig");
    let file = text(&secret["stringData"]["konnectivity-server.conf"]);
    let names = ["https://localhost:7443", "kubernetes", "system:konnectivity-server"];
    assert_eq!(yaml::document(file), named(&ca, &client, names));
    assert_eq!(
        secret["metadata"]["labels"],
        json!({
            "kamaji.clastix.io/project": "kamaji",
            "kamaji.clastix.io/name": "edge-01",
            "kamaji.clastix.io/component": "konnectivity-kubeconfig",
            "kamaji.clastix.io/certificate_lifecycle_controller": "kubeconfig",
        })
    );
    let checksum = &secret["metadata"]["annotations"]["kamaji.clastix.io/checksum"];
    assert_eq!(*checksum, openssl("md5 -r", file)[..32]);
    assert_eq!(fleet.changes(), [""; 0]);
}

#[test]
fn the_clusters_own_kubeconfig_comes_before_every_step_that_uses_it() {
    let (fleet, ..) = issued("");
    fleet.configure(&format!(
        "
        cluster: {{dependsOn: [{{name: provision}}]}}
        kubeconfigs: [{{style: capi, {SERVER}}}]
        argocd: {{}}"
    ));
    let output = fleet.render();
    assert!(!output.stdout.contains("Secret flux-system/edge-01-kubeconfig"), "{}", output.stdout);
    assert_eq!(
        fleet.steps(),
        [
            "kubeconfigs",
            "namespaces after kubeconfigs, provision",
            "prometheus after namespaces",
            "argocd after namespaces, prometheus"
        ]
    );
    let secret = fleet.open_secret("edge-01-kubeconfig");
    assert_eq!(secret["type"], "cluster.x-k8s.io/secret");
    assert_eq!(
        secret["metadata"]["labels"],
        json!({"cluster.x-k8s.io/cluster-name": "edge-01", "reconcile.fluxcd.io/watch": "Enabled"})
    );
}

#[test]
fn every_name_can_be_set() {
    let (fleet, ca, client) = issued(
        "{name: viewer, namespace: tenants, key: config, server: 'https://10.0.0.1', user: 'no', \
         clusterName: prod, caSecret: root, certSecret: leaf}",
    );
    fleet.replace(CA_FILE, "edge-01-ca", "root");
    fleet.replace(CLIENT_FILE, "edge-01-client-certificate", "leaf");
    let secret = fleet.after_render().open_secret("viewer");
    assert_eq!(secret["metadata"]["namespace"], "tenants");
    let built = yaml::document(text(&secret["stringData"]["config"]));
    assert_eq!(built, named(&ca, &client, ["https://10.0.0.1", "prod", "no"]));
}

#[test]
fn an_owner_reference_is_written_only_with_its_uid() {
    let (fleet, ..) = issued(&format!(
        "{{name: a, style: konnectivity, certSecret: edge-01-client-certificate, \
          ownerRef: {{uid: 1a-2b}}}}, \
         {{name: b, style: capi, {SERVER}, ownerRef: {{name: edge-01}}}}"
    ));
    fleet.render();
    let owners = |name| fleet.open_secret(name)["metadata"]["ownerReferences"].take();
    assert_eq!(
        owners("a"),
        json!([{
            "apiVersion": "kamaji.clastix.io/v1alpha1",
            "kind": "TenantControlPlane",
            "name": "edge-01",
            "uid": "1a-2b",
            "controller": true,
            "blockOwnerDeletion": true,
        }])
    );
    assert!(owners("b").is_null());
}

#[test]
fn entries_that_contradict_themselves_are_refused() {
    let (fleet, ..) = issued("");
    let local = "style: konnectivity, certSecret: edge-01-client-certificate";
    for (entries, field, words) in [
        ("{style: capi}".to_owned(), "[0].server", "required"),
        (format!("{{{SERVER}, port: 443}}"), "[0].port", "write the port in `server`"),
        (format!("{{{local}, port: 65536}}"), "[0].port", "from 1 to 65535"),
        (format!("{{{SERVER}, key: other}}"), "[0].key", "cluster.kubeconfigSecret.key"),
        (format!("{{{SERVER}, ownerRef: {{uid: a}}}}"), "[0].ownerRef", "`kind`"),
        (format!("{{{SERVER}}}, {{{SERVER}}}"), "[1]", "twice"),
    ] {
        fleet
            .configure(&format!("kubeconfigs: [{entries}]"))
            .assert_refused(&[(&format!("kubeconfigs{field}"), words)]);
    }
}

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
fn a_tenant_with_the_konnectivity_add_on_gets_no_second_writer() {
    let (fleet, ..) = issued("{style: konnectivity, certSecret: edge-01-client-certificate}");
    let mut tenant = local_config(object(
        "kamaji.clastix.io/v1alpha1",
        "TenantControlPlane",
        "flux-system",
        "edge-01",
    ));
    fleet.put("fleet/tenant.yaml", &tenant).render();
    tenant["spec"] = json!({"addons": {"konnectivity": {}}});
    fleet
        .put("fleet/tenant.yaml", &tenant)
        .assert_refused(&[("kubeconfigs[0]", "Kamaji writes this Secret too")]);
}
