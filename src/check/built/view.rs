//! What the rules know of one cluster or hub, once its folders are built.

use std::collections::HashMap;

use super::expectations::Expectations;
use crate::plan::applied::{AppliedFolder, Manifest};
use crate::yaml::Node;

pub struct BuiltSite<'s> {
    pub expected: &'s Expectations,
    pub folders: &'s [AppliedFolder],
    /// Each takes a file of a build. One returns its text, and the other its path from the package.
    pub text_of: &'s dyn Fn(&str) -> String,
    pub in_package: &'s dyn Fn(&str) -> String,
}

impl<'s> BuiltSite<'s> {
    /// The user's objects that reach this site itself, each with its folder.
    pub(super) fn manifests(
        &self,
    ) -> impl Iterator<Item = (&'s AppliedFolder, &'s Manifest)> + use<'s> {
        let own = self.folders.iter().filter(|folder| !folder.is_for_other_cluster());
        own.flat_map(|folder| folder.manifests().map(move |manifest| (folder, &**manifest)))
    }

    /// The spec of each CRD that its folders have, by the group and the kind that it defines.
    pub(super) fn definitions(&self) -> HashMap<(&'s str, &'s str), &'s Node> {
        let crds =
            self.manifests().filter(|(_, each)| each.identity.kind == "CustomResourceDefinition");
        let specs = crds.map(|(_, crd)| &crd.object["spec"]);
        specs.map(|spec| ((spec["group"].text(), spec["names"]["kind"].text()), spec)).collect()
    }
}
