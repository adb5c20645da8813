//! From an empty cluster to one that syncs itself, and the corrections that follow.

use serde_json::json;

use crate::support::driver::Driver;
use crate::support::fleet::{Fleet, HUB_FILE, URL};
use crate::support::keys::AgeKey;
use crate::support::objects::secret;
use crate::support::servers::Servers;
use crate::support::yaml::{self, text};

const FLUX: &str = "flux-system";
const PROFILES: [&str; 4] = ["infra-controllers", "infra-configs", "managed-resources", "apps"];

/// Values that YAML, or Flux's substitution, would change if they were written carelessly.
const AWKWARD: [&str; 22] = [
    "12345",
    "true",
    "null",
    "a #b",
    "a: b",
    "*ab",
    "!ab",
    "it's",
    "'single'",
    "\"double\"",
    "'\"''",
    r"back\slash\n\\",
    "${x}",
    "$x $$ ${sq}",
    "  edges  ",
    "pässwörd 密码 🔑",
    "0755",
    "1e3",
    "{a: [b]}",
    "- a",
    "a\tb",
    "~",
];
const MULTI_LINE: [&str; 4] =
    ["one\ntwo\n", "no end\nof line", "\n  indented \n\n\n", "dos\r\n# ${x}: '\"\r\n"];

/// A hub that syncs the example, and has the Secrets that a user creates once.
fn connect<'s>(servers: &'s Servers, fleet: &Fleet) -> Driver<'s> {
    servers.hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("password", "first")]);
    fleet.connect(servers)
}

fn numbered(values: &[&'static str]) -> Vec<(String, &'static str)> {
    values.iter().enumerate().map(|(index, value)| (format!("value{index}"), *value)).collect()
}

#[test]
fn an_empty_cluster_gets_flux_its_secrets_and_all_four_profiles() {
    let servers = Servers::start();
    let fleet = Fleet::example(json!({}));
    let mut driver = connect(&servers, &fleet);
    let cluster = &servers.cluster;
    fleet.render();
    // Each profile needs the namespace that the one before it makes, so their order shows too.
    let mut namespace = "default";
    for profile in PROFILES {
        let objects = [
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": profile}}),
            json!({"apiVersion": "v1", "kind": "ConfigMap",
                "metadata": {"name": profile, "namespace": namespace}}),
        ];
        fleet.write(&format!("fleet/profiles/edge-01/{profile}/own.yaml"), yaml::stream(&objects));
        namespace = profile;
    }
    let login = secret("apps", "login", json!({"password": "for this cluster"}));
    fleet.put_sealed("fleet/profiles/edge-01/apps/login.yaml", "edge-01", &login);
    fleet.render();
    assert!(!cluster.has("namespace", "", FLUX));

    let report = driver.reconcile();
    report.assert_ok();

    assert!(cluster.has("deployment", FLUX, "kustomize-controller"));
    assert_eq!(cluster.secret_text(FLUX, "fleet-auth", "password"), "first");
    let key = AgeKey::parse(&cluster.secret_text(FLUX, "fleet-age", "age.agekey"));
    assert!(fleet.read("fleet/profiles/edge-01/.sops.yaml").contains(&key.recipient));
    assert_eq!(fleet.snapshot().files_containing(&key.identity), [""; 0]);
    let mut expected = vec![format!("cluster:{FLUX}/fleet")];
    expected.extend(PROFILES.map(|profile| format!("cluster:{FLUX}/fleet-{profile}")));
    let on_cluster = report.applied.iter().filter(|name| name.starts_with("cluster:"));
    assert_eq!(on_cluster.cloned().collect::<Vec<_>>(), expected);
    assert!(cluster.has("configmap", "managed-resources", "apps"));
    assert_eq!(cluster.secret_text("apps", "login", "password"), "for this cluster");
    assert!(!servers.hub.has("namespace", "", "apps"));

    fleet.remove("fleet/profiles/edge-01/apps/login.yaml");
    let without_hub = driver.reconcile_cluster();
    assert_eq!(without_hub.assert_ok().deleted, ["cluster:Secret/apps/login"]);
}

#[test]
fn copied_and_sealed_values_arrive_byte_for_byte() {
    assert_values_arrive("folders");
}

#[test]
fn copied_and_sealed_values_arrive_byte_for_byte_inline() {
    assert_values_arrive("inline");
}

fn assert_values_arrive(delivery: &str) {
    let servers = Servers::start();
    let fleet = Fleet::example(json!({"delivery": delivery}));
    let mut driver = connect(&servers, &fleet);
    fleet.write("fleet/clusters/edge-01/README.md", "Keeps the folder in Git.\n");
    let Servers { hub, cluster, .. } = &servers;
    let copied = numbered(&AWKWARD);
    let sealed = numbered(&[&AWKWARD[..], &MULTI_LINE].concat());
    let on_hub: Vec<_> = copied.iter().map(|(key, value)| (key.as_str(), *value)).collect();
    hub.put_secret(FLUX, "awkward", &on_hub);
    hub.put_secret(FLUX, "fleet-git", &[("username", "12345"), ("password", " a: 'b' #${c} ")]);
    let in_clear = secret(FLUX, "lines", sealed.iter().cloned().collect());
    fleet.write("fleet/lines.yaml", yaml::stream(&[in_clear]));
    let keys: Vec<_> = copied.iter().map(|(key, _)| key).collect();
    fleet.set(json!({"secrets": [
        {"name": "copied", "namespace": "shop", "from": {"copy": "awkward", "keys": keys}},
        // Inline, two copies of one Secret travel in a List.
        {"name": "second", "namespace": "shop", "from": {"copy": "awkward", "keys": keys}},
        {"name": "sealed", "namespace": "shop", "from": {"seal": "lines"}},
    ]}));
    fleet.render();

    driver.reconcile().assert_ok();

    for (name, entries) in [("copied", copied.clone()), ("second", copied), ("sealed", sealed)] {
        let arrived = cluster.secret("shop", name);
        assert_eq!(arrived.len(), entries.len());
        for (key, value) in entries {
            assert_eq!(str::from_utf8(&arrived[&key]), Ok(value), "{key} of {name}");
        }
    }
    assert_eq!(cluster.secret_text(FLUX, "fleet-auth", "username"), "12345");
    assert_eq!(cluster.secret_text(FLUX, "fleet-auth", "password"), " a: 'b' #${c} ");
}

#[test]
fn a_corrected_url_or_patch_a_new_version_and_a_new_password_each_reach_the_cluster() {
    let servers = Servers::start();
    let fleet = Fleet::example(json!({}));
    let mut driver = connect(&servers, &fleet);
    let Servers { hub, cluster, .. } = &servers;
    let render = |url: &str, replicas: u32, version: &str| {
        let patch = json!([{"op": "replace", "path": "/spec/replicas", "value": replicas}]);
        let target = json!({"kind": "Deployment", "name": "source-controller"});
        let patches = json!([{"patch": patch.to_string(), "target": target}]);
        let flux = json!({"version": version, "patches": patches});
        fleet.configure(json!({"fleet": {"url": url}, "flux": flux})).render();
    };
    let controller = || cluster.get("deployment", FLUX, "source-controller");

    // Either mistake leaves the cluster unable to fetch its own correction.
    render("https://git.example.com/acme/misspelt.git", 0, "v2.8.8");
    driver.reconcile().assert_failed(&format!("cluster:{FLUX}/fleet"), "unknown URL");
    assert_eq!(controller()["spec"]["replicas"], 0);
    let key = cluster.secret(FLUX, "fleet-age");

    render(URL, 1, "v2.8.8");
    driver.reconcile_hub().assert_ok();
    assert_eq!(cluster.get("gitrepository", FLUX, "fleet")["spec"]["url"], URL);
    assert_eq!(controller()["spec"]["replicas"], 1);

    render(URL, 1, "v2.9.0");
    hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("password", "second")]);
    // With every Kustomization of both servers applied, this also finds a second owner.
    driver.reconcile().assert_ok();
    assert_eq!(controller()["metadata"]["labels"]["app.kubernetes.io/version"], "v2.9.0");
    assert_eq!(cluster.secret_text(FLUX, "fleet-auth", "password"), "second");
    assert_eq!(cluster.secret(FLUX, "fleet-age"), key);
}

