//! `status` on a hub.

use std::thread;

use serde_json::{Value, json};

use super::apply::{apply, command};
use crate::support::command::Cmd;
use crate::support::fleet::{Fleet, URL};
use crate::support::keys::AgeKey;
use crate::support::objects::{object, password};
use crate::support::servers::Servers;
use crate::support::spy::Spy;
use crate::support::tools::BINARY;
use crate::support::yaml;

const FLUX: &str = "flux-system";
const CRD: &str = "crd/kustomizations.kustomize.toolkit.fluxcd.io";

fn status(fleet: &Fleet, servers: &Servers) -> Cmd {
    fleet.write(".git/kubeconfig", &servers.hub.kubeconfig).tool(BINARY).args([
        "status",
        "fleet",
        "--kubeconfig=.git/kubeconfig",
    ])
}

#[test]
fn each_planted_fault_is_named_and_no_secret_is_shown() {
    let servers = Servers::start();
    let token = password();
    let fleet = Fleet::example(
        "charts: [{name: cni, repo: 'https://example.com/charts', version: 1.0.0, namespace: net}]",
    )
    .rendered();
    let hub = &servers.hub;
    let mut driver = fleet.connect(&servers);
    let put_login =
        || hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("password", &token)]);
    let assert_named = |words: &[&str]| {
        let printed = status(&fleet, &servers).fails().stdout;
        assert!(words.iter().all(|word| printed.contains(word)), "no {words:?} in:\n{printed}");
        assert!(!printed.contains(&token) && !printed.contains("AGE-SECRET-KEY"), "{printed}");
    };
    let kubectl = |line: &str| {
        hub.kubectl(&line.split(' ').collect::<Vec<_>>()).arg("--namespace=flux-system").succeeds()
    };
    put_login();
    assert_named(&["waits for flux", "the hub has no Kustomization flux-system/edge-01-flux"]);
    hub.show_report(driver.reconcile().assert_ok());
    status(&fleet, &servers)
        .succeeds()
        .assert_says("1 of 1 cluster ready. The hub has 5 of 5 prerequisites.");

    kubectl("delete secret edge-01-kubeconfig");
    assert_named(&["4 of 5", "edge-01-kubeconfig", "it does not exist", "create secret generic"]);
    hub.put_secret(FLUX, "edge-01-kubeconfig", &[("value", &servers.cluster.kubeconfig)]);

    let other = AgeKey::generate();
    hub.put_secret(FLUX, "sops-age", &[("age.agekey", &other.identity)]);
    assert_named(&["4 of 5", &other.recipient, "is not among `hub.recipients`"]);
    hub.put_secret(FLUX, "sops-age", &[("age.agekey", &fleet.hub_key.identity)]);

    hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("token", &token)]);
    assert_named(&["4 of 5", "its key `password` is missing"]);
    put_login();

    hub.sync_from(URL, "./elsewhere");
    assert_named(&["4 of 5", "nothing syncs the package", "flux create kustomization"]);
    hub.sync_from(URL, "./fleet");
    hub.show_report(driver.reconcile().assert_ok());

    kubectl(&format!("label {CRD} --overwrite app.kubernetes.io/version=v2.6.4"));
    assert_named(&["4 of 5", "Flux 2.7 or later", "the hub runs Flux v2.6.4"]);
    kubectl(&format!("label {CRD} --overwrite app.kubernetes.io/version=v2.8.8"));

    for (step, message, remedy) in [
        (
            "sync",
            "health check failed after 1m0s: timeout waiting for: [GitRepository/flux-system/fleet status: 'InProgress']",
            "`flux get all` on the cluster",
        ),
        (
            "copy-fleet-git",
            &format!("post build failed for 'Secret.v1/fleet-auth': {token}"),
            "check the keys",
        ),
        (
            "flux",
            "failed to get server groups: dial tcp 192.0.2.1:6443: i/o timeout",
            "can reach the cluster",
        ),
    ] {
        hub.set_ready(hub.get("kustomization", FLUX, &format!("edge-01-{step}")), Some(message));
        assert_named(&[
            "5 of 5",
            &format!("edge-01  waits for {step}: {}", &message[..17]),
            remedy,
        ]);
    }
    let json: Value =
        serde_json::from_str(&status(&fleet, &servers).args(["--output", "json"]).fails().stdout)
            .unwrap();
    assert_eq!(
        [&json["clusters"][0]["ready"], &json["clusters"][0]["step"]],
        [&json!(false), &json!("flux")]
    );

    fleet.configure("{}").after_render().remove("fleet/bootstrap/edge-01/removed-charts").render();
    hub.show_report(driver.reconcile().assert_ok());
    let printed = status(&fleet, &servers).succeeds().stdout;
    assert!(
        printed.contains("orphaned HelmRelease flux-system/edge-01-net-cni")
            && printed.contains("suspend helmrelease"),
        "{printed}"
    );
}

