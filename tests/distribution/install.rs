//! What a user gets from the repository without working in it: a crate and a kpt package.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::command::Cmd;
use crate::support::files;
use crate::support::podman::Podman;
use crate::support::repo::Repo;
use crate::support::tools::{checkout, tool};
use crate::support::yaml;

const CRATE: &str = concat!(env!("CARGO_PKG_NAME"), "-", env!("CARGO_PKG_VERSION"));

/// What a commit of the checkout would hold, in a repository of its own.
fn published() -> Repo {
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let listed = Cmd::ambient("git").cwd(checkout("")).args(list).succeeds().stdout;
    let repo = Repo::empty();
    for path in listed.split_terminator('\0').filter(|path| checkout(path).is_file()) {
        repo.write(path, fs::read(checkout(path)).unwrap());
    }
    repo.commit();
    repo
}

/// Kept between runs, so that the dependencies are compiled once.
fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("install")
}

fn cargo(subcommand: &str) -> Cmd {
    Cmd::ambient(env!("CARGO"))
        .args([subcommand, "--locked", "--target-dir"])
        .arg(target_folder())
        .env("CARGO_INCREMENTAL", "0")
}

fn install_into(home: &Repo) -> Cmd {
    cargo("install").args(["--debug", "--root"]).arg(home.root()).cwd(home.root())
}

fn assert_renders_a_fleet(home: &Repo) {
    home.write("fleet/bootstrap.yaml", files::read(&checkout("fn-config/minimal.yaml")));
    let installed = Cmd::ambient(home.path("bin/bootstrap-cluster"));
    installed.env_clear().cwd(home.root()).args(["render", "fleet"]).succeeds();
    yaml::find(&home.documents("fleet/hub/edge-01.yaml"), "Kustomization", "edge-01-sync");
    assert!(home.read("fleet/bootstrap/edge-01/secrets/fleet-age.yaml").contains("ENC[AES256_GCM"));
}

/// One test, as both installs write the same file in the target folder.
#[test]
#[ignore = "compiles every dependency again, so scripts/test-release runs it"]
fn cargo_installs_a_working_binary_from_a_git_url_and_from_the_crate_archive() {
    let source = published();
    let from_git = Repo::empty();
    let from_archive = Repo::empty();
    let url = format!("file://{}", source.root().display());
    // Not --offline, under which cargo refuses even a local URL.
    install_into(&from_git).args(["--git", &url]).succeeds();

    cargo("package").args(["--no-verify", "--offline"]).cwd(source.root()).succeeds();
    let archive = target_folder().join(format!("package/{CRATE}.crate"));
    tool("tar").arg("-xzf").arg(archive).cwd(from_archive.root()).succeeds();
    install_into(&from_archive).args(["--offline", "--path", CRATE]).succeeds();

    drop(source);
    from_archive.remove(CRATE);
    assert_renders_a_fleet(&from_git);
    assert_renders_a_fleet(&from_archive);
}

#[test]
fn the_repository_is_a_kpt_package_that_renders_with_the_image() {
    let podman = Podman::with_image();
    let source = published();
    let user = Repo::empty();
    user.kpt_get(&source, "", "fleet").succeeds();

    // This runs each package in testdata too, as .krmignore does not hide subpackages.
    podman.kpt_render(&user, "fleet").succeeds();

    let hub_part = user.documents("fleet/hub/my-cluster.yaml");
    let sync = yaml::find(&hub_part, "Kustomization", "my-cluster-sync");
    assert_eq!(sync["spec"]["path"], "./fleet/bootstrap/my-cluster/sync");
}
