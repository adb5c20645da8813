//! Compares the recipients of a sealed file with the keys of whoever reads it.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexSet;

use super::sealed_file::SealedFile;
use crate::check::run::{ClusterView, Run};
use crate::check::synced::Synced;
use crate::plan::key::{Withdrawals, is_example};
use crate::plan::{Cluster, Decryptor};
use crate::yaml::Node;

/// A file of the user's whose age recipients have to change.
pub struct Reseal {
    pub file: String,
    /// The name that sops has for its format.
    pub format: &'static str,
    pub present: Vec<String>,
    pub wanted: Vec<String>,
    /// A sealed cluster key that decrypts it.
    pub cluster_key: Option<Node>,
    /// Whether the hub or a cluster of the run is known to read it.
    pub has_reader: bool,
    /// Whether a render has generated or sealed it.
    pub is_ours: bool,
}

pub struct Assessment<'r> {
    pub file: SealedFile,
    /// Its recipients that have left `hub.recipients`.
    pub withdrawn: Vec<String>,
    /// The hub keys that it needs and lacks.
    pub missing_hub_keys: IndexSet<&'r str>,
    /// The clusters that sync it, and have none of its keys.
    pub locked_out: IndexSet<&'r str>,
    /// The clusters that sync it, and have no key at all.
    pub keyless: IndexSet<&'r str>,
    /// The clusters of which it names an earlier key.
    pub outdated: IndexSet<&'r str>,
    /// Whether it comes from an example, so that nobody can decrypt it.
    pub is_example: bool,
    /// The recipients that it should have. `None` if it has them, or `sops rotate` cannot help.
    pub wanted: Option<Vec<String>>,
    /// The recipients that it has, with the hub's keys in place of the withdrawn ones.
    pub without_withdrawn: Vec<String>,
    has_reader: bool,
}

pub struct Assessor<'a, 'r> {
    run: &'r Run<'r>,
    synced: &'a Synced<'r>,
    withdrawals: &'a Withdrawals<'r>,
    /// By public key, the cluster that it was generated for and that cluster's newest key.
    rings: HashMap<&'r str, (&'r str, &'r str)>,
    by_folder: HashMap<&'r str, Vec<(&'r ClusterView<'r>, Decryptor)>>,
    by_secret_source: HashMap<&'r str, Vec<&'r Cluster>>,
    /// The keys of the hub that applies `hub.resources`.
    hub_keys: Vec<&'r str>,
}

/// Who decrypts one file.
#[derive(Default)]
struct Readers<'r> {
    /// With their own keys.
    clusters: Vec<&'r ClusterView<'r>>,
    hub_keys: IndexSet<&'r str>,
    keyless: IndexSet<&'r str>,
    /// Every cluster that gets the file, by whichever way.
    owners: Vec<&'r Cluster>,
}

impl<'a, 'r> Assessor<'a, 'r> {
    pub fn new(run: &'r Run<'r>, synced: &'a Synced<'r>, withdrawals: &'a Withdrawals<'r>) -> Self {
        let mut assessor = Assessor {
            run,
            synced,
            withdrawals,
            rings: HashMap::new(),
            by_folder: HashMap::new(),
            by_secret_source: HashMap::new(),
            hub_keys: shared_hub_keys(run),
        };
        for name in run.package.clusters() {
            if let Some(key) = run.package.generated_key_of(name) {
                assessor.add_ring(name, key.public_keys());
            }
        }
        for view in &run.clusters {
            assessor.add_ring(&view.cluster.name, view.public_keys);
            for folder in view.synced_folders {
                assessor.by_folder.entry(&folder.path).or_default().push((view, folder.decryptor));
            }
            for name in &view.secret_sources {
                assessor.by_secret_source.entry(name).or_default().push(view.cluster);
            }
        }
        assessor
    }

    fn add_ring(&mut self, cluster: &'r str, public_keys: &'r [String]) {
        let Some(newest) = public_keys.last() else { return };
        for key in public_keys {
            self.rings.insert(key, (cluster, newest));
        }
    }

    pub fn assess(&self, file: SealedFile) -> Assessment<'r> {
        let readers = self.readers_of(&file);
        let owners_hub_keys = || readers.owners.iter().flat_map(|owner| owner.hub.recipients());
        let mut wanted: IndexSet<&str> = IndexSet::new();
        let mut withdrawn = Vec::new();
        let mut outdated = IndexSet::new();
        let mut new_hub_keys: IndexSet<&str> = owners_hub_keys().collect();
        for key in &file.recipients {
            if let Some(successors) = self.withdrawals.successors(key, &readers.owners) {
                withdrawn.push(key.clone());
                if readers.owners.is_empty() {
                    new_hub_keys.extend(successors);
                }
            } else if let Some((cluster, newest)) = self.rings.get(key.as_str()) {
                wanted.insert(newest);
                if newest != key {
                    outdated.insert(*cluster);
                }
            } else {
                wanted.insert(key);
            }
        }

