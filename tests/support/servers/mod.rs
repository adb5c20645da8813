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

use tempfile::TempDir;

pub use api_server::{ApiServer, secret_data};
use pair::Pair;
use slots::Slot;

/// Starting a pair takes far longer than emptying one.
static IDLE: Mutex<Vec<Pair>> = Mutex::new(Vec::new());

/// A test has these servers to itself. Use one at a time: the number that run at once is limited.
pub struct Servers {
    pub hub: ApiServer,
    pub cluster: ApiServer,
    pair: Option<Pair>,
    _folder: TempDir,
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
        Self { hub, cluster, pair: Some(pair), _folder: folder, _slot: slot }
    }

    pub fn named(&self, name: &str) -> &ApiServer {
        if name == self.hub.name { &self.hub } else { &self.cluster }
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        let pair = self.pair.take().filter(|pair| !thread::panicking() && pair.reset());
        IDLE.lock().unwrap().extend(pair);
    }
}
