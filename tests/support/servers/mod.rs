//! Two real API servers on loopback: a hub that has Flux's CRDs, and an empty cluster.
//! No controller runs, so there are no pods, and a deleted Namespace stays `Terminating`.

mod api_server;
pub mod certificates;
mod daemon;
pub mod kubectl;
mod slots;

use tempfile::TempDir;

pub use api_server::{ApiServer, secret_data};
use daemon::{Daemon, free_port};
use slots::Slot;

use super::flux_manifests;

/// Dropping it stops the servers. Take one a test: the number that run at once is limited.
pub struct Servers {
    pub hub: ApiServer,
    pub cluster: ApiServer,
    _etcd: Daemon,
    _folder: TempDir,
    _slot: Slot,
}

impl Servers {
    pub fn start() -> Self {
        let slot = Slot::wait_for_one();
        let folder = TempDir::new().unwrap();
        let [client_url, peer_url] =
            [free_port(), free_port()].map(|port| format!("http://127.0.0.1:{port}"));
        let etcd = Daemon::start(
            "etcd",
            folder.path(),
            &[
                format!("--listen-client-urls={client_url}"),
                format!("--advertise-client-urls={client_url}"),
                format!("--listen-peer-urls={peer_url}"),
                format!("--initial-advertise-peer-urls={peer_url}"),
                format!("--initial-cluster=default={peer_url}"),
                "--data-dir=etcd".into(),
                "--unsafe-no-fsync".into(),
            ],
        );
        let mut hub = ApiServer::spawn("hub", folder.path(), &client_url);
        let mut cluster = ApiServer::spawn("cluster", folder.path(), &client_url);
        let hub_objects = flux_manifests::hub_objects();
        hub.wait_until_ready();
        hub.apply_objects(&hub_objects);
        cluster.wait_until_ready();
        Self { hub, cluster, _etcd: etcd, _folder: folder, _slot: slot }
    }

    pub fn named(&self, name: &str) -> &ApiServer {
        if name == self.hub.name { &self.hub } else { &self.cluster }
    }
}
