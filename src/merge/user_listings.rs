//! The user's own `kustomization.yaml` files, which hide from Flux whatever they do not list.

use std::collections::{HashMap, HashSet};

use crate::krm::{Finding, Package, path};
use crate::model::Output;

struct Listing {
    file: String,
    /// From the package's folder.
    resources: HashSet<String>,
}

/// By folder.
pub struct UserListings(HashMap<String, Listing>);

impl UserListings {
    pub fn of(package: &Package<'_>) -> UserListings {
        let items = package.items.iter().filter(|item| path::is_kustomization(&item.path));
        let mut listings = HashMap::new();
        for item in items.filter(|item| !item.is_listing && item.owner.is_none()) {
            let (folder, object) = (path::folder(&item.path), item.object());
            let entries = object["resources"].items().iter().chain(object["bases"].items());
            let resources = entries.map(|entry| path::join(folder, entry.text())).collect();
            listings.insert(folder.to_owned(), Listing { file: item.path.clone(), resources });
        }
        // One that cannot be read cannot be relied on to list anything.
        for file in package.unread_files.iter().filter(|file| path::is_kustomization(file)) {
            listings.insert(
                path::folder(file).to_owned(),
                Listing { file: file.clone(), resources: HashSet::new() },
            );
        }
        UserListings(listings)
    }

    /// A hub may sync any folder above a hub file. Other files are synced from their own folder.
    pub(super) fn hiding(&self, output: &Output, is_hub_part: bool) -> Option<Finding> {
        if self.0.is_empty() || output.target.is_none() || output.id.starts_with("profile/") {
            return None;
        }
        let mut folders =
            path::ancestors(&output.path).take(if is_hub_part { usize::MAX } else { 1 });
        let (folder, listing) = folders.find_map(|folder| {
            let listing = self.0.get(folder)?;
            // Nearer listings have passed, so it is enough to name a folder that has one.
            let mut between = path::ancestors(&output.path).take_while(|inner| *inner != folder);
            let is_reached = listing.resources.contains(&output.path)
                || between
                    .any(|inner| listing.resources.contains(inner) && self.0.contains_key(inner));
            (!is_reached).then_some((folder, listing))
        })?;
        let cause = format!("this kustomization would hide {} from Flux", output.path);
        let line = path::below(&output.path, folder).unwrap_or_default();
        Some(
            Finding::error(
                &output.field,
                cause,
                format!("add the line `- {line}` under `resources`"),
            )
            .in_file(&listing.file),
        )
    }

    pub(super) fn still_naming(&self, file: &str) -> Option<Finding> {
        let (folder, listing) = path::ancestors(file).find_map(|folder| {
            self.0
                .get(folder)
                .filter(|listing| listing.resources.contains(file))
                .map(|listing| (folder, listing))
        })?;
        let remedy =
            format!("remove the line `- {}`", path::below(file, folder).unwrap_or_default());
        Some(
            Finding::warning("", format!("this kustomization lists {file}, which is gone"), remedy)
                .in_file(&listing.file),
        )
    }
}
