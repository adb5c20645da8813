//! An upgrade of a cluster without a hub, on a real API server that has what `apply` recorded.

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::driver::Driver;
use crate::support::fleet::URL;
use crate::support::objects::{namespace, to_yaml};
use crate::support::repo::Repo;
use crate::support::servers::forge::{FORGE, PUBLIC};
use crate::support::servers::{ApiServer, Servers};
use crate::support::spy::Spy;
use crate::support::tools::{BINARY, locate};
use crate::support::{flux_manifests, yaml};
use crate::upgrade::fixture::{Fixture, HUB_KEY};

const CONFIG: &str = "fleet/bootstrap.yaml";

/// Brings the server to where the frozen release left it.
fn restore(repo: &Repo, server: &ApiServer) {
    let mut objects = yaml::documents(&flux_manifests::for_version("v2.8.8"));
    objects.extend([namespace("addons"), namespace("later")]);
    for name in ["fleet-age", "fleet-auth"] {
        let file = format!("fleet/bootstrap/mgmt/secrets/{name}.yaml");
        objects.push(HUB_KEY.decrypt(&repo.read(&file)));
    }
    objects.extend(repo.documents("fleet/bootstrap/mgmt/sync/sync.yaml"));
    objects.extend(repo.documents("fleet/staged/tools/settings.yaml"));
    objects.extend(yaml::elements(&repo.document("cluster/records.json")).to_vec());
    server.admin.apply(&objects, "kubectl").unwrap();
    server.start_pods();
}

fn edit(repo: &Repo, change: impl FnOnce(&mut Value)) {
    let mut config = repo.document(CONFIG);
    change(&mut config["spec"]);
    repo.write(CONFIG, to_yaml(&config)).render("fleet").succeeds();
}

fn command(name: &str, repo: &Repo) -> Cmd {
    let command = FORGE.trusted_by(repo.tool(BINARY)).env("SOPS_AGE_KEY", &HUB_KEY.identity);
    command.args([name, "fleet", "--kubeconfig=kubeconfig"])
}

fn revisions(server: &ApiServer) -> String {
    let columns = "--output=custom-columns=:.metadata.name,:.metadata.resourceVersion";
    server.kubectl(&["get", "secrets", "--namespace=addons", columns]).succeeds().stdout
}

#[test]
fn apply_and_status_know_the_cluster_its_key_and_its_releases() {
    let servers = Servers::start();
    let repo = Repo::empty();
    let cluster = &servers.cluster;
    Fixture::named("format-2/direct").files.write_to(repo.root());
    restore(repo.write("kubeconfig", &cluster.kubeconfig), cluster);
    let key = cluster.secret("flux-system", "fleet-age");
    let releases = revisions(cluster);
    // The frozen repository of the charts is gone, and helm must not look for it.
    let spy = Spy::on(&[]);
    let refuse = r#"case "$*" in *--repo=http://*) echo reinstalled >&2; exit 1;; esac"#;
    spy.script("helm", &format!("{refuse}\nexec {} \"$@\"", locate("helm").display()));
    let apply = || spy.watch(command("apply", &repo)).arg("--no-wait");

    let artifact = json!({"url": FORGE.push_flux(PUBLIC, "v2.8.8"), "caBundle": FORGE.ca});
    edit(&repo, |spec| spec["flux"]["artifact"] = artifact);
    let status = command("status", &repo).fails().stdout;
    assert!(status.contains("it has not been applied as the package has it now"), "{status}");
    let printed = apply().succeeds().stdout;
    assert_eq!(printed.matches("left alone").count(), 1, "{printed}");
    assert!(printed.contains("addons/taken-over has addon-1.1.0"), "{printed}");
    assert_eq!(cluster.secret("flux-system", "fleet-age"), key);
    assert_eq!(revisions(cluster), releases);

    let mut driver = Driver::new(&servers).with_git(URL, repo.root());
    cluster.show_report(driver.reconcile_cluster().assert_ok());
    // kustomize-controller restarts with its new flags.
    cluster.start_pods();
    command("status", &repo).succeeds().assert_says("1 of 1 cluster ready.");

    // The two releases that only `apply` has touched are still its own to upgrade.
    let repository = FORGE.push_chart("oci", PUBLIC, "addon", "2.0.0");
    edit(&repo, |spec| {
        for chart in spec["charts"].as_array_mut().unwrap() {
            chart["repo"] = repository.clone().into();
            chart["version"] = "2.0.0".into();
        }
    });
    let error = apply().fails().only_error();
    assert_eq!((&*error.code, &*error.field), ("foreign-release", "spec.charts[2]"));
    edit(&repo, |spec| drop(spec["charts"].as_array_mut().unwrap().pop()));
    apply().succeeds();
    for release in ["upgraded", "retried"] {
        assert_eq!(cluster.get("configmap", "addons", release)["data"]["version"], "2.0.0");
    }
}