/// Bootstraps with `needed` removed from the `dependsOn` of `step`, and expects `step` to fail.
fn assert_needs(step: &str, needed: &str, cause: &str) {
    let servers = Servers::start();
    let fleet = Fleet::example(json!({}));
    let mut driver = connect(&servers, &fleet);
    fleet.render();
    let mut objects = fleet.documents(HUB_FILE);
    let object = objects.iter_mut().find(|object| object["metadata"]["name"] == step).unwrap();
    let dependencies = object["spec"]["dependsOn"].as_array_mut().unwrap();
    dependencies.remove(dependencies.iter().position(|one| text(&one["name"]) == needed).unwrap());
    fleet.write(HUB_FILE, yaml::stream(&objects));

    driver.reconcile_hub().assert_failed(&format!("hub:{FLUX}/{step}"), cause);
}

#[test]
fn the_sync_fails_if_it_does_not_wait_for_its_credentials() {
    assert_needs("edge-01-sync", "edge-01-copy-fleet-git", "flux-system/fleet-auth not found");
}

#[test]
fn a_key_that_is_missing_on_the_hub_does_not_erase_a_working_credential() {
    let servers = Servers::start();
    let fleet = Fleet::example(json!({})).rendered();
    let mut driver = connect(&servers, &fleet);
    driver.reconcile().assert_ok();
    servers.hub.kubectl(&["delete", "secret", "fleet-git", "--namespace", FLUX]).succeeds();
    servers.hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("token", "second")]);
    driver
        .let_interval_pass()
        .reconcile()
        .assert_failed("hub:flux-system/edge-01-copy-fleet-git", "build failed");
    assert_eq!(servers.cluster.secret_text(FLUX, "fleet-auth", "password"), "first");
}

#[test]
fn a_pull_secret_arrives_although_flux_does_not_come_up() {
    let fleet = Fleet::example(
        "{flux: {artifact: 'oci://registry.example.com/flux'}, secrets: [{name: pull, namespace: flux-system, from: {copy: fleet-git}}]}",
    );
    let servers = Servers::start();
    let mut driver = connect(&servers, fleet.after_render());
    driver.reconcile().assert_failed("hub:flux-system/edge-01-flux", "");
    assert_eq!(servers.cluster.secret_text(FLUX, "pull", "password"), "first");
    driver
        .with_flux_mirror("oci://registry.example.com/flux")
        .let_interval_pass()
        .reconcile()
        .assert_ok();
}
