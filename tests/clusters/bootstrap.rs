//! From an empty cluster to one that syncs itself, and the corrections that follow.

use serde_json::{Value, json};

use crate::support::driver::Driver;
use crate::support::keys::{self, AgeKey};
use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::yaml::{self, text};

const URL: &str = "https://git.example.com/acme/fleet.git";
const FLUX: &str = "flux-system";
const HUB_FILE: &str = "fleet/hub/edge-01.yaml";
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

/// A hub that syncs a repository with the package `fleet`, and has what a user puts there once.
struct Fleet {
    servers: Servers,
    repo: Repo,
    hub_key: AgeKey,
}

impl Fleet {
    fn start() -> Self {
        let fleet =
            Self { servers: Servers::start(), repo: Repo::empty(), hub_key: AgeKey::generate() };
        let Servers { hub, cluster, .. } = &fleet.servers;
        hub.put_secret(FLUX, "edge-01-kubeconfig", &[("value", &cluster.kubeconfig)]);
        hub.put_secret(FLUX, "sops-age", &[("age.agekey", &fleet.hub_key.identity)]);
        hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("password", "first")]);
        hub.sync_from(URL, "./fleet");
        fleet
    }

    fn driver(&self) -> Driver<'_> {
        Driver::new(&self.servers).with_git(URL, self.repo.root())
    }

    /// Renders the smallest config with a private repository, after `edit` has changed its spec.
    fn render(&self, edit: impl FnOnce(&mut Value)) {
        let mut config = json!({
            "apiVersion": "fn.kpt.dev/v1alpha1",
            "kind": "ClusterBootstrap",
            "metadata": {
                "name": "edge-01",
                "annotations": {"config.kubernetes.io/local-config": "true"},
            },
            "spec": {
                "hub": {"recipients": [self.hub_key.recipient]},
                "fleet": {"url": URL, "path": "fleet", "auth": {"copy": "fleet-git"}},
            },
        });
        edit(&mut config["spec"]);
        self.repo.write("fleet/bootstrap.yaml", yaml::stream(&[config]));
        self.repo.render("fleet").succeeds();
    }
}

fn secret(namespace: &str, name: &str, entries: Value) -> String {
    let metadata = json!({"name": name, "namespace": namespace});
    yaml::stream(&[
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": entries}),
    ])
}

