//! A running hub and cluster, which one test after another uses.

use std::path::Path;
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

use super::api_server::ApiServer;
use super::daemon::Daemon;
use super::etcd::{Etcd, Revisions};
use super::http::Request;
use crate::support::flux_manifests;

pub struct Pair {
    pub hub: ApiServer,
    pub cluster: ApiServer,
    initial_revisions: Revisions,
    initial_groups: [Value; 2],
    _daemons: [Daemon; 2],
    etcd: Etcd,
}

impl Pair {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap().keep();
        let etcd = Etcd::start(&folder);
        let (hub, mut hub_daemon) = ApiServer::spawn("hub", &folder, &etcd.url);
        let (cluster, mut cluster_daemon) = ApiServer::spawn("cluster", &folder, &etcd.url);
        let hub_objects = flux_manifests::hub_objects();
        hub_daemon.wait_until(|| hub.is_ready());
        hub.apply_objects(&hub_objects);
        cluster_daemon.wait_until(|| cluster.is_ready());
        let initial_groups = [&hub, &cluster].map(groups);
        let initial_revisions = etcd.revisions();
        Self {
            hub,
            cluster,
            initial_revisions,
            initial_groups,
            _daemons: [hub_daemon, cluster_daemon],
            etcd,
        }
    }

    pub fn spawn_spare(&self, folder: &Path) -> (ApiServer, Daemon) {
        let (spare, mut daemon) = ApiServer::spawn("spare", folder, &self.etcd.url);
        daemon.wait_until(|| spare.is_ready());
        (spare, daemon)
    }

    pub fn empty(&self, server: &ApiServer) {
        let prefix = format!("/{}/", server.name);
        let mut kept = self.etcd.revisions();
        kept.retain(|key, _| !key.starts_with(&prefix) || self.initial_revisions.contains_key(key));
        self.etcd.restore(&kept);
        let initial = &self.initial_groups[usize::from(server.name != self.hub.name)];
        let is_settled = |_| {
            thread::sleep(Duration::from_millis(100));
            groups(server) == *initial
        };
        assert!((0..100).any(is_settled), "the {} still serves its CRDs", server.name);
    }

    /// Returns whether both servers are as they were after their start.
    pub fn reset(&self) -> bool {
        // A server takes a moment to stop serving a CRD, and may register its group again meanwhile.
        let is_settled = |_| {
            thread::sleep(Duration::from_millis(100));
            [&self.hub, &self.cluster].map(groups) == self.initial_groups
                && self.etcd.revisions() == self.initial_revisions
        };
        self.etcd.restore(&self.initial_revisions) && (0..20).any(is_settled)
    }
}

fn groups(server: &ApiServer) -> Value {
    server.admin.http.send(&[Request::new("GET", "apis")]).unwrap().remove(0).object().unwrap()
}