#[test]
fn a_thousand_clusters_take_as_many_calls_as_one_and_none_writes() {
    let servers = Servers::start();
    let spy = Spy::on(&["kubectl"]);
    let calls = [1, 1000].map(|count| {
        let fleet = Fleet::example(
            json!({"clusters": Value::from_iter((0..count).map(|number| format!("c{number}")))}),
        );
        assert_eq!(
            spy.watch(status(&fleet, &servers)).fails().stdout.matches("waits for flux: ").count(),
            count
        );
        spy.log().replace(fleet.root().to_str().unwrap(), "")
    });
    assert_eq!(calls[0], calls[1]);
    assert!(
        calls[0].lines().all(|call| call.contains(" get ") || call.contains("version --client")),
        "{}",
        calls[0]
    );
}

#[test]
fn a_wave_passes_only_when_the_hub_has_its_version_and_no_other_group_holds_it_up() {
    let servers = Servers::start();
    let fleet = Fleet::new("{groups: {dev: {}, prod: {}}, clusters: [{name: edge-01, groups: [dev]}, {name: down, groups: [prod]}]}").rendered();
    let mut driver = fleet.connect(&servers);
    servers.hub.put_secret(FLUX, "down-kubeconfig", &[("value", "none")]);
    let mut sync = || servers.hub.show_report(&driver.reconcile());
    let dev = || status(&fleet, &servers).arg("--group=dev");
    sync();
    let printed = status(&fleet, &servers).fails().stdout;
    assert!(
        printed.starts_with("down  waits for flux: ") && printed.contains("1 of 2 clusters ready."),
        "{printed}"
    );
    assert!(!dev().succeeds().stdout.contains("down"));
    status(&fleet, &servers).arg("--group=dve").fails_with("did you mean `dev`?");

    // Waiting is of no use until the user has rendered.
    fleet.set("groups: {dev: {flux: {version: v2.8.7}}}");
    dev().arg("--wait").fails().assert_says("the package is not rendered");
    fleet.render();
    dev()
        .args(["--wait", "--timeout=1s"])
        .fails()
        .assert_says("does not have the package's `spec.ref.tag`");
    thread::scope(|scope| {
        let waiting = dev().args(["--wait", "--timeout=2m"]);
        let waiting = scope.spawn(|| waiting.succeeds());
        sync();
        waiting.join().unwrap();
    });
}

