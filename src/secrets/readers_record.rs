//! The item that records the hub's keys for a cluster that has no generated key.

use crate::api::meta::ObjectMeta;
use crate::package::{CONFIG_API_VERSION, Package};
use crate::plan::key::{Readers, are_examples};
use crate::plan::{Cluster, Decryptor, Pending};
use crate::yaml::Node;
use crate::{krm, layout};

/// `None` if nothing of the cluster's can be sealed to those keys.
pub(super) fn object(
    readers: &Readers,
    cluster: &Cluster,
    pending: &Pending,
    package: &Package<'_>,
) -> Option<Node> {
    if !package.host.keeps_output || cluster.is_absent() {
        return None;
    }
    let id = layout::readers_id();
    let exists = package.generated_for(&cluster.name).any(|(_, item)| item.id() == Some(&id));
    if !exists && !may_have_sealed_files(cluster, pending) {
        return None;
    }
    let mut metadata = ObjectMeta::new(&cluster.name, "");
    metadata = metadata.annotated((krm::annotation::LOCAL_CONFIG, "true"));
    for (key, value) in readers.annotations() {
        if let Some(value) = value {
            metadata = metadata.annotated((key, &value));
        }
    }
    Some(Node::pairs([
        ("apiVersion", CONFIG_API_VERSION.into()),
        ("kind", "HubKeys".into()),
        ("metadata", Node::of(&metadata)),
    ]))
}

fn may_have_sealed_files(cluster: &Cluster, pending: &Pending) -> bool {
    let hub = &cluster.hub;
    if hub.recipients.is_empty() || are_examples(&hub.recipients) {
        return false;
    }
    let mut secrets = pending.secrets();
    let is_decrypted = pending.synced_folders.iter().any(|folder| match folder.decryptor {
        Decryptor::Cluster | Decryptor::Controller => true,
        Decryptor::Hub => folder.entry.is_some(),
        Decryptor::Nobody => false,
    });
    is_decrypted
        || hub.resources.as_ref().is_some_and(|patterns| !patterns.is_empty())
        || secrets.any(|secret| secret.is_sealed())
}
