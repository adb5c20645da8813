//! A temporary folder used as a user's repository or package.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use super::command::Cmd;
use super::files::{self, Snapshot};
use super::keys::AgeKey;
use super::podman::IMAGE;
use super::tools::{BINARY, bootstrap_cluster, checkout, tool};
use super::yaml;

/// Paths are relative to its root, which is also where its commands run.
pub struct Repo {
    folder: TempDir,
}

impl Repo {
    /// Makes `package` a kpt package whose pipeline runs the binary, with `config` if there is one.
    pub fn write_kptfile(&self, package: &str, config: Option<&str>) -> &Self {
        let mut kptfile =
            "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: fleet\n".to_owned();
        kptfile += "pipeline:\n  mutators:\n  - exec: bootstrap-cluster\n";
        kptfile.extend(config.map(|file| format!("    configPath: {file}\n")));
        self.write(&format!("{package}/Kptfile"), kptfile)
    }

    pub fn empty() -> Self {
        // kpt names a package after its folder, and the default name starts with a dot.
        Self { folder: TempDir::with_prefix("repo-").unwrap() }
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        files::write(&self.path(path), content);
        self
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        files::read(&self.path(path))
    }

    /// Edits a file, which must hold `old`.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let content = self.read(path);
        assert!(content.contains(old), "no {old:?} in {path}:\n{content}");
        self.write(path, content.replace(old, new))
    }

    /// Removes a file or a folder.
    #[track_caller]
    pub fn remove(&self, path: &str) -> &Self {
        let path = self.path(path);
        let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        removed.unwrap();
        self
    }

    pub fn copy_folder(&self, from: impl AsRef<Path>, to: &str) -> &Self {
        Snapshot::of(from.as_ref()).write_to(&self.path(to));
        self
    }

    /// Its Kptfiles run the binary in place of the image, so that kpt needs no podman.
    pub fn copy_testdata(&self, name: &str, to: &str) -> &Self {
        let mut package = Snapshot::of(&checkout("testdata").join(name));
        for (_, content) in package.0.iter_mut().filter(|(path, _)| path.ends_with("Kptfile")) {
            let kptfile = String::from_utf8_lossy(content);
            *content =
                kptfile.replace(&format!("image: {IMAGE}"), "exec: bootstrap-cluster").into();
        }
        package.write_to(&self.path(to));
        self
    }

    /// The Porch blueprint, still with the image, for a hub whose key the test holds.
    pub fn copy_blueprint(&self, to: &str, hub_key: &AgeKey) -> &Self {
        self.copy_for_hub("blueprint", to, hub_key)
    }

    /// A package of testdata/, with this key as its recipient.
    pub fn copy_for_hub(&self, name: &str, to: &str, hub_key: &AgeKey) -> &Self {
        let config = format!("{to}/bootstrap.yaml");
        let committed = self.copy_folder(checkout("testdata").join(name), to).document(&config);
        let recipient = yaml::text(&committed["spec"]["hub"]["recipients"][0]);
        self.replace(&config, recipient, &hub_key.recipient)
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(self.root())
    }

    #[track_caller]
    pub fn documents(&self, path: &str) -> Vec<Value> {
        yaml::documents(&self.read(path))
    }

    #[track_caller]
    pub fn document(&self, path: &str) -> Value {
        yaml::document(&self.read(path))
    }

    /// Commits everything to the branch `main`, as `kpt pkg get` needs.
    pub fn commit(&self) -> &Self {
        let git =
            || self.tool("git").args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        git().args(["init", "--initial-branch=main"]).succeeds();
        git().args(["add", "--all"]).succeeds();
        git().args(["commit", "--allow-empty", "--message=Update"]).succeeds();
        self
    }

    #[track_caller]
    pub fn tool(&self, name: &str) -> Cmd {
        tool(name).cwd(self.root())
    }

    pub fn render(&self, package: &str) -> Cmd {
        self.product("render", package)
    }

    pub fn explain(&self, config: &str) -> Cmd {
        self.product("explain", config)
    }

    /// The test's own working folder is not the repository, so in-process the path is absolute.
    fn product(&self, command: &str, path: &str) -> Cmd {
        let process = self.tool(BINARY).args([command, path]);
        process.in_process(&[Path::new(command), &self.path(path)])
    }

    pub fn kpt_render(&self, package: &str) -> Cmd {
        self.tool("kpt").args(["fn", "render", package, "--allow-exec", "--truncate-output=false"])
    }

    /// Commits `upstream`, and fetches its `folder` as `package`.
    pub fn kpt_get(&self, upstream: &Repo, folder: &str, package: &str) -> Cmd {
        let source = format!("file://{}/.git/{folder}@main", upstream.commit().root().display());
        self.tool("kpt").args(["pkg", "get", &source, package])
    }

    /// The short form: `settings` are `key=value`.
    pub fn kpt_eval(&self, package: &str, settings: &[&str]) -> Cmd {
        self.tool("kpt")
            .args(["fn", "eval", package, "--truncate-output=false"])
            .args(["--exec", "bootstrap-cluster", "--"])
            .args(settings)
    }

    pub fn seal(&self, files: &[&str]) -> Cmd {
        bootstrap_cluster().cwd(self.root()).arg("seal").args(files)
    }

    pub fn kustomize_build(&self, folder: &str) -> Cmd {
        self.tool("kustomize").args(["build", "--enable-alpha-plugins", "--enable-exec", folder])
    }
}
