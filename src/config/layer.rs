//! The fields of a spec that groups and clusters can override.

use std::collections::HashMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::decode::{field_names, fields_of};
use super::location::Location;
use super::merging::{self, Share};
use super::placeholders::Scope;
use super::reader::Reader;
use crate::diagnostic::{FieldPath, Locate};
use crate::yaml::Node;

pub struct Layer<T> {
    pub base: Node,
    /// Fills in a tree after everything is merged.
    complete: fn(&mut Node),
    /// By [`sharing_key`](Self::sharing_key), the result once it is known to have no
    /// placeholder. `None` means that it is invalid.
    shared: HashMap<Vec<String>, Option<Arc<T>>>,
    was_base_read: bool,
}

impl<T: DeserializeOwned> Layer<T> {
    pub fn new(base: Node, complete: fn(&mut Node)) -> Self {
        Layer { base, complete, shared: HashMap::new(), was_base_read: false }
    }

    /// The tree with the cluster's groups and overrides merged in. `None` if they do not touch it.
    pub fn overridden(&self, location: &Location) -> Option<Node> {
        let groups = location.group_trees().map(|group| (group, true));
        let all = groups.chain([(&location.tree["overrides"], false)]);
        let mut own: Vec<_> =
            all.map(|(tree, is_group)| (fields_of::<T>(tree), is_group)).collect();
        own.retain(|(tree, _)| !tree.entries().is_empty());
        let layers = [(&self.base, false)]
            .into_iter()
            .chain(own.iter().map(|(tree, is_group)| (tree, *is_group)));
        (!own.is_empty()).then(|| merging::merge(&Share::of_layers(layers), ""))
    }

    /// The cluster's groups that touch the layer. `None` if its own `overrides` do.
    pub fn sharing_key(&self, location: &Location) -> Option<Vec<String>> {
        let touches =
            |tree: &Node| field_names::<T>().iter().any(|field| tree.get(field).is_some());
        if touches(&location.tree["overrides"]) {
            return None;
        }
        let groups =
            location.groups.iter().filter(|name| touches(&location.document.groups[*name]));
        Some(groups.cloned().collect())
    }

    pub fn is_shared(&self, key: &[String]) -> bool {
        self.shared.contains_key(key)
    }

    /// The layer as one cluster sees it, unless it is invalid.
    pub fn read(
        &mut self,
        overridden: Option<Node>,
        scope: Scope<'_>,
        location: &Location,
        reader: &mut Reader<'_>,
    ) -> Option<Arc<T>> {
        let key = self.sharing_key(location);
        if let Some(shared) = key.as_ref().and_then(|key| self.shared.get(key)) {
            return shared.clone();
        }
        self.was_base_read |= overridden.is_none();
        let tree = overridden.unwrap_or_else(|| self.base.clone());
        let (value, has_placeholders) = self.decode(tree, scope, location, reader);
        // Without variables, as in a blueprint, their placeholders have not been noticed.
        if let Some(key) = key
            && !has_placeholders
            && scope.variables.is_some()
        {
            self.shared.insert(key, value.clone());
        }
        value
    }

    /// Reports the mistakes of a config that names no cluster.
    pub fn check(&self, scope: Scope<'_>, location: &dyn Locate, reader: &mut Reader<'_>) {
        self.decode(self.base.clone(), scope, location, reader);
    }

    fn decode(
        &self,
        mut tree: Node,
        scope: Scope<'_>,
        location: &dyn Locate,
        reader: &mut Reader<'_>,
    ) -> (Option<Arc<T>>, bool) {
        (self.complete)(&mut tree);
        let decoded = reader.decode(&tree, &FieldPath::default(), scope);
        (reader.accept(decoded.result, location).map(Arc::new), decoded.has_placeholders)
    }

    /// A secret source that no cluster ends up with must still not be left in clear. A base that
    /// every cluster overrides may have stand-in values, so its errors do not count.
    pub fn note_unused_secret_sources(&self, reader: &mut Reader<'_>) {
        if !self.was_base_read {
            reader.check_partial::<T>(&self.base);
        }
    }
}
