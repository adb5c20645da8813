//! Steps are orphaned when they are removed. These notes say what stays behind.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::kept::RELEASES_STEP;
use crate::api::carrier;
use crate::api::flux::KubeConfigReference;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::views::{HelmReleaseView, KustomizationView};
use crate::diagnostic::{Diagnostic, list_of};
use crate::krm::{Identity, ObjectExt};
use crate::layout::{Role, annotation};
use crate::package::{Difference, Stored};
use crate::plan::Cluster;

/// The removed objects of each step.
type ByStep<'d> = HashMap<&'d str, Vec<&'d Identity>>;

pub fn notes(cluster: &Cluster, difference: &Difference) -> Vec<Diagnostic> {
    let releases =
        difference.removed.iter().filter_map(|old| removed_release(old, cluster, difference));
    let mut by_step = ByStep::new();
    for old in &difference.removed {
        if let Role::StepObject { step } = old.id.role() {
            by_step.entry(step).or_default().push(&old.identity);
        }
    }
    if cluster.is_absent() && !by_step.is_empty() {
        return [retirement(&by_step, cluster, difference)].into_iter().chain(releases).collect();
    }
    let notice = |item: &Stored| {
        let Role::StepKustomization { step } = item.id.role() else {
            return None;
        };
        let objects = left_by(step, item, &by_step, cluster, difference);
        // A release has a note of its own, since deleting its objects would uninstall it.
        let has_release =
            by_step.get(step).into_iter().flatten().any(|old| HelmReleaseSpec::describes(old));
        (!objects.is_empty() && !has_release).then(|| {
            Diagnostic::note(format!(
                "The step `{step}` of {} is removed, and what it applied stays: {}.",
                cluster.name,
                list(objects)
            ))
        })
    };
    difference.removed.iter().filter_map(notice).chain(releases).collect()
}

fn removed_release(old: &Stored, cluster: &Cluster, difference: &Difference) -> Option<Diagnostic> {
    let release @ Identity { namespace, name, .. } = &old.identity;
    let is_uninstalled = old.object.annotation(annotation::UNINSTALL).is_some();
    if !HelmReleaseSpec::describes(release) || is_uninstalled {
        return None;
    }
    if !cluster.layout.delivery.has_hub {
        let suspend = format!("flux -n {namespace} suspend helmrelease {name}");
        let delete = format!("kubectl -n {namespace} delete helmrelease,helmrepository {name}");
        return Some(Diagnostic::note(format!(
            "{release} stays on the hub and keeps upgrading its release, and deleting it uninstalls that. To remove it and keep the release, run `{suspend} && {delete}` once the hub has applied this change."
        )));
    }
    let new = difference.written.iter().find(|new| new.identity == *release)?;
    (new.id.step_of_object() == Some(RELEASES_STEP)).then(|| {
Diagnostic::note(format!(
"The release {} stays on {}, and {release} is suspended. To delete the release, list its chart again with `uninstall: true`.",
HelmReleaseView::of(&old.object).release_name, cluster.name
))
})
}

fn list(names: Vec<String>) -> String {
    let unique: IndexSet<String> = names.into_iter().collect();
    list_of(&Vec::from_iter(unique))
}

/// What a step applied and no other step takes over.
fn left_by(
    step: &str,
    kustomization: &Stored,
    by_step: &ByStep<'_>,
    cluster: &Cluster,
    difference: &Difference,
) -> Vec<String> {
    let object = &kustomization.object;
    let KustomizationView { source, path, .. } = KustomizationView::of(object);
    // Only the step that installs Flux has a source of its own.
    if source.name == kustomization.identity.name {
        return vec!["Flux".to_owned()];
    }
    let own = by_step.get(step).cloned().unwrap_or_default();
    if own.is_empty()
        && carrier::unpack(object).is_empty()
        && !path.ends_with(&cluster.layout.step_folder(step))
    {
        return vec![format!("everything from {path}")];
    }
    let stays =
        |identity: &&Identity| !identity.name.is_empty() && !difference.current.contains(identity);
    own.into_iter().filter(stays).map(ToString::to_string).collect()
}

fn retirement(by_step: &ByStep<'_>, cluster: &Cluster, difference: &Difference) -> Diagnostic {
    let mut running = Vec::new();
    let mut credentials = Vec::new();
    for item in &difference.removed {
        match item.id.role() {
            Role::StepKustomization { step } => {
                running.extend(left_by(step, item, by_step, cluster, difference));
                if let Some(KubeConfigReference::Secret { secret_ref }) =
                    KubeConfigReference::of(&item.object)
                {
                    credentials.push(format!(
                        "the kubeconfig in {}/{}",
                        item.identity.namespace, secret_ref.name
                    ));
                }
            }

            Role::StepObject { .. } | Role::OtherHubObject if item.identity.is("", "Secret") => {
                let object = &item.object;
                let built =
                    object.annotation(annotation::INPUTS).map(|_| item.identity.name.as_str());
                let origin = object.annotation(annotation::SOURCE).or(built);
                credentials.extend(origin.map(|name| format!("the credentials in {name}")));
            }
            _ => {}
        }
    }
    credentials.push("whatever is sealed to its age key".to_owned());
    Diagnostic::note(format!(
        "The steps of {} are removed, and everything on it keeps running: {}. If the cluster is not yours any more, revoke or rotate {}.",
        cluster.name,
        list(running),
        list(credentials)
    ))
}
