//! The image, built by podman and run by the programs that users run it with.

use serde_json::json;

use crate::support::command::Cmd;
use crate::support::fleet::{KEY_FILE, URL};
use crate::support::keys::AgeKey;
use crate::support::podman::{IMAGE, Podman};
use crate::support::repo::Repo;
use crate::support::yaml::{self, text};

fn kpt_eval(podman: &Podman, repo: &Repo, settings: &[&str]) -> Cmd {
    let eval = ["fn", "eval", "fleet", "--image", IMAGE, "--image-pull-policy=never", "--"];
    podman.configure(repo.tool("kpt")).args(eval).args(settings)
}

#[test]
fn the_image_is_labelled_and_runs_as_nobody() {
    let podman = Podman::with_image();
    let image = podman.inspect();
    let config = &image["Config"];

    assert_eq!(config["User"], "65534:65534");
    assert_eq!(config["Entrypoint"], json!(["/bootstrap-cluster"]));
    assert_eq!(config["Cmd"], json!(null));
    let label = |name| text(&config["Labels"][format!("org.opencontainers.image.{name}")]);
    assert_eq!(label("title"), env!("CARGO_PKG_NAME"));
    assert_eq!(label("description"), env!("CARGO_PKG_DESCRIPTION"));
    assert_eq!(label("licenses"), env!("CARGO_PKG_LICENSE"));
    assert_eq!(label("version"), env!("CARGO_PKG_VERSION"));

    let run = ["run", "--name=probe", "--user=nobody", IMAGE, "--version"];
    podman.command().args(run).succeeds();
    // The other tests rely on these two being the default of every container here.
    let printed = podman.command().args(["container", "inspect", "probe"]).succeeds().stdout;
    let confinement = &yaml::document(&printed)[0]["HostConfig"];
    assert_eq!(confinement["NetworkMode"], "none");
    assert_eq!(confinement["ReadonlyRootfs"], true);
}

#[test]
fn kpt_render_seals_a_key_with_the_image_and_then_agrees_with_the_binary() {
    let podman = Podman::with_image();
    let repo = Repo::empty();
    let hub_key = AgeKey::generate();
    repo.copy_blueprint("fleet", &hub_key);
    repo.replace("fleet/workload-cluster.yaml", "clusterName: example", "clusterName: edge-01");
    repo.replace("fleet/package-context.yaml", "name: example", "name: fleet");

    podman.kpt_render(&repo, "fleet").succeeds();

    let opened = hub_key.decrypt(&repo.read(KEY_FILE));
    let key = AgeKey::parse(text(&opened["stringData"]["age.agekey"]));
    assert!(repo.read("fleet/profiles/edge-01/.sops.yaml").contains(&key.recipient));
    let rendered = repo.snapshot();
    podman.kpt_render(&repo, "fleet").succeeds();
    assert_eq!(repo.snapshot(), rendered);
    repo.render("fleet").arg("--check").succeeds();
}

#[test]
fn kpt_eval_runs_the_short_form_in_the_image_and_shows_its_errors() {
    let podman = Podman::with_image();
    let repo = Repo::empty();
    let hub_key = AgeKey::generate();
    repo.write("fleet/README.md", "Not an item.\n");
    let recipients = format!("hub.recipients={}", hub_key.recipient);

    let refused = kpt_eval(&podman, &repo, &["cluster=edge-01", &recipients]).fails();
    refused.assert_stderr_has("fleet.url");
    assert_eq!(repo.snapshot().paths(), ["fleet/README.md"]);

    let url = format!("fleet.url={URL}");
    kpt_eval(&podman, &repo, &["cluster=edge-01", &recipients, &url]).succeeds();
    yaml::find(&repo.documents("fleet/hub/edge-01.yaml"), "Kustomization", "edge-01-sync");
    assert!(hub_key.can_decrypt(&repo.read(KEY_FILE)));
}

#[test]
fn kustomize_gets_the_same_from_the_container_as_from_the_binary() {
    let podman = Podman::with_image();
    let repo = Repo::empty();
    let write_config = |function: String| {
        let config = json!({
            "apiVersion": "fn.kpt.dev/v1alpha1",
            "kind": "ClusterBootstrap",
            "metadata": {"name": "edge-01", "annotations": {"config.kubernetes.io/function": function}},
            "spec": {"cluster": {"key": "none"}, "fleet": {"url": URL}},
        });
        repo.write("bootstrap.yaml", yaml::stream(&[config]));
    };
    repo.write("kustomization.yaml", "generators: [bootstrap.yaml]\n");

    write_config(format!("container: {{image: '{IMAGE}'}}"));
    let kustomize = podman.configure(repo.tool("kustomize"));
    let built = kustomize.args(["build", "--enable-alpha-plugins"]).succeeds().stdout;

    yaml::find(&yaml::documents(&built), "Kustomization", "edge-01-sync");
    write_config("exec: {path: bootstrap-cluster}".into());
    assert_eq!(built, repo.kustomize_build(".").succeeds().stdout);
}
