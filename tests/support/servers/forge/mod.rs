//! One Gitea for all tests of a suite: Git over HTTPS and SSH, an OCI registry and Helm repositories.

mod packages;
mod repository;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::certificates::Certificate;
use super::daemon::{Daemon, free_port};
use crate::support::command::Cmd;
use crate::support::files;
use crate::support::objects::password;
use crate::support::tools::tool;

#[allow(unused_imports)]
pub use repository::Repository;

pub const USER: &str = "robot";
/// Anyone can read what this owner has.
pub const PUBLIC: &str = "public";
/// What this owner has needs the password, or a deploy key.
pub const PRIVATE: &str = "private";

pub static FORGE: LazyLock<Forge> = LazyLock::new(Forge::start);

pub struct Forge {
    /// The host and port for HTTPS.
    pub address: String,
    pub ssh_address: String,
    /// No system trusts it.
    pub ca: String,
    pub known_hosts: String,
    pub password: String,
    folder: PathBuf,
    _daemon: Daemon,
}

impl Forge {
    fn start() -> Self {
        let folder = TempDir::new().unwrap().keep();
        let ca = Certificate::authority("forge");
        let (serving, [port, ssh_port]) = (ca.issue_for_loopback(), [free_port(), free_port()]);
        let (host_key, host_public_key) = ssh_key();
        let settings = settings(&folder.display().to_string(), port, ssh_port);
        for (file, content) in [
            ("app.ini", &settings),
            ("ca.crt", &ca.cert),
            ("tls.crt", &serving.cert),
            ("tls.key", &serving.key),
            ("host", &host_key),
        ] {
            files::write(&folder.join(file), content);
        }
        let config = format!("--config={}", folder.join("app.ini").display());
        let password = password();
        let gitea = |arguments: &[&str]| {
            tool("gitea").env("HOME", &folder).arg(&config).args(arguments).succeeds()
        };
        gitea(&["migrate"]);
        gitea(&[
            "admin",
            "user",
            "create",
            "--admin",
            "--must-change-password=false",
            "--email=robot@example.com",
            "--username",
            USER,
            "--password",
            &password,
        ]);

        let address = format!("127.0.0.1:{port}");
        let mut daemon = Daemon::start("gitea", &folder, &[config, "web".into()]);
        let health = format!("https://{address}/api/healthz");
        daemon.wait_until(|| {
            tool("curl")
                .args(["--fail", "--cacert"])
                .arg(folder.join("ca.crt"))
                .arg(&health)
                .run()
                .success()
        });
        let ssh_address = format!("127.0.0.1:{ssh_port}");
        let known_hosts = format!("[127.0.0.1]:{ssh_port} {host_public_key}");
        let forge = Forge {
            address,
            ssh_address,
            ca: ca.cert,
            known_hosts,
            password,
            folder,
            _daemon: daemon,
        };
        for owner in [PUBLIC, PRIVATE] {
            forge.post("orgs", json!({"username": owner, "visibility": owner}));
        }
        forge
    }

    pub fn has(&self, url: &str) -> bool {
        let authority = url.split('/').nth(2).and_then(|authority| authority.rsplit('@').next());
        authority
            .is_some_and(|authority| authority == self.address || authority == self.ssh_address)
    }

    /// Makes git, curl or a Go program trust the forge.
    pub fn trusted_by(&self, command: Cmd) -> Cmd {
        let variables = ["SSL_CERT_FILE", "GIT_SSL_CAINFO", "CURL_CA_BUNDLE"];
        variables
            .into_iter()
            .fold(command, |command, name| command.env(name, self.folder.join("ca.crt")))
    }

    /// The value of a pull secret.
    pub fn docker_config(&self, password: &str) -> String {
        json!({"auths": {&self.address: {"username": USER, "password": password}}}).to_string()
    }

    fn login(&self) -> String {
        format!("{USER}:{}", self.password)
    }

    fn api(&self, path: &str) -> Cmd {
        let curl = self.trusted_by(tool("curl")).args([
            "--fail-with-body",
            "--silent",
            "--user",
            &self.login(),
        ]);
        curl.arg(format!("https://{}/api/{path}", self.address))
    }

    fn post(&self, path: &str, body: Value) {
        self.api(&format!("v1/{path}"))
            .args(["--header", "Content-Type: application/json", "--data", &body.to_string()])
            .succeeds();
    }
}

/// A name that no other test uses.
pub fn unique_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("n{}", COUNT.fetch_add(1, Ordering::Relaxed))
}

/// The private and the public key.
pub fn ssh_key() -> (String, String) {
    let folder = TempDir::new().unwrap();
    tool("ssh-keygen")
        .cwd(&folder)
        .args(["-t", "ed25519", "-N", "", "-C", "test", "-f", "key"])
        .succeeds();
    ["key", "key.pub"].map(|name| files::read(&folder.path().join(name))).into()
}

fn settings(folder: &str, port: u16, ssh_port: u16) -> String {
    format!(
        "\
WORK_PATH = {folder}
; In a CI container, the tests run as root.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
PROTOCOL = https
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = https://127.0.0.1:{port}/
CERT_FILE = {folder}/tls.crt
KEY_FILE = {folder}/tls.key
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = {ssh_port}
SSH_SERVER_HOST_KEYS = {folder}/host
OFFLINE_MODE = true
[repository]
ROOT = {folder}/repositories
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[oauth2]
JWT_SIGNING_ALGORITHM = HS256
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"
    )
}
