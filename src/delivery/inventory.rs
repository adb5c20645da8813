//! Which chart each of the hub's releases has.

use crate::api::flux::{CREATE_ONLY, has_marker};
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::views::HelmReleaseView;
use crate::plan::{Generated, Holder, Inventory};

pub fn take(objects: &[Generated], inventory: &mut Inventory) {
    for release in objects.iter().filter(|each| HelmReleaseSpec::describes(&each.identity)) {
        let id = release.identity.to_string();
        if release.is_uninstalling() {
            inventory.uninstalled.push(id);
            continue;
        }
        inventory.holders.push(Holder {
            id,
            members: vec![HelmReleaseView::of(&release.object).chart.to_owned()],
            is_protected: has_marker(&release.object, CREATE_ONLY),
            effect: "Flux would uninstall the release before it installs the other chart",
            remedy: "give the new chart another `releaseName`",
            field: release.field.clone(),
        });
    }
}
