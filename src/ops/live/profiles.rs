//! The sources and Kustomizations that a cluster runs by itself: its root, its profiles and the like.

use std::time::SystemTime;

use anyhow::Result;

use super::fault::{Fault, Waiting};
use super::revision::Commits;
use super::wanted::{Lag, Readings, Wanted, lag};
use super::{remedy, routine};
use crate::api::flux::{CREATE_ONLY, KustomizationSpec, has_marker};
use crate::api::health;
use crate::api::meta::{Spec, stub};
use crate::api::source::{GitRepositorySpec, OciRepositorySpec};
use crate::api::views::{KustomizationView, SourceView};
use crate::krm::{Identity, ObjectExt};
use crate::plan::{Content, Destination, PlannedCluster};
use crate::secrets;
use crate::tools::Kubectl;
use crate::yaml::Node;

const REQUESTED_AT: &str = "reconcile.fluxcd.io/requestedAt";

pub struct Profiles {
    all: Vec<Profile>,
    root: String,
    /// The branch of the fleet repository that the cluster follows.
    branch: Option<String>,
}

struct Profile {
    wanted: Wanted,
    /// Whether it is only created, so that the cluster may have another version.
    is_only_created: bool,
}

/// What a cluster has of them.
pub struct Found {
    pub root: Option<Node>,
    pub waiting: Option<Waiting>,
    /// Whether all that is wrong is a commit that the checkout lacks.
    pub is_only_ahead: bool,
    /// Whether they have been compared with the checkout, and not only checked for their health.
    pub is_compared: bool,
}

impl Profiles {
    pub fn of(planned: &PlannedCluster, readings: &mut Readings<'_>) -> Profiles {
        let layout = &planned.cluster().layout;
        let mut objects = Vec::from_iter(
            planned.plan.implied_objects.iter().map(|object| (object.clone(), true)),
        );
        for item in &planned.pending.items {
            if let Content::Object(object) = &item.content
                && (item.destination == Destination::ClusterPart || item.id.is_in_sync_step())
            {
                let object = object.to_node();
                let is_only_created = has_marker(&object, CREATE_ONLY);
                objects.push((object, is_only_created));
            }
        }
        objects.retain(|(object, _)| is_source_or_kustomization(&Identity::of(object)));

        let of_fleet = |object: &Node| {
            let mut syncs = planned.inventory.syncs.iter().filter(|sync| sync.repository.is_fleet);
            syncs.find(|sync| {
                object.kind() == KustomizationSpec::KIND
                    && sync.kustomization.as_deref() == Some(object.name())
            })
        };
        let branch = objects.iter().find(|(object, _)| of_fleet(object).is_some()).and_then(
            |(object, _)| {
                let (source, _) = objects
                    .iter()
                    .find(|(source, _)| KustomizationView::of(object).source.is_to(source))?;
                SourceView::of(source).branch.map(str::to_owned)
            },
        );
        let mut all = Vec::new();
        for (object, is_only_created) in objects {
            let paths = of_fleet(&object)
                .map(|sync| readings.paths_of(&sync.path, layout))
                .unwrap_or_default();
            all.push(Profile { wanted: Wanted { object, paths }, is_only_created });
        }
        Profiles { all, root: layout.root().to_owned(), branch }
    }

    /// Asks the sources to fetch now. They are not ready until they have done so.
    pub fn request_fetch(&self, kubectl: &Kubectl) -> Result<()> {
        let sources = self
            .all
            .iter()
            .map(|each| &each.wanted.object)
            .filter(|object| object.kind() != KustomizationSpec::KIND);
        let present = kubectl.get(&Vec::from_iter(sources))?;
        kubectl.annotate(
            &Vec::from_iter(&present),
            REQUESTED_AT,
            &humantime::format_rfc3339_nanos(SystemTime::now()).to_string(),
        )
    }

    pub fn check(&self, kubectl: &Kubectl, commits: &Commits) -> Result<Found> {
        let mut live =
            kubectl.get(&Vec::from_iter(self.all.iter().map(|each| &each.wanted.object)))?;
        for object in &mut live {
            routine::look_past(object, SystemTime::now());
        }
        let mut lags = Vec::new();
        for profile in &self.all {
            if let Some(lag) = self.lag_of(profile, &live, commits) {
                lags.push((profile.wanted.object.name(), lag));
            }
        }
        let is_only_ahead = lags.iter().all(|(_, lag)| matches!(lag, Lag::Ahead(_)));
        let first = lags.into_iter().min_by_key(|(_, lag)| match lag {
            Lag::Behind(fault) => u8::from(remedy::is_secondary(&fault.message)),
            Lag::Ahead(_) => 2,
        });
        let mut waiting = first.map(|(name, lag)| lag.into_fault().of_step(name));
        if let Some(Waiting { fault, .. }) = &mut waiting {
            // A failed substitution may quote what it was filling in.
            let sources = kubectl.get(&Vec::from_iter(&variable_secrets(&live)))?;
            fault.message = secrets::redact(&fault.message, &sources);
        }
        Ok(Found {
            waiting,
            is_compared: !commits.is_apart_from(self.branch.as_deref()),
            root: live.into_iter().find(|object| {
                object.kind() == KustomizationSpec::KIND && object.name() == self.root
            }),
            is_only_ahead,
        })
    }

    fn lag_of(
        &self,
        Profile { wanted, is_only_created }: &Profile,
        live: &[Node],
        commits: &Commits,
    ) -> Option<Lag> {
        let behind = |message: String, remedy: &str| Some(Lag::Behind(Fault::new(message, remedy)));
        let not_delivered = "push the rendered package, and wait for the cluster to sync";
        let identity = Identity::of(&wanted.object);
        let Some(object) = live.iter().find(|object| Identity::of(object) == identity) else {
            return behind(format!("{identity} does not exist"), not_delivered);
        };
        // The checkout says nothing about a cluster that follows another branch, or a tag.
        let is_apart = commits.is_apart_from(self.branch.as_deref());
        if !is_apart
            && !is_only_created
            && let Some(difference) = wanted.difference(object)
        {
            return behind(difference, not_delivered);
        }
        if let Some(problem) = health::describe(object) {
            let remedy = remedy::of_profile(&problem);
            return behind(problem, remedy);
        }
        let request = object
            .annotation(REQUESTED_AT)
            .filter(|at| *at != object["status"]["lastHandledReconcileAt"].text());
        if request.is_some() && object.kind() != KustomizationSpec::KIND {
            return behind(
                format!("{identity}: it has yet to fetch again"),
                "look at source-controller's pod",
            );
        }
        let source = live.iter().find(|source| KustomizationView::of(object).source.is_to(source));
        lag(object, if is_apart { &[] } else { &wanted.paths }, source, commits)
    }
}

fn is_source_or_kustomization(identity: &Identity) -> bool {
    KustomizationSpec::describes(identity)
        || GitRepositorySpec::describes(identity)
        || OciRepositorySpec::describes(identity)
}

/// A stub for each Secret that one of the Kustomizations takes variables from.
fn variable_secrets(live: &[Node]) -> Vec<Node> {
    let mut stubs = Vec::new();
    for object in live {
        let sources = object["spec"]["postBuild"]["substituteFrom"].items().iter();
        let secrets = sources.filter(|each| each["kind"].text() == "Secret");
        stubs.extend(
            secrets.map(|each| stub("v1", "Secret", object.namespace(), each["name"].text())),
        );
    }
    stubs.dedup();
    stubs
}
