//! The store behind a pair of API servers.

use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::daemon::{Daemon, free_port};
use crate::support::command::Cmd;
use crate::support::tools::tool;
use crate::support::yaml::{elements, text};

/// Each key with the revision of its last change.
pub type Revisions = BTreeMap<String, u64>;

pub struct Etcd {
    pub url: String,
    _daemon: Daemon,
}

impl Etcd {
    pub fn start(folder: &Path) -> Self {
        let [url, peer_url] =
            [free_port(), free_port()].map(|port| format!("http://127.0.0.1:{port}"));
        let arguments = [
            format!("--listen-client-urls={url}"),
            format!("--advertise-client-urls={url}"),
            format!("--listen-peer-urls={peer_url}"),
            format!("--initial-advertise-peer-urls={peer_url}"),
            format!("--initial-cluster=default={peer_url}"),
            "--data-dir=etcd".into(),
            "--max-txn-ops=100000".into(),
            "--unsafe-no-fsync".into(),
        ];
        Self { url, _daemon: Daemon::start("etcd", folder, &arguments) }
    }

    fn etcdctl(&self) -> Cmd {
        tool("etcdctl").args(["--endpoints", &self.url])
    }

    /// Leaves out the leases, which the servers renew by themselves.
    pub fn revisions(&self) -> Revisions {
        let listed = self
            .etcdctl()
            .args(["get", "/", "--prefix", "--keys-only", "--write-out=json"])
            .succeeds();
        let listed: Value = serde_json::from_str(&listed.stdout).unwrap();
        let entry = |entry: &Value| {
            let key = BASE64_STANDARD.decode(text(&entry["key"])).unwrap();
            (String::from_utf8(key).unwrap(), entry["mod_revision"].as_u64().unwrap())
        };
        elements(&listed["kvs"])
            .iter()
            .map(entry)
            .filter(|(key, _)| !key.contains("/leases/kube-system/"))
            .collect()
    }

    /// Deletes what was added since `earlier`. Returns false if that does not restore it.
    pub fn restore(&self, earlier: &Revisions) -> bool {
        let added = self.revisions().into_keys().filter(|key| !earlier.contains_key(key));
        let deletions: String = added.map(|key| format!("del {key:?}\n")).collect();
        self.etcdctl().arg("txn").stdin(format!("\n{deletions}\n\n")).succeeds();
        let now = self.revisions();
        earlier.iter().all(|(key, revision)| now.get(key) == Some(revision))
    }
}
