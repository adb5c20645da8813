//! Real servers on loopback: a hub that has Flux's CRDs, an empty cluster, and a forge.
//! No controller runs, so there are no pods, and a deleted Namespace stays `Terminating`.

mod api_server;
pub mod certificates;
pub mod client;
pub mod daemon;
mod discovery;
mod etcd;
pub mod forge;
pub mod http;
mod pair;
mod slots;

use std::sync::Mutex;
use std::thread;

use daemon::Daemon;
use pair::Pair;
use serde_json::json;
use slots::Slot;
use tempfile::TempDir;

use crate::support::yaml;

pub use api_server::{ApiServer, secret_data};

/// Starting a pair takes far longer than emptying one.
static IDLE: Mutex<Vec<Pair>> = Mutex::new(Vec::new());

/// A test has these servers to itself. Use one at a time: the number that run at once is limited.
pub struct Servers {
    pub hub: ApiServer,
    pub cluster: ApiServer,
    /// A second empty cluster, for the few tests that ask for one.
    spare: Option<(ApiServer, Daemon)>,
    pair: Option<Pair>,
    folder: TempDir,
    _slot: Slot,
}

impl Servers {
    pub fn start() -> Self {
        let slot = Slot::wait_for_one();
        let folder = TempDir::new().unwrap();
        let idle = IDLE.lock().unwrap().pop();
        let pair = idle.unwrap_or_else(Pair::start);
        let [hub, cluster] =
            [&pair.hub, &pair.cluster].map(|server| server.connect_from(folder.path()));
        Self { hub, cluster, spare: None, pair: Some(pair), folder, _slot: slot }
    }

    pub fn with_spare(mut self) -> Self {
        self.spare = self.pair.as_ref().map(|pair| pair.spawn_spare(self.folder.path()));
        self
    }

    /// The hub is the first.
    pub fn all(&self) -> Vec<&ApiServer> {
        [&self.hub, &self.cluster]
            .into_iter()
            .chain(self.spare.as_ref().map(|(spare, _)| spare))
            .collect()
    }

    pub fn named(&self, name: &str) -> &ApiServer {
        self.all().into_iter().find(|server| server.name == name).unwrap()
    }

    /// Leaves the hub or the cluster as it was at the start, as if it had been rebuilt.
    pub fn empty(&self, server: &ApiServer) {
        self.pair.as_ref().unwrap().empty(server);
    }

    /// A kubeconfig with a context of each name. None is the current one.
    pub fn contexts(&self, named: &[(&str, &ApiServer)]) -> String {
        let mut all = json!({"apiVersion": "v1", "kind": "Config", "clusters": [], "users": [], "contexts": []});
        for (name, server) in named {
            let mut own = yaml::document(&server.kubeconfig);
            own["contexts"][0]["context"] = json!({"cluster": name, "user": name});
            for list in ["clusters", "users", "contexts"] {
                own[list][0]["name"] = json!(name);
                all[list].as_array_mut().unwrap().push(own[list][0].take());
            }
        }
        all.to_string()
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        self.spare = None;
        let pair = self.pair.take().filter(|pair| !thread::panicking() && pair.reset());
        IDLE.lock().unwrap().extend(pair);
    }
}
