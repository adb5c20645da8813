//! `init`, `apply` and `status` for a cluster that has no hub.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::command::{Cmd, Output};
use crate::support::driver::Driver;
use crate::support::fleet::{Fleet, URL};
use crate::support::flux_manifests;
use crate::support::objects::{
    config_map, merge, namespace, object, password, secret, to_yaml, workload,
};
use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::servers::forge::{FORGE, PRIVATE, PUBLIC, Repository, USER};
use crate::support::spy::Spy;
use crate::support::tools::{BINARY, locate};

const FLUX: &str = "flux-system";

pub fn command(name: &str, repo: &Repo, servers: &Servers) -> Cmd {
    repo.write("kubeconfig", &servers.cluster.kubeconfig);
    FORGE.trusted_by(repo.tool(BINARY)).args([name, "fleet", "--kubeconfig=kubeconfig"])
}

pub fn apply(fleet: &Fleet, servers: &Servers) -> Cmd {
    command("apply", fleet, servers).env("SOPS_AGE_KEY", &fleet.hub_key.identity)
}

/// Runs the command while the driver plays the cluster's nodes and its Flux.
fn with_controllers(command: Cmd, servers: &Servers, driver: &mut Driver<'_>) -> Output {
    thread::scope(|scope| {
        let running = scope.spawn(|| command.arg("--timeout=60s").succeeds());
        while !running.is_finished() {
            servers.cluster.start_pods();
            if !servers
                .cluster
                .admin
                .list("kustomizations.kustomize.toolkit.fluxcd.io")
                .unwrap()
                .is_empty()
            {
                servers.cluster.show_report(driver.reconcile_cluster().assert_ok());
            }
            thread::sleep(Duration::from_millis(500));
        }
        running.join().unwrap()
    })
}

/// A chart before Flux, and both from the forge.
fn from_forge() -> Value {
    let chart = json!({"name": "cni", "repo": FORGE.push_public_chart("cni"), "version": "1.0.0", "namespace": "net", "values": {"zip": "0123"}, "before": ["flux"]});
    json!({"delivery": "direct", "flux": {"artifact": {"url": FORGE.push_flux(PUBLIC, "v2.8.8"), "caBundle": FORGE.ca}}, "charts": [chart]})
}

fn versions(servers: &Servers) -> Vec<String> {
    let resources = "namespaces,configmaps,secrets,deployments,serviceaccounts,clusterrolebindings,kustomizations,gitrepositories";
    let describe = |object: &Value| {
        format!("{} {}", object["metadata"]["name"], object["metadata"]["resourceVersion"])
    };
    servers.cluster.admin.list(resources).unwrap().iter().map(describe).collect()
}

