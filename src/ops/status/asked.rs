//! What the package asks of one cluster, as far as a server can show it.

use std::collections::HashMap;

use super::direct::{self, Expected};
use crate::api::flux::KustomizationSpec;
use crate::api::kustomization_file::KustomizationFile;
use crate::api::meta::Spec;
use crate::api::views::KustomizationView;
use crate::krm::{Identity, ObjectExt};
use crate::layout::{LISTING, annotation};
use crate::ops::live::profiles::Profiles;
use crate::ops::live::wanted::{Readings, Wanted};
use crate::ops::load::PlannedPackage;
use crate::plan::{Cluster, PlannedCluster};
use crate::yaml::{self, Node};

pub struct Asked {
    pub planned: PlannedCluster,
    /// Its objects on the hub.
    on_hub: HashMap<Identity, Wanted>,
    /// Without a hub: one for each step.
    pub steps: Vec<Expected>,
    pub profiles: Profiles,
    /// Whether the package's `kustomization.yaml` has the user's own changes to the steps.
    pub is_patched: bool,
}

impl Asked {
    pub fn all_of(planned: PlannedPackage<'_>) -> Vec<Asked> {
        let package = planned.package;
        // Under kustomize the objects are in no file.
        let mut built: HashMap<String, Vec<Node>> = HashMap::new();
        for item in planned.new_items {
            let object = yaml::parse(&item.text).unwrap_or_default();
            let cluster = object.annotation(annotation::CLUSTER).unwrap_or_default();
            built.entry(cluster.to_owned()).or_default().push(object);
        }

        let is_patched = package
            .in_file(LISTING)
            .any(|(_, item)| KustomizationFile::of(&item.object()).changes_objects);
        let mut readings = Readings::new(package);
        let mut all = Vec::new();
        for each in planned.clusters {
            let name = &each.cluster().name;
            let stored = package
                .generated_for(name)
                .map(|(_, item)| item)
                .filter(|item| item.is_in_hub_part());
            let on_hub =
                built.remove(name).unwrap_or_else(|| stored.map(|item| item.object()).collect());
            let steps = direct::expected(&each, package);
            all.push(Asked { is_patched, ..Asked::new(each, on_hub, steps, &mut readings) });
        }
        all
    }

    pub fn new(
        planned: PlannedCluster,
        on_hub: Vec<Node>,
        steps: Vec<Expected>,
        readings: &mut Readings<'_>,
    ) -> Asked {
        let cluster = planned.cluster();
        let mut by_identity = HashMap::new();
        for object in on_hub {
            let view = KustomizationView::of(&object);
            let is_of_fleet = object.kind() == KustomizationSpec::KIND
                && view.source.equals(&cluster.hub.source, object.namespace());
            let paths = if is_of_fleet {
                readings.paths_of(&view.folder(), &cluster.layout)
            } else {
                Default::default()
            };
            by_identity.insert(Identity::of(&object), Wanted { object, paths });
        }
        Asked {
            profiles: Profiles::of(&planned, readings),
            on_hub: by_identity,
            steps,
            planned,
            is_patched: false,
        }
    }

    pub fn cluster(&self) -> &Cluster {
        self.planned.cluster()
    }

    /// The package's version of an object of the hub.
    pub fn wanted(&self, live: &Node) -> Option<&Wanted> {
        self.on_hub.get(&Identity::of(live))
    }
}
