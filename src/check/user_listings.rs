//! The user's own `kustomization.yaml` files, which hide from Flux whatever they do not list.

use std::collections::{HashMap, HashSet};

use crate::api::kustomization_file::KustomizationFile;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::package::Package;
use crate::plan::Destination;
use crate::secrets::SealedItem;

struct Listing {
    file: String,
    /// Relative to the package's folder.
    resources: HashSet<String>,
    has_generators: bool,
}

/// By folder.
pub struct UserListings(HashMap<String, Listing>);

impl UserListings {
    pub fn of(package: &Package<'_>) -> UserListings {
        let items = package.items.iter().filter(|item| path::is_kustomization(&item.path));
        let mut listings = HashMap::new();
        for item in items.filter(|item| !item.marks.is_listing && !item.is_generated()) {
            let folder = path::folder(&item.path);
            let kustomization = KustomizationFile::of(&item.object());
            let resources =
                kustomization.entries().map(|entry| path::join(folder, entry)).collect();
            listings.insert(
                folder.to_owned(),
                Listing {
                    file: item.path.clone(),
                    resources,
                    has_generators: kustomization.has_plugins,
                },
            );
        }
        // A file that cannot be read cannot be relied on to list anything.
        for file in package.unread_files.iter().filter(|file| path::is_kustomization(file)) {
            listings.insert(
                path::folder(file).to_owned(),
                Listing { file: file.clone(), resources: HashSet::new(), has_generators: false },
            );
        }
        UserListings(listings)
    }

    pub fn hiding(&self, item: &SealedItem) -> Option<Diagnostic> {
        let (folder, listing) = match item.destination {
            // A hub may sync any folder above a hub file.
            Destination::HubPart => self.first_to_hide(&item.path, usize::MAX)?,
            Destination::Step(_) | Destination::ClusterPart => self.first_to_hide(&item.path, 1)?,
            Destination::Carried(_) | Destination::Profile | Destination::Nothing => return None,
        };
        let cause = format!("this kustomization would hide {} from Flux", item.path);
        let mut remedy =
            format!("add the line `- {}` under `resources`", path::below(&item.path, folder)?);
        if listing.has_generators {
            remedy +=
                ", unless the config is its generator, which needs `kustomize build` and no render";
        }
        Some(
            Diagnostic::new(Code::HIDDEN_FILE, cause, remedy)
                .at(&item.field)
                .in_file(&listing.file),
        )
    }

    /// Looks in the `levels` nearest folders of `file`.
    fn first_to_hide<'f>(&self, file: &'f str, levels: usize) -> Option<(&'f str, &Listing)> {
        path::ancestors(file).take(levels).find_map(|folder| {
            let listing = self.0.get(folder)?;
            // Nearer listings include the file, so it is enough to name a folder that has one.
            let mut between = path::ancestors(file).take_while(|inner| *inner != folder);
            let is_included = listing.resources.contains(file)
                || between
                    .any(|inner| listing.resources.contains(inner) && self.0.contains_key(inner));
            (!is_included).then_some((folder, listing))
        })
    }

    /// An error if a listing names `file`, which is being removed.
    pub fn dangling(&self, file: &str) -> Option<Diagnostic> {
        path::ancestors(file).find_map(|folder| {
            let listing = self.0.get(folder).filter(|listing| listing.resources.contains(file))?;
            let cause = format!("this kustomization lists {file}, which is no longer generated");
            let remedy = format!("remove the line `- {}`", path::below(file, folder)?);
            Some(Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy).in_file(&listing.file))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden_by(files: &[(&str, &str)]) -> Option<String> {
        let listings = UserListings::of(&Package::of_files(files));
        listings.first_to_hide("hub/edge.yaml", usize::MAX).map(|(_, listing)| listing.file.clone())
    }

    #[test]
    fn a_file_is_included_directly_or_through_a_folder_with_a_listing() {
        let root = |text| ("kustomization.yaml", text);
        assert_eq!(hidden_by(&[root("resources: [./hub/edge.yaml]")]), None);
        assert_eq!(
            hidden_by(&[
                root("resources: [hub]"),
                ("hub/kustomization.yaml", "resources: [edge.yaml]")
            ]),
            None
        );
        assert_eq!(hidden_by(&[root("resources: [hub]")]).unwrap(), "kustomization.yaml");
    }
}