        let mut missing_hub_keys = readers.hub_keys.clone();
        missing_hub_keys.retain(|key| !file.names(key));
        let mut locked_out = IndexSet::new();
        for view in &readers.clusters {
            let has_key = |key: &str| view.public_keys.iter().any(|own| own == key);
            if let Some(newest) = view.public_keys.last()
                && !file.keys.may_open_with(has_key)
            {
                locked_out.insert(view.cluster.name.as_str());
                wanted.insert(newest);
            }
        }
        // The hub may well use only its cloud identity.
        if file.recipients.is_empty() {
            missing_hub_keys.clear();
        }
        wanted.extend(&missing_hub_keys);
        // A file that the user has kept from the hub's keys stays so.
        if !withdrawn.is_empty() || owners_hub_keys().any(|key| file.names(key)) {
            wanted.extend(&new_hub_keys);
        }
        let kept = file.recipients.iter().filter(|key| !withdrawn.contains(key));
        let without_withdrawn: IndexSet<&str> =
            kept.map(String::as_str).chain(new_hub_keys).collect();
        let without_withdrawn = without_withdrawn.into_iter().map(str::to_owned).collect();

        let is_known = |key: &String| {
            !is_example(key)
                && (self.rings.contains_key(key.as_str())
                    || owners_hub_keys().any(|own| own == key))
        };
        let is_example = file.recipients.iter().any(|key| is_example(key))
            && !file.recipients.iter().any(is_known);
        let present: BTreeSet<&str> = file.recipients.iter().map(String::as_str).collect();
        let is_right = present == wanted.iter().copied().collect();
        // `sops rotate` adds keys only to the first group, and could leave another one empty.
        let is_repairable = !is_right && !is_example && !file.has_key_groups();
        let wanted = is_repairable.then(|| wanted.into_iter().map(str::to_owned).collect());
        Assessment {
            has_reader: !readers.owners.is_empty() || !readers.hub_keys.is_empty(),
            keyless: readers.keyless,
            file,
            withdrawn,
            missing_hub_keys,
            locked_out,
            outdated,
            is_example,
            wanted,
            without_withdrawn,
        }
    }

    fn readers_of(&self, file: &SealedFile) -> Readers<'r> {
        let mut readers = Readers::default();
        for folder in self.synced.folders_of(&file.path) {
            for &(view, decryptor) in self.by_folder.get(folder).into_iter().flatten() {
                match decryptor {
                    Decryptor::Cluster => readers.clusters.push(view),
                    Decryptor::Hub => readers.hub_keys.extend(view.cluster.hub.recipients()),
                    Decryptor::Nobody => {
                        readers.keyless.insert(&view.cluster.name);
                    }
                    Decryptor::Controller => {}
                }
                readers.owners.push(view.cluster);
            }
        }
        let users = file.secret.as_deref().and_then(|name| self.by_secret_source.get(name));
        for cluster in users.into_iter().flatten() {
            readers.hub_keys.extend(cluster.hub.recipients());
            readers.owners.push(cluster);
        }
        if self.synced.is_applied_to_hub(&file.path) {
            readers.hub_keys.extend(&self.hub_keys);
        }
        readers
    }

    pub fn reseal(&self, assessment: Assessment<'r>) -> Option<Reseal> {
        let Assessment { file, wanted, has_reader, .. } = assessment;
        let rings = file.recipients.iter().filter_map(|key| self.rings.get(key.as_str()));
        let mut stored =
            rings.filter_map(|(cluster, _)| self.run.package.generated_key_of(cluster));
        Some(Reseal {
            cluster_key: stored.next().map(|key| key.object()),
            is_ours: file.is_ours,
            file: file.path,
            format: file.format,
            present: file.recipients,
            wanted: wanted?,
            has_reader,
        })
    }
}

/// The `hub.recipients` that all clusters with a hub have.
fn shared_hub_keys<'r>(run: &Run<'r>) -> Vec<&'r str> {
    let clusters = run.clusters.iter().map(|view| view.cluster);
    let mut lists = clusters
        .filter(|cluster| cluster.layout.delivery.has_hub)
        .map(|each| each.hub.recipients());
    let mut shared = lists.next().unwrap_or_default();
    for list in lists {
        shared.retain(|key| list.contains(key));
    }
    shared
}
