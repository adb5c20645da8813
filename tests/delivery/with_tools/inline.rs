//! A whole bootstrap from kustomize, from kpt live and from a Nephio clone. The hub has no access to Git.

use serde_json::{Value, json};

use crate::support::driver::Driver;
use crate::support::fleet::{Fleet, URL, sealed_auth};
use crate::support::keys::AgeKey;
use crate::support::objects::{PASSWORD, config_map, login, secret};
use crate::support::podman::{IMAGE, Podman};
use crate::support::repo::Repo;
use crate::support::servers::Servers;

const FLUX: &str = "flux-system";
const SSH_URL: &str = "ssh://git@git.example.com/acme/fleet.git";

fn prepare_hub(servers: &Servers, namespace: &str, cluster: &str, key: &AgeKey) {
    servers.hub.put_secret(
        namespace,
        &format!("{cluster}-kubeconfig"),
        &[("value", &servers.cluster.kubeconfig)],
    );
    servers.hub.put_secret(namespace, "sops-age", &[("age.agekey", &key.identity)]);
}

/// A repository with a Secret in `folder` that only the cluster's key opens.
fn repository_for(stored_key: &Value, hub_key: &AgeKey, folder: &str) -> Repo {
    let opened = hub_key.decrypt(&stored_key.to_string());
    let key = AgeKey::parse(opened["stringData"]["age.agekey"].as_str().unwrap());
    let repo = Repo::empty();
    let greeting = secret("default", "greeting", json!({"text": "hello"}));
    repo.write(&format!("{folder}/greeting.yaml"), key.encrypt(&greeting.to_string()));
    repo
}

#[track_caller]
fn assert_synced(servers: &Servers) {
    assert!(servers.cluster.has("deployment", FLUX, "kustomize-controller"));
    assert_eq!(servers.cluster.secret_text("default", "greeting", "text"), "hello");
    for (resource, name) in
        [("secret", "fleet-age"), ("secret", "fleet-auth"), ("gitrepository", "fleet")]
    {
        assert!(
            servers.cluster.has(resource, FLUX, name) && !servers.hub.has(resource, FLUX, name),
            "{name}"
        );
    }
}

/// The same bytes from the binary and from the container, twice each.
fn build_every_way(fleet: &Fleet, podman: &Podman) -> String {
    let build = || podman.configure(fleet.kustomize_build(".")).succeeds().stdout;
    let built = build();
    assert_eq!(build(), built);
    fleet.replace(
        "bootstrap.yaml",
        "exec: {path: bootstrap-cluster}",
        &format!("container: {{image: \"{IMAGE}\"}}"),
    );
    assert_eq!([build(), build()], [built.as_str(); 2]);
    built
}

fn apply(servers: &Servers, built: &str) {
    servers.hub.kubectl(&["apply", "--server-side", "-f", "-"]).stdin(built).succeeds();
}

#[test]
fn one_kustomize_build_brings_up_a_cluster_with_a_sealed_ssh_key() {
    let podman = Podman::with_image();
    let servers = Servers::start();
    let fleet = Fleet::generator(json!({"fleet": {"url": SSH_URL, "auth": {"seal": "ssh"}}}));
    let identity =
        fleet.tool("openssl").args(["genpkey", "-algorithm", "ed25519"]).succeeds().stdout;
    let values = json!({"identity": identity, "known_hosts": "git.example.com ssh-ed25519 AAAA\n"});
    fleet.put("ssh.yaml", &secret("", "ssh", values)).seal_config(&["ssh.yaml"]).succeeds();
    prepare_hub(&servers, FLUX, "edge", &fleet.hub_key);

    apply(&servers, &build_every_way(&fleet, &podman));

    let key = &fleet.document("bootstrap.yaml")["spec"]["generated"]["edge"][0];
    let git = repository_for(key, &fleet.hub_key, "clusters/edge");
    Driver::new(&servers).with_git(SSH_URL, git.root()).reconcile().assert_ok();
    assert_synced(&servers);
    assert_eq!(servers.cluster.secret_text(FLUX, "fleet-auth", "identity"), identity);
}

#[test]
fn one_kustomize_build_brings_up_each_of_three_clusters() {
    let podman = Podman::with_image();
    let names = ["a", "b", "c"];
    let fleet = Fleet::generator(sealed_auth());
    fleet
        .set(json!({"clusters": names}))
        .put("git.yaml", &login())
        .seal_config(&["git.yaml"])
        .succeeds();
    let built = build_every_way(&fleet, &podman);

    // Each turn has a new, empty cluster, and the other two clusters are unreachable.
    for name in names {
        let servers = Servers::start();
        prepare_hub(&servers, FLUX, name, &fleet.hub_key);
        apply(&servers, &built);
        let key = &fleet.document("bootstrap.yaml")["spec"]["generated"][name][0];
        let git = repository_for(key, &fleet.hub_key, &format!("clusters/{name}"));
        let report = Driver::new(&servers).with_git(URL, git.root()).reconcile();
        assert!(report.ready.contains(&format!("hub:{FLUX}/{name}-sync")), "{:?}", report.failures);
        assert_synced(&servers);
        assert_eq!(servers.cluster.secret_text(FLUX, "fleet-auth", "password"), PASSWORD);
    }
}

