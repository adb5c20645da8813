//! Steps are orphaned when they are removed. These notices say what stays behind.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::api::carrier;
use crate::api::flux::KubeConfigReference;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::diagnostic::{Diagnostic, list_of};
use crate::krm::{self, Identity};
use crate::layout::{ItemId, Role, annotation};
use crate::package::{Difference, Stored};
use crate::plan::Cluster;

/// The removed objects of each step.
type ByStep<'d> = HashMap<&'d str, Vec<&'d Identity>>;

pub fn notices(cluster: &Cluster, difference: &Difference) -> Vec<Diagnostic> {
    let is_release = |old: &&Stored| HelmReleaseSpec::describes(&old.identity);
    let (moved, gone): (Vec<_>, Vec<_>) = difference
        .removed
        .iter()
        .filter(is_release)
        .partition(|old| difference.current.contains(&old.identity));
    let replaced = difference.replaced.iter().map(|(old, _)| old).filter(is_release);
    let changed = replaced.chain(moved).filter_map(|old| changed_chart(old, difference));
    let releases = gone.into_iter().map(|old| orphaned_release(&old.identity)).chain(changed);
    let mut by_step = ByStep::new();
    for old in &difference.removed {
        if let Role::StepObject { step } = old.id.role() {
            by_step.entry(step).or_default().push(&old.identity);
        }
    }
    if cluster.is_absent() && !difference.removed.is_empty() {
        return [retirement(&by_step, cluster, difference)].into_iter().chain(releases).collect();
    }
    let notice = |item: &Stored| {
        let Role::StepKustomization { step } = item.id.role() else {
            return None;
        };
        let objects = left_by(step, item, &by_step, cluster, difference);
        // A release has a notice of its own, since deleting its objects would uninstall it.
        let has_release =
            by_step.get(step).into_iter().flatten().any(|old| HelmReleaseSpec::describes(old));
        (!objects.is_empty() && !has_release).then(|| {
            let cause = format!(
                "the step `{step}` of {} is removed, and what it applied stays: {}",
                cluster.name,
                list(objects)
            );
            Diagnostic::warning(cause, "delete by hand what you no longer need")
        })
    };
    difference.removed.iter().filter_map(notice).chain(releases).collect()
}

/// helm-controller uninstalls a release before it installs another chart under its name.
fn changed_chart(old: &Stored, difference: &Difference) -> Option<Diagnostic> {
    let new = difference.written.iter().find(|new| new.identity == old.identity)?;
    let [from, to] =
        [old, new].map(|release| release.object["spec"]["chart"]["spec"]["chart"].text());
    (from != to).then(|| {
        let cause = format!("Flux would uninstall the release {} to change its chart from {from} to {to}", old.object["spec"]["releaseName"].text());
        Diagnostic::error(cause, "give it another `releaseName`, or first remove the entry and follow the warning about its HelmRelease").at("charts")
    })
}

/// A renamed cluster's old and new HelmReleases would upgrade the same release in turns.
fn orphaned_release(release @ Identity { namespace, name, .. }: &Identity) -> Diagnostic {
    let suspend = format!("flux -n {namespace} suspend helmrelease {name}");
    let delete = format!("kubectl -n {namespace} delete helmrelease,helmrepository {name}");
    Diagnostic::warning(
        format!(
            "{release} stays on the hub and keeps upgrading its release, and deleting it uninstalls that"
        ),
        format!(
            "to remove it and keep the release, run `{suspend} && {delete}` once the hub has applied this change"
        ),
    )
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
    let (source, path) = (&object["spec"]["sourceRef"], object["spec"]["path"].text());
    // Only the step that installs Flux has a source of its own.
    if source["name"].text() == kustomization.identity.name {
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
    let (mut running, mut credentials) = (Vec::new(), Vec::new());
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
            Role::ClusterObject => running.push(item.identity.to_string()),
            _ if item.id == ItemId::KEY => {
                let is_stored_only = krm::Header::of(&item.object).is_local_config;
                running.extend((!is_stored_only).then(|| item.identity.to_string()));
                credentials.push("whatever is sealed to its age key".to_owned());
            }
            Role::StepObject { .. } | Role::OtherHubObject if item.identity.is("", "Secret") => {
                let object = &item.object;
                let built = krm::annotation::get(object, annotation::INPUTS)
                    .map(|_| item.identity.name.as_str());
                let origin = krm::annotation::get(object, annotation::SOURCE).or(built);
                credentials.extend(origin.map(|name| format!("the credentials in {name}")));
            }
            _ => {}
        }
    }
    let cause = format!(
        "the generated files of {} are removed from Git, and everything keeps running: {}",
        cluster.name,
        list(running)
    );
    let remedy = match credentials.is_empty() {
        true => "there are no credentials to revoke".to_owned(),
        false => format!("revoke or rotate {}", list(credentials)),
    };
    Diagnostic::warning(cause, remedy).at("cluster.state")
}