#[test]
fn a_step_has_to_run_a_commit_with_the_files_of_the_checkout() {
    let servers = Servers::start();
    let fleet = Fleet::new("{}").rendered();
    servers.hub.show_report(fleet.connect(&servers).reconcile().assert_ok());
    let head = || {
        fleet.commit().tool("git").args(["rev-parse", "HEAD"]).succeeds().stdout.trim().to_owned()
    };
    let runs = |commit: &str| {
        let patch =
            json!({"status": {"lastAppliedRevision": format!("main@sha1:{commit}")}}).to_string();
        let target = [
            "patch",
            "kustomization/edge-01-sync",
            "--namespace",
            FLUX,
            "--subresource=status",
            "--type=merge",
            "--patch",
            &patch,
        ];
        servers.hub.kubectl(&target).succeeds();
        status(&fleet, &servers)
    };
    let first = head();
    fleet.write("README.md", "Another team's commit.\n").commit();
    runs(&first).succeeds().assert_says(&format!("main@{}", &first[..7]));

    fleet.set("fleet: {branch: other}").render();
    runs(&first)
        .fails()
        .assert_says("your checkout has another fleet/bootstrap/edge-01/sync/sync.yaml");
    runs(&head()).succeeds();
    runs(&"1".repeat(40)).fails().assert_says("which your checkout lacks; run `git pull`");
}

#[test]
fn with_its_own_context_a_clusters_profiles_count_too() {
    let servers = Servers::start();
    let fleet = Fleet::new("{}").rendered();
    let report = fleet.connect(&servers).reconcile();
    for server in [&servers.hub, &servers.cluster] {
        server.show_report(report.assert_ok());
    }
    let apps = servers.cluster.get("kustomization", FLUX, "fleet-apps");
    servers.cluster.set_ready(apps, Some("decryption failed for 'db'"));
    status(&fleet, &servers).succeeds().assert_says("The profiles of 1 cluster were not checked");

    fleet.write(
        ".git/both",
        servers.contexts(&[("hub", &servers.hub), ("edge-01", &servers.cluster)]),
    );
    let with = |context: &str| {
        fleet.tool(BINARY).args(["status", "fleet", "--kubeconfig=.git/both", "--context", context])
    };
    with("edge-01")
        .fails()
        .assert_says("waits for fleet-apps")
        .assert_says("bootstrap-cluster rekey");
    fleet.set("cluster: {context: '{cluster}'}");
    with("hub").fails().assert_says("waits for fleet-apps");
    servers.cluster.show_report(&report);
    assert!(!with("hub").succeeds().stdout.contains("not checked"));
    fleet.set("cluster: {context: missing}");
    with("hub").fails().assert_says("check the context in your kubeconfig");
}

#[test]
fn a_login_plugins_prompt_is_shown_and_its_rejected_token_is_blamed() {
    let servers = Servers::start();
    let fleet = Fleet::new("{delivery: direct, flux: {owner: none}}").rendered();
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "expired"}});
    let script = format!("echo 'Open login.example.com' >&2; sleep 1; echo '{credential}'");
    let mut kubeconfig = yaml::document(&servers.cluster.kubeconfig);
    kubeconfig["users"][0]["user"] = json!({"exec": {"apiVersion": credential["apiVersion"], "command": "sh", "args": ["-c", script], "interactiveMode": "IfAvailable"}});
    fleet.put("kubeconfig", &kubeconfig);
    for command in ["status", "apply"] {
        let run = fleet.tool(BINARY).args([command, "fleet", "--kubeconfig=kubeconfig"]);
        let output =
            run.env("SOPS_AGE_KEY", &fleet.hub_key.identity).fails_with("Open login.example.com");
        output.assert_says("the cluster rejects your login");
    }
}

#[test]
fn without_a_hub_the_workloads_of_a_kustomized_folder_count() {
    let servers = Servers::start();
    let fleet = Fleet::new("{delivery: direct, packages: {staged: [{name: web, path: web}]}}");
    let labels = json!({"app": "web"});
    let mut web = object("apps/v1", "Deployment", "default", "web");
    web["spec"] = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": "web"}]}}});
    fleet.put("fleet/web/web.yaml", &web).write("fleet/web/kustomization.yaml", "{namePrefix: our-, resources: [web.yaml], configMapGenerator: [{name: c, namespace: default}]}");
    apply(fleet.after_render(), &servers).arg("--no-wait").succeeds();
    command("status", &fleet, &servers).fails().assert_says("Deployment default/our-web: 0 of 1");
    servers.cluster.start_pods();
    command("status", &fleet, &servers).succeeds();
}
