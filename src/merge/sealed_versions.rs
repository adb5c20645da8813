//! A blueprint records the version of each sealed Secret. Its clones inherit the record, and so can
//! tell when an upgrade has mixed two versions.

use std::collections::BTreeMap;

use crate::api::core::ConfigMap;
use crate::api::meta::{ObjectMeta, Resource};
use crate::krm::{self, Change};
use crate::layout::{ItemId, SEALED_VERSIONS, annotation};
use crate::package::{Changes, NewItem, Package, WriteOrder};
use crate::plan::Fleet;
use crate::secrets::version::version_of;
use crate::yaml::Node;

pub fn update(package: &Package<'_>, fleet: &Fleet, changes: &mut Changes) {
    if !fleet.is_blueprint {
        return;
    }
    let mut versions = BTreeMap::new();
    for item in &package.items {
        if item.is_secret() && item.marks.is_sealed && fleet.is_input(item) {
            versions.insert(item.identity.name.to_string(), version_of(&item.object()));
        }
    }
    let old = package.in_file(SEALED_VERSIONS).next();
    if versions.is_empty() {
        if let Some((position, _)) = old {
            changes.existing[position] = Change::Remove;
        }
        return;
    }
    if old.is_some_and(|(_, item)| item.object()["data"] == Node::pairs(&versions)) {
        return;
    }
    let metadata = ObjectMeta::new(ItemId::SEALED_VERSIONS.as_str(), "")
        .annotated((krm::annotation::LOCAL_CONFIG, "true"))
        .annotated((annotation::ID, ItemId::SEALED_VERSIONS.as_str()));
    let mut object = ConfigMap { metadata, data: versions.into_iter().collect() }.to_node();
    let text = package.emit_at(&mut object, SEALED_VERSIONS, 0);
    let path = SEALED_VERSIONS.to_owned();
    let item = NewItem { path, index: 0, text, is_secret: false, order: WriteOrder::Other };
    changes.put(old.map(|(position, _)| position), item);
}
