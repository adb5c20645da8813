//! The user's Secrets that `seal` fields name. Each is read, and sealed if necessary, once for all
//! clusters.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::inspect::{check_sealed, clear_values, decoded, prepare_for_sealing};
use super::sealer::{self, Sealer};
use super::sops::{self, Value};
use super::version;
use crate::api::secret_values;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::{ObjectExt, annotation};
use crate::layout::SEALED_VERSIONS;
use crate::package::{Found, Item, NewItem, WriteOrder};
use crate::plan::{Cluster, Fleet, Secret};
use crate::yaml::Node;

pub(super) struct SecretSource {
    pub sealed: Node,
    pub file: String,
    pub original: Original,
}

/// A secret source as it was in the input. The user's key may not decrypt what we made of it.
pub(super) enum Original {
    Clear(Vec<Value>),
    Sealed(Node),
}

/// Two configs may each hold a Secret of the same name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SourceId {
    pub name: String,
    /// The config that holds it. `None` if it is in the package.
    config: Option<usize>,
}

/// The file of a secret source that is in the config.
pub(super) const IN_CONFIG: &str = "spec.sealed";

/// The first use of a secret source, and the recipients of all its uses.
pub(super) struct Usage<'c> {
    pub cluster: &'c Cluster,
    pub field: FieldPath,
    pub recipients: IndexSet<&'c str>,
    /// Whether whatever applies the package would apply the secret source too.
    is_exposed: bool,
}

pub(super) fn usages<'c>(fleet: &'c Fleet) -> IndexMap<SourceId, Usage<'c>> {
    let mut usages: IndexMap<SourceId, Usage<'_>> = IndexMap::new();
    for planned in &fleet.clusters {
        let cluster = planned.cluster();
        for (name, field) in planned.pending.secrets().flat_map(Secret::secret_sources) {
            let first = || Usage { cluster, field, recipients: IndexSet::new(), is_exposed: false };
            let usage = usages.entry(source_id(cluster, name)).or_insert_with(first);
            usage.recipients.extend(cluster.hub.recipients());
            usage.is_exposed |= cluster.layout.delivery.is_applied_whole;
        }
    }
    usages
}

pub struct SecretSources<'p> {
    pub(super) sealer: &'p Sealer<'p>,
    /// One that could not be read has been reported, and is left out.
    pub(super) sources: HashMap<SourceId, SecretSource>,
    used_files: HashSet<&'p str>,
    /// By path, the items that were sealed in place, with their positions.
    rewritten: IndexMap<&'p str, Vec<(usize, NewItem)>>,
}

fn source_id(cluster: &Cluster, name: &str) -> SourceId {
    let is_embedded = cluster.embedded.sources.contains_key(name);
    SourceId { name: name.to_owned(), config: is_embedded.then_some(cluster.embedded.config) }
}

fn as_local_config(mut secret: Node, is_wanted: bool) -> Node {
    if is_wanted {
        annotation::set(&mut secret, annotation::LOCAL_CONFIG, "true");
    }
    secret
}

impl<'p> SecretSources<'p> {
    pub(super) fn empty(sealer: &'p Sealer<'p>) -> Self {
        SecretSources {
            sealer,
            sources: HashMap::new(),
            used_files: HashSet::new(),
            rewritten: IndexMap::new(),
        }
    }

    /// Reads the secret sources that the clusters use, and seals those that need it.
    ///
    /// Every run of a package's pipeline has to seal a shared one to the same keys, or they would
    /// undo each other.
    pub fn prepare(
        fleet: &Fleet,
        sealer: &'p Sealer<'p>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut sources = SecretSources::empty(sealer);
        for (id, mut usage) in usages(fleet) {
            let of_others = fleet.others.recipients_by_source.get(&id.name);
            usage.recipients.extend(of_others.into_iter().flatten().map(String::as_str));
            match sources.read(&id.name, &usage) {
                Ok(source) => {
                    sources.sources.insert(id, source);
                }
                Err(error) => diagnostics.push(usage.cluster.locate(error)),
            }
        }
        let package = sealer.package;
        let names: HashSet<&str> =
            fleet.each_cluster().map(|cluster| cluster.name.as_str()).collect();
        if package.host.keeps_output && package.clusters().all(|name| names.contains(name)) {
            sources.reseal_unused(&Vec::from_iter(fleet.each_cluster()), diagnostics);
        }
        sources
    }

    /// The items that were sealed in place, each with its position in the package.
    pub fn into_rewritten(self) -> impl Iterator<Item = (usize, NewItem)> {
        self.rewritten.into_values().flatten()
    }

    pub(super) fn get(&self, cluster: &Cluster, name: &str) -> Option<&SecretSource> {
        self.sources.get(&source_id(cluster, name))
    }