#[test]
fn kpt_live_applies_only_the_steps() {
    let servers = Servers::start();
    let fleet = Fleet::new("delivery: inline");
    fleet.set(sealed_auth()).put("fleet/git.yaml", &login());
    prepare_hub(&servers, FLUX, "edge-01", &fleet.hub_key);
    let live = |arguments: &[&str]| {
        servers.hub.admin.connect("kpt").cwd(fleet.root()).arg("live").args(arguments)
    };

    live(&["init", "fleet", "--namespace", FLUX]).succeeds();
    fleet.kpt_render("fleet").succeeds();
    // No controller runs here, so the wait times out, which is exit code 3.
    live(&["apply", "fleet", "--server-side", "--reconcile-timeout=1s"]).exits_with(3);

    let inventory = servers.hub.admin.list("resourcegroups.kpt.dev").unwrap().remove(0);
    let applied = inventory["spec"]["resources"].as_array().unwrap();
    assert!(applied.iter().all(|object| object["name"].as_str().unwrap().starts_with("edge-01-")
        && object["kind"] != "Secret"));
    let git = repository_for(
        &fleet.document("fleet/keys/edge-01.yaml"),
        &fleet.hub_key,
        "fleet/clusters/edge-01",
    );
    Driver::new(&servers).with_git(URL, git.root()).reconcile().assert_ok();
    assert_synced(&servers);
}

#[test]
fn a_clone_of_the_nephio_blueprint_brings_up_its_cluster() {
    let podman = Podman::with_image();
    let servers = Servers::start();
    let hub_key = AgeKey::generate();
    let blueprints = Repo::empty();
    let management = Repo::empty();
    let clone = "edge01-flux-bootstrap";
    blueprints.copy_for_hub("nephio", "flux-bootstrap", &hub_key);
    management.kpt_get(&blueprints, "flux-bootstrap", clone).arg("--for-deployment").succeeds();
    podman.kpt_render(&management, clone).succeeds();
    assert!(!management.exists(&format!("{clone}/hub")));
    // What Porch's injector does.
    let injected = "required\n    kpt.dev/injected-resource: edge01";
    let file = format!("{clone}/workload-cluster.yaml");
    management.replace(&file, "required", injected).replace(
        &file,
        "clusterName: example",
        "clusterName: edge01",
    );
    podman.kpt_render(&management, clone).succeeds();
    assert_eq!(
        management.document(&format!("{clone}/Kptfile"))["status"]["conditions"][0]["status"],
        "True"
    );

    prepare_hub(&servers, "default", "edge01", &hub_key);
    let token = [("username", "nephio"), ("password", "0123"), ("token", "0123")];
    servers.hub.put_secret("default", "edge01-access-token-configsync", &token);
    // As Config Sync does, this applies everything but local config.
    let files = management.snapshot();
    let objects = files.paths().into_iter().flat_map(|path| management.documents(path));
    let is_applied = |object: &Value| {
        object["metadata"]["annotations"]["config.kubernetes.io/local-config"] != "true"
    };
    servers.hub.apply_objects(&objects.filter(is_applied).collect::<Vec<_>>());

    let git = repository_for(
        &management.document(&format!("{clone}/keys/edge01.yaml")),
        &hub_key,
        "first",
    );
    for package in ["first", "second"] {
        git.write(
            &format!("{package}/package-context.yaml"),
            config_map("", "kptfile.kpt.dev").to_string(),
        );
    }
    let url = "http://172.18.0.200:3000/nephio/edge01.git";
    Driver::new(&servers).with_git(url, git.root()).reconcile().assert_ok();
    assert_synced(&servers);
    assert_eq!(servers.cluster.secret_text(FLUX, "fleet-auth", "password"), "0123");
}

#[test]
fn a_change_of_delivery_in_the_manuals_order_deletes_no_workload() {
    let shop =
        "flux: {sync: {path: /own}, kustomizations: [{name: shop, path: /shop, prune: false}]}";
    let servers = Servers::start();
    let fleet = Fleet::new(&shop.replace("sync: {path: /own}, ", ""));
    fleet
        .put("shop/a.yaml", &config_map("default", "shop"))
        .put("own/a.yaml", &config_map("default", "own"))
        .render();
    let mut driver = fleet.connect(&servers);
    driver.reconcile().assert_ok();
    let state = || {
        (
            servers.cluster.get("configmap", "default", "shop")["metadata"]["uid"].take(),
            servers.cluster.secret(FLUX, "fleet-age"),
        )
    };
    let before = state();

    for change in [shop, "delivery: inline", "delivery: folders"] {
        fleet.set(change).render();
        // The cluster may apply the commit before the hub has repointed it.
        _ = driver.reconcile();
        driver.let_interval_pass().reconcile().assert_ok();
        assert_eq!(state(), before, "{change}");
    }
}
