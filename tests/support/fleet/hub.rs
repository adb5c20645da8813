//! Makes a real hub sync the package.

use super::{Fleet, URL};
use crate::support::driver::Driver;
use crate::support::servers::Servers;

impl Fleet {
    /// Sets up everything that the summary of a render asks for, except Git credentials.
    pub fn connect<'s>(&self, servers: &'s Servers) -> Driver<'s> {
        let name = format!("{}-kubeconfig", self.cluster());
        servers.hub.put_secret("flux-system", &name, &[("value", &servers.cluster.kubeconfig)]);
        self.connect_without_kubeconfig(servers)
    }

    pub fn connect_without_kubeconfig<'s>(&self, servers: &'s Servers) -> Driver<'s> {
        let key = [("age.agekey", self.hub_key.identity.as_str())];
        servers.hub.put_secret("flux-system", "sops-age", &key);
        servers.hub.sync_from(URL, &format!("./{}", self.prefix.trim_end_matches('/')));
        Driver::new(servers).with_git(URL, self.root())
    }
}
