//! From a cluster's pending items to objects that are safe to commit.

use super::key::{self, ClusterKey};
use super::secret_sources::SecretSources;
use super::{built, copy, public_fields, ring, sealer, sops, sops_config, stored_key};
use crate::api::views::KustomizationView;
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::krm;
use crate::layout::{self, ItemId, Role, annotation};
use crate::plan::{Cluster, Content, Destination, Origin, PendingItem, PlannedCluster, Secret};
use crate::yaml::Node;

/// An item that has no secret in clear. Only this module can create one.
#[derive(Clone)]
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
    pub fn into_object(self) -> Node {
        self.object
    }

    pub fn object_mut(&mut self) -> &mut Node {
        &mut self.object
    }

    pub fn object(&self) -> &Node {
        &self.object
    }
}

/// All that is generated for one cluster.
pub struct SealedCluster {
    pub items: Vec<SealedItem>,
    /// Oldest first.
    pub public_keys: Vec<String>,
}

/// An item that cannot be sealed is reported and left out.
pub fn seal(
    planned: &PlannedCluster,
    sources: &SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> SealedCluster {
    let cluster = planned.cluster();
    let key = key::resolve(cluster, &planned.pending, None, sources.sealer, diagnostics);
    let mut items = Vec::new();
    for pending in &planned.pending.items {
        let Some(mut object) = object_of(pending, cluster, &key, sources, diagnostics) else {
            continue;
        };
        if let Err(refusal) = cluster.variables.budget().spend_on_object(&object) {
            diagnostics.push(refusal);
            break;
        }
        if key.is_generated && relies_on_key(&pending.content, &object) {
            krm::annotation::set(&mut object, annotation::KEY, "generated");
        }
        items.push(item_of(pending, object));
    }

    // A key that is in the config stays there.
    let is_key_used = planned.pending.items.iter().any(|item| item.content.is_generated_key());
    let has_key_file = sources.sealer.package.generated_key_of(&cluster.name).is_some();
    if let Some(object) = key.sealed
        && has_key_file
        && !is_key_used
    {
        items.push(unapplied(ItemId::KEY, cluster.layout.stored_key_file(), object));
    }
    if let Some(object) = key.record {
        items.push(unapplied(layout::readers_id(), layout::readers_file(&cluster.name), object));
    }
    for item in &mut items {
        krm::annotation::set(&mut item.object, annotation::CLUSTER, &cluster.name);
        krm::annotation::set(&mut item.object, annotation::ID, item.id.as_str());
    }
    let first_on_hub =
        items.iter_mut().find(|item| matches!(item.id.role(), Role::StepKustomization { .. }));
    if let (Some(item), Some(package)) = (first_on_hub, &cluster.package) {
        krm::annotation::set(&mut item.object, annotation::PACKAGE, package);
    }
    SealedCluster { items, public_keys: key.public_keys }
}

/// `None` if it cannot be sealed, which has been reported.
fn object_of(
    item: &PendingItem,
    cluster: &Cluster,
    key: &ClusterKey,
    sources: &SecretSources<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Node> {
    let secret = match &item.content {
        Content::Object(object) => return Some(object.to_node()),
        Content::SopsConfig => {
            return Some(sops_config::object(
                cluster,
                key.public_keys.last(),
                sources.sealer.package,
            ));
        }
        Content::Secret(secret) => secret,
    };
    match &secret.origin {
        Origin::Generate { .. } if is_stored_key(item) => key.sealed.clone(),
        Origin::Generate { ring, .. } => Some(ring::update_of(key.sealed.as_ref()?, secret, ring)),
        Origin::Build(recipe) => {
            let built = built::object(secret, recipe, cluster, sources, diagnostics)?;
            with_public_fields(built, secret).map_err(|error| diagnostics.push(error)).ok()
        }
        _ => copy::object(secret, cluster, sources, diagnostics),
    }
}

fn with_public_fields(built: Node, secret: &Secret) -> Result<Node, Diagnostic> {
    let keys: Vec<&str> = sops::entries(&built).map(|(_, key, _)| key).collect();
    let fields = secret.public_fields(&keys, |_| false)?;
    if fields.is_empty() {
        return Ok(built);
    }
    public_fields::join(&built, sealer::without_values(built.clone()), &fields)
        .map_err(|error| error.at(&secret.field))
}

/// The step that updates a key has only a copy of its ciphertext.
fn is_stored_key(item: &PendingItem) -> bool {
    item.content.is_generated_key()
        && item.content.secret().is_some_and(|secret| secret.guard.is_some())
}

fn item_of(pending: &PendingItem, object: Node) -> SealedItem {
    let mut item = SealedItem {
        id: pending.id.clone(),
        path: pending.path.clone(),
        destination: pending.destination,
        field: pending.field.clone(),
        carrier: None,
        object,
    };
    if pending.destination.is_carried() {
        item.carrier = pending.id.step_of_object().map(str::to_owned);
    }
    if is_stored_key(pending) {
        item.id = ItemId::KEY;
    } else if pending.content.is_generated_key() && pending.destination.is_carried() {
        item.path.clear();
    }
    item
}

fn unapplied(id: ItemId, path: String, object: Node) -> SealedItem {
    SealedItem {
        id,
        path,
        destination: Destination::Nothing,
        field: stored_key::FIELD.into(),
        carrier: None,
        object,
    }
}

fn relies_on_key(content: &Content, object: &Node) -> bool {
    match content {
        Content::Object(_) => KustomizationView::of(object).decrypts,
        Content::Secret(_) => false,
        Content::SopsConfig => true,
    }
}
