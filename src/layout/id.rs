//! The id that matches a generated item with its earlier version, even if it has been renamed.

use std::borrow::Cow;
use std::fmt;

use super::names::{ProfileKind, SYNC_STEPS};
use crate::api::flux::KustomizationSpec;
use crate::api::meta::Spec;
use crate::krm::{Identity, path};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ItemId(Cow<'static, str>);

/// What an id says about its item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role<'a> {
    /// The hub's Kustomization for a step.
    StepKustomization {
        step: &'a str,
    },
    OtherHubObject,
    /// An object in a step's folder.
    StepObject {
        step: &'a str,
    },
    ClusterObject,
    /// Not in any part: the key, a profile's marker and the like.
    Other,
}

impl ItemId {
    /// A generated key has this id wherever its file is.
    pub const KEY: ItemId = ItemId(Cow::Borrowed("key"));
    /// The package's `kustomization.yaml`, which belongs to no cluster.
    pub const LISTING: ItemId = ItemId(Cow::Borrowed("listing"));
    /// The record of what has been removed from a cluster's config.
    pub const RECORD: ItemId = ItemId(Cow::Borrowed("removed"));
    /// A blueprint's digests of its sealed files.
    pub const SEALED_VERSIONS: ItemId = ItemId(Cow::Borrowed("sealed-versions"));
    pub const SOPS_CONFIG: ItemId = ItemId(Cow::Borrowed("sops-config"));

    /// The `.sops.yaml` of a shared folder, which belongs to no cluster either.
    pub const SHARED_SOPS_CONFIG: ItemId = ItemId(Cow::Borrowed("shared-sops-config"));

    pub fn stored(text: &str) -> ItemId {
        ItemId(text.to_owned().into())
    }

    fn of_segments(segments: &[&str]) -> ItemId {
        ItemId(segments.join("/").into())
    }

    pub fn hub(kind: &str, step: &str) -> ItemId {
        ItemId::of_segments(&["hub", kind, step])
    }

    pub fn cluster(object: &Identity) -> ItemId {
        ItemId::of_segments(&["cluster", &object.kind, &object.name])
    }

    pub fn step(step: &str, object: &Identity) -> ItemId {
        ItemId::of_segments(&["step", step, &object.kind, &object.namespace, &object.name])
    }

    /// A built Secret, or else the key.
    pub fn of_stored(built: Option<&Identity>) -> ItemId {
        built.map_or(ItemId::KEY, ItemId::built)
    }

    pub fn empty_step(step: &str) -> ItemId {
        ItemId::of_segments(&["step", step, "empty"])
    }

    /// A built Secret that is kept in a file which nothing applies.
    pub fn built(secret: &Identity) -> ItemId {
        ItemId::of_segments(&["built", &secret.namespace, &secret.name])
    }

    pub fn profile(kind: ProfileKind) -> ItemId {
        ItemId::of_segments(&["profile", kind.name()])
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn role(&self) -> Role<'_> {
        if let Some(rest) = path::below(&self.0, "hub") {
            path::below(rest, KustomizationSpec::KIND)
                .map_or(Role::OtherHubObject, |step| Role::StepKustomization { step })
        } else if let Some(rest) = path::below(&self.0, "step") {
            Role::StepObject { step: rest.split_once('/').map_or(rest, |(step, _)| step) }
        } else {
            path::below(&self.0, "cluster").map_or(Role::Other, |_| Role::ClusterObject)
        }
    }

    /// Whether it belongs to this built Secret, wherever that is kept.
    pub fn is_of_secret(&self, secret: &Identity) -> bool {
        match self.role() {
            Role::StepObject { step } => *self == ItemId::step(step, secret),
            _ => *self == ItemId::built(secret),
        }
    }

    /// The step that has it in its folder or carries it.
    pub fn step_of_object(&self) -> Option<&str> {
        match self.role() {
            Role::StepObject { step } => Some(step),
            _ => None,
        }
    }

    /// Whether the hub applies it together with the cluster's root Kustomization.
    pub fn is_in_sync_step(&self) -> bool {
        matches!(self.role(), Role::StepObject { step } if SYNC_STEPS.contains(&step))
    }

    /// Whether it is the hub's Kustomization that creates the cluster's root Kustomization.
    pub fn is_sync_step(&self) -> bool {
        matches!(self.role(), Role::StepKustomization { step } if SYNC_STEPS.contains(&step))
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Which of a cluster's items a run generates.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    All,
    Hub,
    Cluster,
    Step(String),
}

impl Part {
    pub fn parse(text: &str) -> Option<Part> {
        match text {
            "all" => Some(Part::All),
            "hub" => Some(Part::Hub),
            "cluster" => Some(Part::Cluster),
            _ => Some(Part::Step(text.strip_prefix("step/")?.to_owned())),
        }
    }

    pub fn includes(&self, id: &ItemId) -> bool {
        match (self, id.role()) {
            (Part::All, _)
            | (Part::Hub, Role::StepKustomization { .. } | Role::OtherHubObject)
            | (Part::Cluster, Role::ClusterObject) => true,
            (Part::Step(name), Role::StepObject { step }) => name == step,
            _ => false,
        }
    }

    pub fn includes_hub(&self) -> bool {
        matches!(self, Part::All | Part::Hub)
    }
}

impl ItemId {
    /// The comment at the top of the file that starts with this item.
    pub fn header(&self) -> &'static str {
        if *self == ItemId::KEY {
            "Generated by bootstrap-cluster. This key cannot be generated again: do not edit or delete it."
        } else if *self == ItemId::LISTING {
            "Generated by bootstrap-cluster. It keeps the lines that you add."
        } else if [ItemId::SOPS_CONFIG, ItemId::SHARED_SOPS_CONFIG].contains(self) {
            "Generated by bootstrap-cluster. It keeps the rules that you add, if they have a path_regex."
        } else {
            "Generated by bootstrap-cluster. Do not edit: change the config, and render."
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_keep_the_text_that_format_1_stored() {
        let secret = Identity::new("v1", "Secret", "apps", "token");
        for (id, text, role) in [
            (
                ItemId::hub("Kustomization", "sync"),
                "hub/Kustomization/sync",
                Role::StepKustomization { step: "sync" },
            ),
            (ItemId::hub("OCIRepository", "flux"), "hub/OCIRepository/flux", Role::OtherHubObject),
            (
                ItemId::step("a", &secret),
                "step/a/Secret/apps/token",
                Role::StepObject { step: "a" },
            ),
            (ItemId::empty_step("a"), "step/a/empty", Role::StepObject { step: "a" }),
            (ItemId::cluster(&secret), "cluster/Secret/token", Role::ClusterObject),
            (ItemId::profile(ProfileKind::Apps), "profile/apps", Role::Other),
            (ItemId::KEY, "key", Role::Other),
        ] {
            assert_eq!((id.as_str(), id.role()), (text, role));
        }
    }

    #[test]
    fn a_step_part_includes_only_its_own_objects() {
        let part = Part::parse("step/sync").unwrap();
        assert!(part.includes(&ItemId::empty_step("sync")));
        assert!(!part.includes(&ItemId::empty_step("sync-2")));
        assert!(!part.includes(&ItemId::hub("Kustomization", "sync")));
    }
}