fn numbered(values: &[&'static str]) -> Vec<(String, &'static str)> {
    values.iter().enumerate().map(|(index, value)| (format!("value{index}"), *value)).collect()
}

#[test]
fn an_empty_cluster_gets_flux_its_secrets_and_all_four_profiles() {
    let fleet = Fleet::start();
    let (repo, cluster) = (&fleet.repo, &fleet.servers.cluster);
    fleet.render(|_| {});
    // Each profile needs the namespace that the one before it makes, so their order shows too.
    let mut namespace = "default";
    for profile in PROFILES {
        let objects = [
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": profile}}),
            json!({"apiVersion": "v1", "kind": "ConfigMap",
                "metadata": {"name": profile, "namespace": namespace}}),
        ];
        repo.write(&format!("fleet/profiles/edge-01/{profile}/own.yaml"), yaml::stream(&objects));
        namespace = profile;
    }
    let rules = repo.path("fleet/profiles/edge-01/.sops.yaml");
    let login = secret("apps", "login", json!({"password": "for this cluster"}));
    repo.write("fleet/profiles/edge-01/apps/login.yaml", keys::encrypt_with_config(&login, &rules));
    fleet.render(|_| {});
    assert!(!cluster.has("namespace", "", FLUX));

    let mut driver = fleet.driver();
    let report = driver.reconcile();
    report.assert_ok();

    assert!(cluster.has("deployment", FLUX, "kustomize-controller"));
    assert_eq!(cluster.secret_text(FLUX, "fleet-auth", "password"), "first");
    let key = AgeKey::parse(&cluster.secret_text(FLUX, "fleet-age", "age.agekey"));
    assert!(repo.read("fleet/profiles/edge-01/.sops.yaml").contains(&key.recipient));
    assert_eq!(repo.snapshot().files_containing(&key.identity), [""; 0]);
    let mut expected = vec![format!("cluster:{FLUX}/fleet")];
    expected.extend(PROFILES.map(|profile| format!("cluster:{FLUX}/fleet-{profile}")));
    let on_cluster = report.applied.iter().filter(|name| name.starts_with("cluster:"));
    assert_eq!(on_cluster.cloned().collect::<Vec<_>>(), expected);
    assert!(cluster.has("configmap", "managed-resources", "apps"));
    assert_eq!(cluster.secret_text("apps", "login", "password"), "for this cluster");
    assert!(!fleet.servers.hub.has("namespace", "", "apps"));

    repo.remove("fleet/profiles/edge-01/apps/login.yaml");
    let without_hub = driver.reconcile_cluster();
    assert_eq!(without_hub.assert_ok().deleted, ["cluster:Secret/apps/login"]);
}

#[test]
fn copied_and_sealed_values_arrive_byte_for_byte() {
    let fleet = Fleet::start();
    let Servers { hub, cluster, .. } = &fleet.servers;
    let copied = numbered(&AWKWARD);
    let sealed = numbered(&[&AWKWARD[..], &MULTI_LINE].concat());
    let on_hub: Vec<_> = copied.iter().map(|(key, value)| (key.as_str(), *value)).collect();
    hub.put_secret(FLUX, "awkward", &on_hub);
    hub.put_secret(FLUX, "fleet-git", &[("username", "12345"), ("password", " a: 'b' #${c} ")]);
    let in_clear = secret(FLUX, "lines", sealed.iter().cloned().collect());
    fleet.repo.write("fleet/lines.yaml", in_clear);
    let keys: Vec<_> = copied.iter().map(|(key, _)| key).collect();
    fleet.render(|spec| {
        spec["secrets"] = json!([
            {"name": "copied", "namespace": "shop", "from": {"copy": "awkward", "keys": keys}},
            {"name": "sealed", "namespace": "shop", "from": {"seal": "lines"}},
        ]);
    });

    fleet.driver().reconcile().assert_ok();

    for (name, entries) in [("copied", copied), ("sealed", sealed)] {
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
    let fleet = Fleet::start();
    let Servers { hub, cluster, .. } = &fleet.servers;
    let mut driver = fleet.driver();
    let render = |url: &str, replicas: u32, version: &str| {
        let patch = json!([{"op": "replace", "path": "/spec/replicas", "value": replicas}]);
        let target = json!({"kind": "Deployment", "name": "source-controller"});
        fleet.render(|spec| {
            spec["fleet"]["url"] = url.into();
            spec["flux"] = json!({
                "version": version,
                "patches": [{"patch": patch.to_string(), "target": target}],
            });
        });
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

/// Bootstraps with the `dependsOn` of `step` short of `needed`, and expects `step` to fail.
fn assert_needs(step: &str, needed: &str, cause: &str) {
    let fleet = Fleet::start();
    fleet.render(|_| {});
    let mut objects = fleet.repo.documents(HUB_FILE);
    let object = objects.iter_mut().find(|object| object["metadata"]["name"] == step).unwrap();
    let dependencies = object["spec"]["dependsOn"].as_array_mut().unwrap();
    dependencies.remove(dependencies.iter().position(|one| text(&one["name"]) == needed).unwrap());
    fleet.repo.write(HUB_FILE, yaml::stream(&objects));

    fleet.driver().reconcile_hub().assert_failed(&format!("hub:{FLUX}/{step}"), cause);
}

#[test]
fn the_secrets_fail_if_they_do_not_wait_for_flux() {
    assert_needs("edge-01-secrets", "edge-01-flux", r#"namespaces "flux-system" not found"#);
}

#[test]
fn the_sync_fails_if_it_does_not_wait_for_its_credentials() {
    assert_needs("edge-01-sync", "edge-01-copy-fleet-git", "flux-system/fleet-auth not found");
}