    /// A secret source that we sealed follows the hub's keys even while nothing uses it, as long as
    /// all of the package's clusters agree on those keys.
    fn reseal_unused(&mut self, clusters: &[&Cluster], diagnostics: &mut Vec<Diagnostic>) {
        let package = self.sealer.package;
        let is_unused = |item: &Item<'_>| {
            item.marks.is_sealed
                && !item.is_generated()
                && package.is_own(item)
                && !self.used_files.contains(item.path.as_str())
                && item.marks.was_sealed_by_us
        };
        let unused: Vec<Found<'p>> =
            package.items.iter().enumerate().filter(|(_, item)| is_unused(item)).collect();
        let agree = |first: &&&Cluster| {
            clusters.iter().all(|other| other.hub.recipients == first.hub.recipients)
        };
        let Some(first) = clusters.first().filter(agree) else {
            return;
        };
        for found in unused {
            let result = self.update(found, &first.hub.recipients(), false);
            diagnostics.extend(result.err().map(|error| first.locate(error)));
        }
    }

    /// Brings a secret source that we sealed up to date.
    fn update(
        &mut self,
        found @ (_, item): Found<'p>,
        recipients: &[&str],
        is_exposed: bool,
    ) -> Result<Node, Diagnostic> {
        let object = item.object();
        let secret = as_local_config(sealer::without_values(object.clone()), is_exposed);
        let sealed = self.sealer.carry_over(&object, secret, recipients, Some(&item.location()))?;
        if sealed["sops"] != object["sops"] || (is_exposed && !item.is_local_config) {
            self.rewrite(found, &sealed);
        }
        Ok(sealed)
    }

    fn read(
        &mut self,
        name: &str,
        Usage { cluster, field, recipients, is_exposed }: &Usage<'_>,
    ) -> Result<SecretSource, Diagnostic> {
        let recipients: Vec<&str> = recipients.iter().copied().collect();
        if let Some(secret) = cluster.embedded.sources.get(name) {
            self.check(secret).map_err(|error| error.at("sealed"))?;
            let sealed = secret.clone();
            let original = Original::Sealed(secret.clone());
            return Ok(SecretSource { sealed, file: IN_CONFIG.to_owned(), original });
        }
        let package = self.sealer.package;
        let found @ (_, item) =
            package.find_input("Secret", name).map_err(|error| error.at(field))?;
        let in_item = |error: Diagnostic| error.at(field).in_file(&item.path);
        let object = item.object();
        let file = item.location();
        self.used_files.insert(&item.path);
        if !item.marks.is_sealed {
            let mut values = clear_values(&object).map_err(in_item)?;
            if package.shares_file(item) {
                let cause = "the Secret shares its file with other objects, and sops keeps one MAC for each file";
                return Err(in_item(Diagnostic::new(
                    Code::INVALID_SECRET,
                    cause,
                    "move it to its own file",
                )));
            }
            let secret = prepare_for_sealing(object, item.text).map_err(in_item)?;
            let secret = as_local_config(secret, *is_exposed);
            let sealed = self.sealer.seal(secret, &mut values, &recipients, field, &item.path)?;
            self.rewrite(found, &sealed);
            return Ok(SecretSource { sealed, file, original: Original::Clear(values) });
        }
        self.check(&object).map_err(in_item)?;
        let sealed = if item.marks.was_sealed_by_us {
            self.update(found, &recipients, *is_exposed)?
        } else {
            object.clone()
        };
        Ok(SecretSource { sealed, file, original: Original::Sealed(object) })
    }

    /// Checks a sealed Secret. A key, if the run has one, shows what the lengths cannot.
    fn check(&self, sealed: &Node) -> Result<(), Diagnostic> {
        check_sealed(sealed)?;
        let values = match sops::open_each(sealed, self.sealer.keyring) {
            Ok(values) => {
                values.into_iter().collect::<Result<_, _>>().map_err(|reason| mixed(&reason))?
            }
            Err(_) if self.differs_from_blueprint(sealed) => {
                return Err(mixed("it has the blueprint's MAC, with other values or keys"));
            }
            Err(_) => Vec::new(),
        };
        match values.iter().find(|value| decoded(value).is_none()) {
            Some(value) => Err(secret_values::not_base64(&value.key)),
            None => Ok(()),
        }
    }

    fn differs_from_blueprint(&self, sealed: &Node) -> bool {
        let package = self.sealer.package;
        // The blueprint itself renews the record.
        package.clusters().next().is_some()
            && package.in_file(SEALED_VERSIONS).any(|(_, item)| {
                version::is_mixed(sealed, item.object()["data"][sealed.name()].text())
            })
    }

    fn rewrite(&mut self, (position, item): Found<'p>, sealed: &Node) {
        let new = NewItem {
            path: item.path.clone(),
            index: item.index,
            text: self.sealer.package.format.emit(sealed, &item.path),
            is_secret: true,
            order: WriteOrder::SecretSource,
        };
        self.rewritten.entry(&item.path).or_default().push((position, new));
    }
}

fn mixed(reason: &str) -> Diagnostic {
    let cause = format!("a merge seems to have mixed two versions of this Secret, since {reason}");
    let remedy = "take the whole file from one side; before an upgrade, put the blueprint's new file into the clone, or give the clone's own Secret another name";
    Diagnostic::new(Code::INVALID_SECRET, cause, remedy)
}
