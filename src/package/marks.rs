//! What this function notes about each item while the input is read.

use std::collections::HashSet;

use super::kinds::declares_infrastructure;
use crate::api::sops::CIPHERTEXT_PREFIX;
use crate::diagnostic::nearest;
use crate::krm::ObjectExt;
use crate::krm::{self, Header, Identity, Summary, path};
use crate::layout::{self, ItemId, Part, annotation};
use crate::yaml::{Node, Text};

pub const CONFIG_API_VERSION: &str = "fn.kpt.dev/v1alpha1";
pub const CONFIG_KIND: &str = "ClusterBootstrap";
/// Marks an item as staged for a cluster.
pub const STAGED_FOR: &str = "nephio.org/cluster-name";

pub type Item<'a> = krm::Item<'a, Marks>;

pub struct Marks {
    /// Set on an item that was generated for a cluster.
    pub owner: Option<Owner>,
    /// Whether it is the `kustomization.yaml` that we keep at the top of a package.
    pub is_listing: bool,
    pub is_sealed: bool,
    pub was_sealed_by_us: bool,
    /// Whether it declares a cluster, a part of one, or a package.
    pub declares_infrastructure: bool,
    pub is_injection_point: bool,
    pub nephio_cluster: Option<String>,
    /// For a CRD, the kind that it defines.
    pub defines: Option<Box<GroupKind>>,
}

pub struct Owner {
    pub cluster: Text,
    pub id: ItemId,
    pub relies_on_key: bool,
    /// The clone that it was generated in.
    pub package: Option<Box<str>>,
    pub fingerprint: u64,
    /// For a generated key, its public keys, oldest first.
    pub public_keys: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupKind {
    pub group: String,
    pub kind: String,
}

impl Summary for Marks {
    fn of(object: &Node, header: &Header) -> Marks {
        let annotations = &object["metadata"]["annotations"];
        let get = |key: &str| annotations[key].as_str();
        let nephio_label = object.label(STAGED_FOR);
        Marks {
            owner: get(annotation::CLUSTER).zip(get(annotation::ID)).map(|(cluster, id)| Owner {
                cluster: cluster.into(),
                id: ItemId::stored(id),
                relies_on_key: get(annotation::KEY).is_some(),
                package: get(annotation::PACKAGE).map(Box::from),
                fingerprint: fingerprint(object),
                public_keys: if id == ItemId::KEY.as_str() {
                    public_keys(object)
                } else {
                    Vec::new()
                },
            }),
            is_listing: is_listing(object),
            is_sealed: object.is_sealed(),
            was_sealed_by_us: get(annotation::SEALED).is_some(),
            declares_infrastructure: declares_infrastructure(object),
            is_injection_point: get(krm::annotation::INJECTION).is_some(),
            nephio_cluster: get(STAGED_FOR).or(nephio_label).map(str::to_owned),
            defines: (header.identity.kind == "CustomResourceDefinition").then(|| {
                Box::new(GroupKind {
                    group: object["spec"]["group"].text().to_owned(),
                    kind: object["spec"]["names"]["kind"].text().to_owned(),
                })
            }),
        }
    }
}

impl Item<'_> {
    /// The id of a generated item.
    pub fn id(&self) -> Option<&ItemId> {
        self.marks.owner.as_ref().map(|owner| &owner.id)
    }

    pub fn is_generated(&self) -> bool {
        self.marks.owner.is_some()
    }

    /// Plain `sops encrypt` encrypts the kind and the name too.
    pub fn is_wholly_encrypted(&self) -> bool {
        self.marks.is_sealed && self.identity.kind.starts_with(CIPHERTEXT_PREFIX)
    }

    pub fn public_keys(&self) -> &[String] {
        self.marks.owner.as_ref().map_or(&[], |owner| &owner.public_keys)
    }

    pub fn is_in_hub_part(&self) -> bool {
        self.id().is_some_and(|id| Part::Hub.includes(id))
    }

    pub fn is_generated_key(&self) -> bool {
        self.id() == Some(&ItemId::KEY)
    }
}

/// The public keys of a generated key's Secret, oldest first.
pub fn public_keys(secret: &Node) -> Vec<String> {
    let of_generation = |generation: u32| secret.annotation(&annotation::recipient(generation));
    (1..).map_while(of_generation).map(str::to_owned).collect()
}

/// A hash of the content, whatever the order of the keys and the host's annotations.
pub fn fingerprint(object: &Node) -> u64 {
    object.fingerprint(&krm::annotation::is_internal)
}

pub fn is_listing(object: &Node) -> bool {
    object.annotation(annotation::ID) == Some(ItemId::LISTING.as_str())
}

/// The folders that have a listing, or else both generated files and a Kptfile or a config.
pub(super) fn nested_packages(items: &[Item<'_>]) -> HashSet<String> {
    let is_input = |item: &&Item<'_>| is_config(&item.identity) || item.identity.kind == "Kptfile";
    let inputs = items.iter().filter(is_input);
    let configured: HashSet<&str> = inputs.flat_map(|item| path::ancestors(&item.path)).collect();
    let folders = items.iter().filter_map(|item| match &item.marks.owner {
        _ if item.marks.is_listing => Some(path::folder(&item.path)),
        Some(owner) if configured.len() > 1 => layout::package_of_file(&owner.cluster, &item.path)
            .filter(|folder| configured.contains(folder)),
        _ => None,
    });
    folders.filter(|folder| !folder.is_empty()).map(str::to_owned).collect()
}

/// A misspelt kind counts, so that it is reported instead of being skipped.
pub fn is_config(Identity { group, kind, .. }: &Identity) -> bool {
    let is_our_group = path::folder(CONFIG_API_VERSION) == group;
    kind == CONFIG_KIND || (is_our_group && nearest(kind, [CONFIG_KIND]).is_some())
}
