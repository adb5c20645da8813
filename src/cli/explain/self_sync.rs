//! The Kustomizations that a cluster runs by itself.

use crate::api::flux::Kustomization;
use crate::plan::{Content, Plan, Step};

pub fn kustomizations(plan: &Plan) -> impl Iterator<Item = &Kustomization> {
    let in_folder = plan.items.iter().filter_map(|item| match &item.content {
        Content::Object(object) => Some(object),
        _ => None,
    });
    // With a folder of the user's, they come with the root Kustomization.
    let in_steps = plan.steps.iter().filter(|_| plan.root_folder.is_some()).flat_map(Step::objects);
    in_folder.chain(in_steps).filter_map(|object| object.downcast())
}

pub fn dependencies(kustomization: &Kustomization) -> impl Iterator<Item = &str> {
    kustomization.spec.depends_on.iter().map(|entry| entry.name.as_str())
}
