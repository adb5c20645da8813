//! A daemonless podman with a store of its own, which holds the product's image.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use super::command::Cmd;
use super::repo::Repo;
use super::tools::{checkout, locate, search_path, tool};
use super::{files, yaml};

pub const IMAGE: &str = "localhost/bootstrap-cluster:dev";

/// `scripts/test-release` names the optimised one.
static STATIC_BINARY: LazyLock<String> = LazyLock::new(|| {
    std::env::var("STATIC_BINARY").unwrap_or_else(|_| {
        let build = Cmd::ambient(checkout("scripts/build-static")).arg("quick");
        build.succeeds().stdout.trim().to_owned()
    })
});

/// Its containers have a read-only root and no network.
pub struct Podman {
    folder: TempDir,
}

impl Podman {
    /// Builds `IMAGE` with the scripts that a release uses.
    pub fn with_image() -> Self {
        let podman = Self { folder: TempDir::new().unwrap() };
        let program = locate("podman");
        let prefix = program.ancestors().nth(2).unwrap();
        podman.write_settings(prefix);
        // kustomize knows only docker.
        symlink(&program, podman.folder.path().join("docker")).unwrap();
        podman
            .configure(tool(checkout("scripts/build-image").to_str().unwrap()))
            .env("BINARY", &*STATIC_BINARY)
            .args([IMAGE, "--pull=never", "--signature-policy"])
            .arg(prefix.join("etc/containers/policy.json"))
            .succeeds();
        podman
    }

    /// Makes podman, kpt or kustomize use this store. kpt also needs `--image-pull-policy=never`.
    pub fn configure(&self, command: Cmd) -> Cmd {
        let folder = self.folder.path();
        command
            .env("PATH", search_path(&[folder]))
            .env("CONTAINERS_CONF", folder.join("containers.conf"))
            .env("CONTAINERS_STORAGE_CONF", folder.join("storage.conf"))
            .env("XDG_RUNTIME_DIR", folder)
            // The warning would take one of the few lines of stderr that kpt shows.
            .env("PODMAN_IGNORE_CGROUPSV1_WARNING", "1")
            // kpt renamed the variable in v1.0.0-beta.59.
            .env("KPT_FN_RUNTIME", "podman")
            .env("KRM_FN_RUNTIME", "podman")
    }

    pub fn command(&self) -> Cmd {
        self.configure(tool("podman"))
    }

    pub fn kpt_render(&self, repo: &Repo, package: &str) -> Cmd {
        let flags = ["--image-pull-policy=never", "--truncate-output=false"];
        self.configure(repo.tool("kpt")).args(["fn", "render", package]).args(flags)
    }

    /// What `podman image inspect` says of `IMAGE`.
    pub fn inspect(&self) -> Value {
        let printed = self.command().args(["image", "inspect", IMAGE]).succeeds().stdout;
        yaml::document(&printed)[0].take()
    }

    fn write_settings(&self, prefix: &Path) {
        let folder = self.folder.path();
        let root = folder.display();
        let prefix = prefix.display();
        let containers = format!(
            r#"
[containers]
log_driver = "none"
netns = "none"
read_only = true
[engine]
cgroup_manager = "cgroupfs"
events_logger = "none"
helper_binaries_dir = ["{prefix}/lib/podman"]
lock_type = "file"
runtime = "runc"
tmp_dir = "{root}/tmp"
[network]
network_config_dir = "{root}/networks"
"#
        );
        let storage = format!(
            r#"
[storage]
driver = "vfs"
graphroot = "{root}/store"
rootless_storage_path = "{root}/store"
runroot = "{root}/run"
"#
        );
        files::write(&folder.join("containers.conf"), containers);
        files::write(&folder.join("storage.conf"), storage);
    }
}

impl Drop for Podman {
    fn drop(&mut self) {
        // Without root, only podman may delete the files of its layers.
        self.command().args(["rmi", "--all", "--force"]).run();
    }
}
