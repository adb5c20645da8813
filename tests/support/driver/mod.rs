//! Simulates Flux's controllers on the test servers, with the real git, flux, helm and sops.
//! It knows Flux's API and none of the product's names.
//!
//! It is stricter than Flux in one way: nothing is retried, and the order is the worst one
//! that `dependsOn` allows, except that Flux's CRDs go first. It is laxer in another: an object is healthy once it exists, except
//! for a Kustomization, which must reconcile.

mod apply;
mod build;
mod fetch;
mod helm;
mod inputs;
mod internet;
mod kustomization;
mod objects;
mod pass;
mod report;
mod schedule;
mod status;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use super::flux_manifests::ARTIFACT_URL;
use super::keys::AgeKey;
use super::servers::{ApiServer, Servers};
use build::BuildInputs;
use kustomization::{Key, Kustomization};
use pass::Pass;
pub use report::Report;

pub struct Driver<'a> {
    servers: &'a Servers,
    surroundings: Surroundings,
    builds: BTreeMap<Key, (BuildInputs, Vec<Value>)>,
    applied: BTreeMap<Key, Applied>,
    last_seen_ready: BTreeSet<Key>,
}

/// What a real controller would get from the network, its flags or a cloud's identity service.
#[derive(Default)]
struct Surroundings {
    internet: internet::Internet,
    kubeconfigs_by_config_map: BTreeMap<String, String>,
    hub_controller_keys: Vec<String>,
}

/// A Kustomization's last successful apply. Its objects are the inventory.
struct Applied {
    kustomization: Kustomization,
    target: inputs::Target,
    objects: Vec<Value>,
    may_have_drifted: bool,
}

impl<'a> Driver<'a> {
    pub fn new(servers: &'a Servers) -> Self {
        Self {
            servers,
            surroundings: Surroundings::default(),
            builds: BTreeMap::new(),
            applied: BTreeMap::new(),
            last_seen_ready: BTreeSet::new(),
        }
        .with_flux_mirror(ARTIFACT_URL)
    }

    /// Serves the folder's current files as every ref of this URL, which is not the forge's.
    pub fn with_git(mut self, url: &str, folder: &Path) -> Self {
        self.surroundings.internet.folders.insert(url.into(), folder.into());
        self
    }

    /// Another OCI URL that serves Flux's manifests.
    pub fn with_flux_mirror(mut self, url: &str) -> Self {
        self.surroundings.internet.flux_urls.insert(url.into());
        self
    }

    /// The kubeconfig for a `kubeConfig.configMapRef` of this name. The ConfigMap must exist too.
    pub fn with_workload_identity(mut self, config_map: &str, kubeconfig: &str) -> Self {
        self.surroundings.kubeconfigs_by_config_map.insert(config_map.into(), kubeconfig.into());
        self
    }

    /// The key that the hub's controller uses when `decryption` has no `secretRef`.
    pub fn with_controller_key(mut self, key: &AgeKey) -> Self {
        self.surroundings.hub_controller_keys.push(key.identity.clone());
        self
    }

    /// Every Kustomization of the hub and then of the cluster, also those that appear meanwhile.
    /// One whose result is the same as last time is not applied again.
    pub fn reconcile(&mut self) -> Report {
        self.run(&self.servers.all())
    }

    /// The cluster's Kustomizations run only if a health check waits for them.
    pub fn reconcile_hub(&mut self) -> Report {
        self.run(&[&self.servers.hub])
    }

    /// As if the hub were gone.
    pub fn reconcile_cluster(&mut self) -> Report {
        self.run(&[&self.servers.cluster])
    }

    /// Lets the interval pass: the next run applies everything, and so undoes changes made by hand.
    pub fn let_interval_pass(&mut self) -> &mut Self {
        for applied in self.applied.values_mut() {
            applied.may_have_drifted = true;
        }
        self
    }

    fn run(&mut self, hosts: &[&'a ApiServer]) -> Report {
        let mut pass = Pass::new(self);
        for host in hosts {
            pass.reconcile_all(host);
        }
        let mut report = pass.into_report();
        report.contested = self.contested_objects();
        report
    }

    fn contested_objects(&self) -> BTreeMap<String, Vec<String>> {
        let mut owners = BTreeMap::<_, Vec<_>>::new();
        for (key, applied) in &self.applied {
            for object in applied.objects.iter().filter(|object| objects::is_enforced(object)) {
                let name = format!("{}:{}", applied.target.server, objects::id(object));
                owners.entry(name).or_default().push(key.to_string());
            }
        }
        owners.retain(|_, owners| owners.len() > 1);
        owners
    }
}
