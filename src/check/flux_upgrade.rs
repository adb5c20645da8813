//! A cluster can go from the Flux of the last render to that of this one.

use crate::api::flux::NAMESPACE;
use crate::api::flux_operator::{self, INSTANCE_NAME};
use crate::api::version::{Version, VersionRange};
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::{FluxRelease, PlannedCluster};

/// The clusters cannot go to this Flux from the one of the last render. Can be allowed.
const FLUX_UPGRADE: Code = Code::error("flux-upgrade");

/// A release that drops an API version which earlier ones store objects in.
struct Migration {
    drops: Version,
    /// The first release that stores the newer version, and so can migrate.
    stores: Version,
    /// The controller that has those objects.
    controller: &'static str,
}

const MIGRATIONS: [Migration; 2] = [
    Migration { drops: [2, 8, 0], stores: [2, 6, 0], controller: "source-controller" },
    Migration { drops: [2, 9, 0], stores: [2, 7, 0], controller: "image-reflector-controller" },
];

pub fn check(planned: &PlannedCluster) -> Vec<Diagnostic> {
    let components = planned.plan.flux.as_ref().and_then(|flux| flux.components.as_ref());
    let (Some(old), Some(new), Some(components)) =
        (&planned.history.stored.flux, &planned.inventory.flux, components)
    else {
        return Vec::new();
    };
    let mut found = Vec::from_iter(leaves_operator(old, new));
    let (Some(from), Some(to)) =
        (VersionRange::parse(&old.version), VersionRange::parse(&new.version))
    else {
        return found;
    };
    let subject = format!("{} to {}", old.version, new.version);
    let error = |cause: String, remedy: String| {
        Diagnostic::new(FLUX_UPGRADE, cause, remedy).at("flux.version").unless_allowed(&subject)
    };
    let [major, minor, _] = from.lowest();
    if old.is_from_operator && new.is_from_operator && !to.reaches([major, minor, 0]) {
        let cause = format!(
            "Flux Operator refuses a lower minor version than {}, which it has installed",
            old.version
        );
        found.push(error(cause, "keep that minor version".to_owned()));
    }
    let crossed =
        MIGRATIONS.iter().filter(|each| to.reaches(each.drops) && !from.reaches(each.drops));
    for Migration { drops, stores, .. } in
        crossed.filter(|each| components.iter().any(|own| own == each.controller))
    {
        let [drops, between] = [drops, stores].map(|[major, minor, _]| format!("{major}.{minor}"));
        if !from.reaches(*stores) {
            let cause = format!(
                "Flux {drops} drops an API version in which {} stores objects, so the API server would refuse its CRDs",
                old.version
            );
            found.push(error(
                cause,
                format!("go to {between} first, and run `flux migrate` on the cluster"),
            ));
        } else if !new.is_from_operator {
            found.push(Diagnostic::note(format!(
                "If {} has ever run a Flux before {between}, run `flux migrate` there before you commit.",
                planned.cluster().name
            )));
        }
    }
    found
}

/// The operator marks all of Flux's objects, so that every Kustomization skips them.
fn leaves_operator(old: &FluxRelease, new: &FluxRelease) -> Option<Diagnostic> {
    if !old.is_from_operator || new.is_from_operator {
        return None;
    }
    let cause = "Flux Operator stays on the cluster, and its marks would keep Flux from ever being upgraded";
    let kinds = "namespace,crd,clusterrole,clusterrolebinding,deployment,service,serviceaccount,networkpolicy,resourcequota";
    let remedy = format!(
        "run `kubectl -n {NAMESPACE} annotate fluxinstance {INSTANCE_NAME} {}` and `kubectl -n {NAMESPACE} annotate {kinds} -l app.kubernetes.io/part-of=flux kustomize.toolkit.fluxcd.io/ssa-` there, and never delete the FluxInstance, which uninstalls Flux",
        flux_operator::PAUSE
    );
    Some(
        Diagnostic::new(FLUX_UPGRADE, cause, remedy)
            .at("flux.installer")
            .unless_allowed(flux_operator::NAME),
    )
}