#[test]
fn init_push_and_apply_bring_up_a_cluster_from_a_private_repository() {
    let servers = Servers::start();
    let repository = Repository::create(PRIVATE);
    let repo = Repo::empty();
    let home = Repo::empty();
    let as_user = |command: Cmd| {
        FORGE
            .trusted_by(command)
            .env("HOME", home.root())
            .env("TMPDIR", home.write("tmp/.keep", "").path("tmp"))
    };
    let helper = r#"!f() { echo username=robot; printf 'password=%s\\n' \"$GIT_TOKEN\"; }; f"#;
    home.write(
        ".gitconfig",
        format!(
            "[user]\nname = test\nemail = test@example.com\n[credential]\nhelper = \"{helper}\"\n"
        ),
    );
    repo.tool("git").args(["init", "--initial-branch=main"]).succeeds();
    repo.tool("git").args(["remote", "add", "origin", &repository.url]).succeeds();
    let init = as_user(repo.tool(BINARY)).args([
        "init",
        "fleet",
        "--cluster=first",
        "--private",
        "--username",
        USER,
    ]);
    let printed = init.stdin(format!("{}\n", FORGE.password)).succeeds().stdout;

    // The user types the printed commands, after adding what this network needs.
    let mut config = repo.document("fleet/bootstrap.yaml");
    merge(&mut config["spec"], from_forge());
    config["spec"]["fleet"]["caBundle"] = FORGE.ca.clone().into();
    repo.write("fleet/bootstrap.yaml", to_yaml(&config))
        .write("fleet/profiles/first/apps/shop.yaml", to_yaml(&workload("shop")));
    as_user(repo.render("fleet")).succeeds();
    let push = printed.lines().find(|line| line.starts_with("  git add")).unwrap();
    as_user(repo.tool("bash")).args(["-ec", push]).env("GIT_TOKEN", &FORGE.password).succeeds();

    let status = || as_user(command("status", &repo, &servers));
    assert!(status().fails().stdout.contains("nothing has been applied"));
    let spy = Spy::on(&["kubectl", "helm", "flux"]);
    let mut driver = Driver::new(&servers);
    let apply = || spy.watch(as_user(command("apply", &repo, &servers)));
    assert_eq!(apply().arg("--dry-run").succeeds().stdout.matches("(new)").count(), 4);
    assert!(!servers.cluster.has("configmap", "kube-system", "bootstrap-cluster"));
    let output = with_controllers(apply(), &servers, &mut driver);

    let steps: Vec<_> = output
        .stdout
        .lines()
        .filter_map(|line| Some(line.split_once("] ")?.1.split_once(':')?.0))
        .collect();
    assert_eq!(steps, ["cni", "flux", "secrets", "sync"]);
    assert_eq!(
        servers.cluster.get("configmap", "net", "cni")["data"]["values"],
        r#"{"zip":"0123"}"#
    );
    assert_eq!(servers.cluster.admin.list("deployments").unwrap().len(), 4);
    assert!(servers.cluster.has("configmap", "default", "shop"));
    status().succeeds().assert_says("1 of 1 cluster ready.");
    let key = servers.cluster.secret_text(FLUX, "fleet-age", "age.agekey");
    for secret in [&FORGE.password, &key] {
        assert!(
            ![&output.stdout, &output.stderr, &spy.log()]
                .iter()
                .any(|text| text.contains(secret.as_str()))
        );
        assert_eq!(
            [repo.snapshot(), home.snapshot()].map(|files| files.files_containing(secret).len()),
            [0, 0]
        );
    }

    driver.reconcile_cluster().assert_ok();
    let before = versions(&servers);
    assert_eq!(apply().succeeds().stdout.matches("(unchanged)").count(), 4);
    assert_eq!(versions(&servers), before);
}

fn marks(output: &Output) -> Vec<String> {
    let mark = |line: &str| {
        Some(format!(
            "{} {}",
            line.split_once("] ")?.1.split_once(':')?.0,
            line.rsplit_once(' ')?.1
        ))
    };
    output.stdout.lines().filter_map(mark).collect()
}

#[test]
fn a_dry_run_marks_an_edit_of_the_config_a_new_variable_and_a_change_by_hand() {
    let servers = Servers::start();
    let fleet = Fleet::new("{delivery: direct, flux: {owner: none}, fleet: {auth: {env: {password: TOKEN}, values: {username: git}}}}").rendered();
    servers.cluster.apply_objects(&flux_manifests::hub_objects());
    let run =
        |token: &str, flag: &str| apply(&fleet, &servers).env("TOKEN", token).arg(flag).succeeds();
    run("first", "--no-wait");
    let before = versions(&servers);
    assert_eq!(marks(&run("first", "--dry-run")), ["secrets (unchanged)", "sync (unchanged)"]);
    assert_eq!(marks(&run("second", "--dry-run")), ["secrets (changed)", "sync (unchanged)"]);
    assert_eq!(versions(&servers), before);

    let patch = [
        "patch",
        "gitrepository/fleet",
        "--namespace",
        FLUX,
        "--type=merge",
        r#"--patch={"spec": {"interval": "9m"}}"#,
    ];
    servers.cluster.kubectl(&patch).succeeds();
    assert_eq!(marks(&run("first", "--no-wait")), ["secrets (unchanged)", "sync (changed)"]);
    fleet.set("fleet: {branch: other}").render();
    assert_eq!(marks(&run("first", "--dry-run")), ["secrets (unchanged)", "sync (changed)"]);
}

#[test]
fn a_cluster_is_not_ready_while_a_profile_fails() {
    let servers = Servers::start();
    let fleet = Fleet::new(from_forge()).rendered();
    with_controllers(
        apply(&fleet, &servers),
        &servers,
        &mut Driver::new(&servers).with_git(URL, fleet.root()),
    );
    servers.cluster.set_ready(
        servers.cluster.get("kustomization", FLUX, "fleet-apps"),
        Some("decryption failed"),
    );
    let output =
        apply(&fleet, &servers).arg("--timeout=2s").fails_with("run `bootstrap-cluster rekey`");
    let waits = output.stdout.lines().last().unwrap();
    assert!(waits.starts_with(" 0:") && waits.contains("fleet-apps: waiting for"), "{waits}");
    command("status", &fleet, &servers).fails().assert_says("run `bootstrap-cluster rekey`");
}

