//! From a cluster's pending items to objects that are safe to commit.

use super::secret_sources::SecretSources;
use super::{built, copy, key, ring, sops_config, stored_key};
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::krm;
use crate::layout::{self, ItemId, Role, annotation};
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

/// Returns the items and the cluster's public keys, oldest first. An item that cannot be sealed is reported
/// and left out.
pub fn seal(
    cluster: &Cluster,
    pending: &Pending,
    sources: &SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Vec<SealedItem>, Vec<String>) {
    let key = key::resolve(cluster, pending, None, sources.sealer, diagnostics);
    let mut sealed = Vec::with_capacity(pending.items.len());
    let mut is_key_used = false;
    for PendingItem { id, path, destination, field, content } in &pending.items {
        // The step that updates a key has a copy of its ciphertext.
        let is_stored_key = content.is_generated_key()
            && content.secret().is_some_and(|secret| secret.guard.is_some());
        is_key_used |= content.is_generated_key();
        let object = match content {
            Content::Object(object) => Ok(object.to_node()),
            Content::SopsConfig => {
                Ok(sops_config::object(cluster, key.public_keys.last(), sources.sealer.package))
            }
            Content::Secret(secret) => match &secret.origin {
                Origin::Generate { ring, .. } => match &key.sealed {
                    Some(sealed) if is_stored_key => Ok(sealed.clone()),
                    Some(sealed) => Ok(ring::update_of(sealed, secret, ring)),
                    None => Err(Vec::new()),
                },
                Origin::Build(recipe) => built::object(secret, recipe, cluster, sources),
                _ => copy::object(secret, cluster, sources, diagnostics),
            },
        };
        let object = object.and_then(|object| {
            cluster.variables.budget().spend_on_object(&object).map_err(|refusal| vec![refusal])?;
            Ok(object)
        });
        match object {
            Ok(mut object) => {
                if key.is_generated && relies_on_key(content, &object) {
                    krm::annotation::set(&mut object, annotation::KEY, "generated");
                }
                let carrier = match id.role() {
                    Role::StepObject { step } if destination.is_carried() => Some(step.to_owned()),
                    _ => None,
                };
                let id = if is_stored_key { ItemId::KEY } else { id.clone() };
                let (mut path, destination, field) = (path.clone(), *destination, field.clone());
                if content.is_generated_key() && !is_stored_key && destination.is_carried() {
                    path.clear();
                }
                sealed.push(SealedItem { id, path, destination, field, carrier, object });
            }
            Err(errors) => diagnostics.extend(errors),
        }
    }
    let stored = |id: ItemId, path: String, object: Node| SealedItem {
        id,
        path,
        destination: Destination::Nothing,
        field: stored_key::FIELD.into(),
        carrier: None,
        object,
    };
    // A key that is in the config stays there.
    let has_key_file = sources.sealer.package.generated_key_of(&cluster.name).is_some();
    if let Some(object) = key.sealed.filter(|_| !is_key_used && has_key_file) {
        sealed.push(stored(ItemId::KEY, cluster.layout.stored_key_file(), object));
    }
    if let Some(object) = key.record {
        sealed.push(stored(layout::readers_id(), layout::readers_file(&cluster.name), object));
    }
    (sealed, key.public_keys)
}

fn relies_on_key(content: &Content, object: &Node) -> bool {
    match content {
        Content::Object(_) => !object["spec"]["decryption"].is_null(),
        Content::Secret(_) => false,
        Content::SopsConfig => true,
    }
}
