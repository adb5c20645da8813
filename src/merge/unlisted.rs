//! Without a listing, whatever applies the package applies every item that is not local config.

use crate::krm::{Change, path};
use crate::layout::LISTING;
use crate::package::{Changes, Item, Package};

/// `kpt live init` adds this object.
pub fn is_for_kpt_live(package: &Package<'_>) -> bool {
    package
        .items
        .iter()
        .any(|item| item.identity.is("kpt.dev", "ResourceGroup") && package.is_own(item))
}

/// The items that would be applied, although this run neither removes nor rewrites them.
pub fn applied_without_listing<'p>(
    package: &'p Package<'p>,
    changes: &'p Changes,
) -> impl Iterator<Item = &'p Item<'p>> {
    let kept = package
        .items
        .iter()
        .zip(&changes.existing)
        .filter(|(_, change)| matches!(change, Change::Keep));
    kept.map(|(item, _)| item).filter(|item| {
        !item.is_local_config
            && path::is_yaml(&item.path)
            && item.path != LISTING
            && !item.identity.is("kpt.dev", "ResourceGroup")
            && !item.is_in_hub_part()
    })
}

/// A file that only the listing keeps from the hub.
pub fn hidden_file<'p>(package: &'p Package<'p>, changes: &'p Changes) -> Option<&'p str> {
    let items = applied_without_listing(package, changes).map(|item| item.path.as_str());
    items.chain(package.unread_below("").filter(|file| path::is_yaml(file))).next()
}