#[test]
fn all_goes_on_past_a_cluster_that_fails() {
    let servers = Servers::start();
    let fleet = Fleet::new(
        "{delivery: direct, flux: {owner: none}, clusters: [a, b, {name: c, state: suspended}, d]}",
    )
    .rendered();
    servers.cluster.apply_objects(&flux_manifests::hub_objects());
    fleet.write("both", servers.contexts(&[("at-b", &servers.hub), ("at-d", &servers.cluster)]));
    let all = || {
        let command =
            fleet.tool(BINARY).args(["apply", "fleet", "--all", "--no-wait", "--kubeconfig=both"]);
        command.env("SOPS_AGE_KEY", &fleet.hub_key.identity)
    };
    assert_eq!(all().fails().codes(), ["missing-context"]);
    fleet.set("groups: {all: {matchLabels: {}, context: 'at-{cluster}'}}");
    all().fails().assert_says("2 of 3 clusters done. Failed: a.");
    for (server, name) in [(&servers.hub, "b"), (&servers.cluster, "d")] {
        assert_eq!(
            server.get("configmap", "kube-system", "bootstrap-cluster")["data"]["cluster"],
            name
        );
    }
}

#[test]
fn an_apply_that_is_killed_or_times_out_is_completed_by_the_next() {
    let servers = Servers::start();
    let fleet = Fleet::new(from_forge());
    let value = password();
    let mut settings = config_map("tools", "settings");
    settings["data"] = json!({"cluster": "${cluster}", "home": "${HOME:=none}"});
    fleet
        .put_subpackage("tools", &[namespace("tools"), settings])
        .put("fleet/token.yaml", &secret("", "token", json!({"token": value})));
    fleet.set("{secrets: [{name: token, namespace: shop, from: {seal: token}}], packages: {staged: [{name: tools, path: tools, substitute: true}]}}").render();

    // The first run dies while helm waits, which leaves a pending release.
    let spy = Spy::on(&[]);
    let helm = locate("helm");
    let script = r#"
        case "$*" in *upgrade*) ;; *) exit;; esac
        secret() { kubectl --kubeconfig="$CLUSTER" -n net "$1" secret sh.helm.release.v1.cni.v1 "$2"; }
        release=$(secret get '-ogo-template={{.data.release | base64decode}}' | base64 -d | gunzip |
            sed 's/"deployed"/"pending-install"/' | gzip | base64 -w0)
        secret patch '-p{"metadata": {"labels": {"status": "pending-install"}}, "stringData": {"release": "'$release'"}}' &&
            kill -KILL $PPID"#;
    spy.script("helm", &format!("{} \"$@\"{script}", helm.display()));
    let first = spy.watch(apply(&fleet, &servers)).env("CLUSTER", fleet.path("kubeconfig")).run();
    assert_eq!(first.code, None, "{first:?}");
    assert!(command("status", &fleet, &servers).fails().stdout.contains("waits for cni"));

    let mut second = apply(&fleet, &servers).into_command().stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(second.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("waiting for Deployment")));
    second.kill().and_then(|()| second.wait()).unwrap();

    let third = apply(&fleet, &servers).arg("--timeout=2s");
    third
        .fails_with("the step `flux` failed")
        .assert_stderr_has("Deployment flux-system/kustomize-controller: 0 of 1 pods are ready");
    assert!(command("status", &fleet, &servers).fails().stdout.contains("waits for flux"));

    let mut driver = Driver::new(&servers).with_git(URL, fleet.root());
    assert!(
        with_controllers(apply(&fleet, &servers), &servers, &mut driver)
            .stdout
            .ends_with("edge-01 is ready.\n")
    );
    assert_eq!(servers.cluster.secret_text("shop", "token", "token"), value);
    assert_eq!(
        servers.cluster.get("configmap", "tools", "settings")["data"],
        json!({"cluster": "edge-01", "home": "none"})
    );
    command("status", &fleet, &servers).succeeds();
    fleet.set("fleet: {branch: next}").render();
    assert!(
        command("status", &fleet, &servers)
            .fails()
            .stdout
            .contains("waits for sync: it has not been applied")
    );
}

