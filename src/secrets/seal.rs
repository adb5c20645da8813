//! From a cluster's pending items to objects that are safe to commit.

use super::secret_sources::SecretSources;
use super::{built, copy, exposure, key, sops_config, stored_key};
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::krm;
use crate::layout::{ItemId, Role, annotation};
use crate::plan::{Cluster, Content, Destination, Origin, Pending, PendingItem};
use crate::yaml::Node;

/// An item that has no secret in clear. Only this module can create one.
pub struct SealedItem {
    pub id: ItemId,
    pub path: String,
    pub destination: Destination,
    pub field: FieldPath,
    /// The step that carries it.
    pub carrier: Option<String>,
    object: Node,
}

impl SealedItem {
    pub fn into_parts(self) -> (ItemId, String, Node) {
        (self.id, self.path, self.object)
    }

    pub fn object(&self) -> &Node {
        &self.object
    }
}

/// Returns the items and the cluster's newest public key. An item that cannot be sealed is reported
/// and left out.
pub fn seal(
    cluster: &Cluster,
    pending: &Pending,
    sources: &SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Vec<SealedItem>, Option<String>) {
    let mut key = key::resolve(cluster, pending, sources.sealer, diagnostics);
    exposure::check(cluster, pending, &key.public_keys, sources, diagnostics);
    let mut sealed = Vec::with_capacity(pending.items.len());
    for PendingItem { id, path, destination, field, content } in &pending.items {
        let object = match content {
            Content::Object(object) => Ok(object.to_node()),
            Content::SopsConfig => {
                Ok(sops_config::object(cluster, key.public_keys.last(), sources.sealer.package))
            }
            Content::Secret(secret) => match &secret.origin {
                Origin::Generate { .. } => key.sealed.take().ok_or(Vec::new()),
                Origin::Build(recipe) => built::object(secret, recipe, cluster, sources),
                _ => copy::object(secret, cluster, sources, diagnostics),
            },
        };
        match object {
            Ok(mut object) => {
                if key.is_generated && relies_on_key(content, &object) {
                    krm::annotation::set(&mut object, annotation::KEY, "generated");
                }
                let carrier = match id.role() {
                    Role::StepObject { step } if destination.is_carried() => Some(step.to_owned()),
                    _ => None,
                };
                let id = if content.is_generated_key() { ItemId::KEY } else { id.clone() };
                let (path, destination, field) = (path.clone(), *destination, field.clone());
                sealed.push(SealedItem { id, path, destination, field, carrier, object });
            }
            Err(errors) => diagnostics.extend(errors),
        }
    }
    // A key that no item has taken is no longer used.
    sealed.extend(key.sealed.map(|object| SealedItem {
        id: ItemId::KEY,
        path: cluster.layout.stored_key_file(),
        destination: Destination::Nothing,
        field: stored_key::FIELD.into(),
        carrier: None,
        object,
    }));
    (sealed, key.public_keys.pop())
}

fn relies_on_key(content: &Content, object: &Node) -> bool {
    match content {
        Content::Object(_) => !object["spec"]["decryption"].is_null(),
        Content::Secret(_) => false,
        Content::SopsConfig => true,
    }
}
