//! The objects of a folder together with the Flux Kustomization that applies them, which may give
//! them their namespace, patches and variables.

use std::collections::BTreeSet;

use super::followed::{Followed, FollowedObject};
use super::index::Package;
use super::repository_index::applied_folder;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::layout::Layout;
use crate::yaml::Node;

impl Package<'_> {
    /// Follows `place`, and the Flux Kustomizations in it to their folders.
    pub fn applied_at(&self, place: &str, layout: &Layout) -> Result<Followed, Diagnostic> {
        let own = self.follow(place)?;
        let mut all = Followed { objects: Vec::new(), ..Followed::clone(&own) };
        let mut reached = BTreeSet::new();
        for applier in &own.objects {
            let Some(folder) = applied_folder(applier) else { continue };
            let folder = layout.in_package(&format!("/{folder}"));
            // A root applies its own file, and a folder that is missing is in another repository.
            let is_root = folder == "." || path::below(&applier.file, &folder).is_some();
            if is_root || !self.sees_folder(&folder) {
                continue;
            }
            let inner = self.follow(&folder)?;
            let spec = &applier.object["spec"];
            for mut each in self.change(inner.objects.clone(), spec, &applier.file)? {
                each.variables = spec["postBuild"]["substitute"].clone();
                all.objects.push(each);
            }
            reached.extend(inner.objects.iter().map(|each| each.file.clone()));
            all.files.extend(inner.files.iter().cloned());
            all.unfollowed.extend(inner.unfollowed.iter().cloned());
        }
        let rest = own.objects.iter().filter(|each| !reached.contains(&each.file));
        let rest = self.as_applied_from_elsewhere(rest.cloned().collect(), place, layout)?;
        all.objects.splice(..0, rest);
        Ok(all)
    }

    /// The `targetNamespace` of the repository's Kustomizations for this folder, or for that of this
    /// file, if they all have the same.
    pub fn target_namespace_of(&self, place: &str, layout: &Layout) -> Option<String> {
        let appliers = self.appliers_of(place, layout);
        let namespaces = BTreeSet::from_iter(
            appliers.iter().map(|each| each.object["spec"]["targetNamespace"].as_str()),
        );
        let [only] = Vec::from_iter(namespaces)[..] else { return None };
        only.map(str::to_owned)
    }

    fn appliers_of(&self, place: &str, layout: &Layout) -> Vec<&FollowedObject> {
        let folder = if self.is_file(place) { path::folder(place) } else { place };
        self.repository().appliers_of(&layout.in_repository(folder))
    }

    /// A Kustomization elsewhere may be another cluster's, so only a namespace that all of them give
    /// is taken over. An object that one of them changes in any other way is in doubt.
    fn as_applied_from_elsewhere(
        &self,
        mut objects: Vec<FollowedObject>,
        place: &str,
        layout: &Layout,
    ) -> Result<Vec<FollowedObject>, Diagnostic> {
        if let Some(namespace) = self.target_namespace_of(place, layout) {
            objects =
                self.change(objects, &Node::pairs([("targetNamespace", namespace)]), place)?;
        }
        for applier in self.appliers_of(place, layout) {
            for each in objects.iter_mut().filter(|each| each.doubt.is_none()) {
                let changed =
                    self.change(vec![each.clone()], &applier.object["spec"], &applier.file);
                if !changed.is_ok_and(|all| all.iter().any(|one| one.object == each.object)) {
                    let cause = format!(
                        "{} changes {} when it applies it",
                        applier.identity(),
                        each.identity()
                    );
                    let remedy = format!(
                        "name the file of this cluster's Kustomization, such as `/{}`",
                        layout.in_repository(&applier.file)
                    );
                    each.doubt = Some(Diagnostic::new(Code::UNSUPPORTED, cause, remedy));
                }
            }
        }
        Ok(objects)
    }
}