#[test]
fn a_custom_kind_named_secret_is_applied_like_any_other() {
    let fleet = Fleet::new(
        "{delivery: direct, packages: {staged: [{name: own, path: own, substitute: true}]}}",
    );
    let mut crd =
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "secrets.example.com");
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    crd["spec"] = json!({
        "group": "example.com", "scope": "Namespaced", "names": {"kind": "Secret", "plural": "secrets"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
    });
    let mut own = object("example.com/v1", "Secret", "default", "own");
    own["data"] = json!({"path": "${PATH:=unset}"});
    fleet.put_subpackage("own", &[crd, own]).render();

    let servers = Servers::start();
    apply(&fleet, &servers).succeeds();
    assert_eq!(
        servers.cluster.admin.list("secrets.example.com").unwrap()[0]["data"]["path"],
        "unset"
    );
    command("status", &fleet, &servers).succeeds();

    servers.cluster.kubectl(&["delete", "crd", "secrets.example.com"]).succeeds();
    let printed = command("status", &fleet, &servers).fails().stdout;
    assert!(printed.contains("waits for own"), "{printed}");
}

#[test]
fn a_staged_package_is_checked_and_then_built_as_on_a_hub() {
    let fleet = Fleet::new(
        "{delivery: direct, packages: {staged: [{name: web, path: web, substitute: true}]}}",
    );
    let long = "x".repeat(70_000);
    let mut settings = config_map("", "web");
    settings["data"] =
        json!({"a": "${cluster}", "long": long, "script": "echo $$HOME", "z": "last"});
    let login = secret("", "web", json!({"password": "for-${cluster}", "pin": "0123"}));
    fleet.put("fleet/web/settings.yaml", &settings);
    fleet.write("fleet/web/login.yaml", fleet.hub_key.encrypt(&login.to_string())).render();
    let servers = Servers::start();
    apply(&fleet, &servers).fails_with("[missing-namespace]");
    assert!(!servers.cluster.has("configmap", "kube-system", "bootstrap-cluster"));

    fleet.write(
        "fleet/web/kustomization.yaml",
        "{namespace: default, resources: [settings.yaml, login.yaml]}",
    );
    apply(&fleet, &servers).succeeds().assert_stderr_has("[lost-dollar]");
    let expected = json!({"a": "edge-01", "long": long, "script": "echo $HOME", "z": "last"});
    assert_eq!(servers.cluster.get("configmap", "default", "web")["data"], expected);
    assert_eq!(servers.cluster.secret_text("default", "web", "password"), "for-edge-01");
    assert_eq!(servers.cluster.secret_text("default", "web", "pin"), "0123");
}

#[test]
fn apply_refuses_before_it_changes_anything() {
    let servers = Servers::start();
    let fleet = Fleet::new(from_forge());
    let is_untouched = || {
        !servers.cluster.has("configmap", "kube-system", "bootstrap-cluster")
            && !servers.cluster.has("namespace", "", "net")
    };
    fleet.tool(BINARY).args(["apply", "fleet"]).fails_with("--context");
    apply(&fleet, &servers).fails_with("the package is not rendered");
    fleet.render();
    command("apply", &fleet, &servers).fails_with("cannot decrypt Secret flux-system/fleet-age");
    let missing = apply(&fleet, &servers).env("PATH", "/nonexistent").fails();
    assert_eq!(missing.stderr.matches("is not installed").count(), 3, "{missing:?}");
    Spy::on(&[])
        .script("helm", "echo v3.8.2")
        .watch(apply(&fleet, &servers))
        .fails_with("helm 3.8 is too old");
    fleet.set("flux: {version: v2.8.0}").render();
    apply(&fleet, &servers).fails_with("cannot build the step `flux`");
    assert!(is_untouched());

    fleet.configure("{}").render();
    apply(&fleet, &servers).fails_with("a hub applies these steps");
    fleet.connect(&servers).reconcile().assert_ok();
    fleet.configure(from_forge()).render();
    let refusal = apply(&fleet, &servers).fails_with("a hub owns this cluster");
    assert!(is_untouched());

    let remedy = refusal.stderr.split('`').nth(1).unwrap();
    servers.cluster.kubectl(&remedy.split(' ').skip(1).collect::<Vec<_>>()).succeeds();
    let mut other = from_forge();
    other["cluster"] = json!({"name": "other"});
    apply(&Fleet::new(other).rendered(), &servers)
        .fails_with("bootstrapped as edge-01, and not as other");
    apply(&fleet, &servers).arg("--no-wait").succeeds();
    apply(&Fleet::new(from_forge()).rendered(), &servers)
        .fails_with("bootstrapped from another package");
    fleet.set("cluster: {state: absent}").render();
    apply(&fleet, &servers).fails_with("suspended or absent");
}
