//! Rendered packages in folders of this one.

use std::collections::BTreeSet;

use super::index::Package;
use super::marks::Item;
use crate::api::views::KustomizationView;
use crate::krm::path;
use crate::layout::Role;

impl<'a> Package<'a> {
    /// The outermost of them that a hub should get through this package. One whose steps point
    /// elsewhere, such as an example, is not part of this repository's fleet.
    pub fn rendered_subpackages(&self) -> BTreeSet<&str> {
        let outermost =
            self.categories.nested.iter().filter(|folder| !self.is_in_nested_package(folder));
        outermost.map(String::as_str).filter(|folder| self.is_in_place(folder)).collect()
    }

    /// What a listing has to name for one of those: the folder, or else its hub files.
    pub fn entries_for<'p>(&'p self, folder: &'p str) -> Vec<&'p str> {
        if self.has_listing(folder) {
            return vec![folder];
        }
        let items = self.below(folder).filter(|item| item.is_in_hub_part());
        items.map(|item| item.path.as_str()).collect()
    }

    pub fn has_listing(&self, folder: &str) -> bool {
        path::KUSTOMIZATION_NAMES.iter().any(|name| self.has_file(&path::join(folder, name)))
    }

    /// The objects that the hub gets from those.
    pub fn subpackage_hub_items(&self) -> impl Iterator<Item = &Item<'_>> {
        let items = self.rendered_subpackages().into_iter().flat_map(|folder| self.below(folder));
        items.filter(|item| item.is_in_hub_part())
    }

    pub fn is_in_nested_package(&self, file: &str) -> bool {
        self.categories.is_nested(file)
    }

    fn is_in_place(&self, folder: &str) -> bool {
        let is_step = |item: &&Item<'_>| {
            item.id().is_some_and(|id| matches!(id.role(), Role::StepKustomization { .. }))
        };
        let inside = format!("/{folder}/");
        // Without a listing there are no folders to point at.
        !self.has_listing(folder)
            || self
                .below(folder)
                .filter(is_step)
                .any(|step| KustomizationView::of(&step.object()).path.contains(&inside))
    }
}
