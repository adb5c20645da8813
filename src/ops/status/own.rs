//! What a cluster says of itself, through its own context.

use anyhow::Result;

use super::asked::Asked;
use super::direct;
use super::report::ClusterStatus;
use crate::api::flux::KUSTOMIZATION_CRD;
use crate::api::version;
use crate::krm::ObjectExt;
use crate::layout::annotation;
use crate::ops::live::fault::{Fault, Waiting};
use crate::ops::live::record::ApplyRecord;
use crate::ops::live::revision::{Commits, Revision};
use crate::plan::FluxInstaller;
use crate::tools::Kubectl;

pub fn describe(
    asked: &Asked,
    kubectl: &Kubectl,
    commits: &Commits,
    status: &mut ClusterStatus,
) -> Result<()> {
    let plan = &asked.planned.plan;
    if !plan.cluster.layout.delivery.has_hub {
        let record = ApplyRecord::read(kubectl)?;
        status.steps_checked = true;
        status.wait_for(direct::check(plan, &asked.steps, &record, kubectl)?);
        if record.cluster() != Some(&plan.cluster.name) {
            return Ok(());
        }
    }
    status.profiles_checked = true;
    if plan.flux.is_none() {
        // It has no profiles.
        status.profiles_compared = true;
        return Ok(());
    }
    let crds = kubectl.labels(&["crds"], [version::LABEL])?;
    let Some((_, [running])) = crds.into_iter().find(|(name, _)| name == KUSTOMIZATION_CRD) else {
        status.wait_for(Some(
            Fault::new("this context's cluster has no Flux", "check the context").of_cluster(),
        ));
        return Ok(());
    };

    let found = asked.profiles.check(kubectl, commits)?;
    if let Some(root) = &found.root {
        if let Some(other) =
            root.annotation(annotation::CLUSTER).filter(|other| *other != plan.cluster.name)
        {
            status.wait_for(Some(direct::other_cluster(other)));
            return Ok(());
        }
        status.note_creation(root);
        status.revision = Revision::origin_of(root).map(Revision::short);
    }
    status.profiles_compared = found.is_compared;
    status.wait_for(found.waiting);
    status.wait_for(other_version(asked, &running));
    status.flux = Some(running).filter(|version| !version.is_empty());
    Ok(())
}

/// A step stays ready until its next pass, whatever has happened to the cluster since.
fn other_version(asked: &Asked, running: &str) -> Option<Waiting> {
    let flux = asked
        .planned
        .plan
        .flux
        .as_ref()
        .filter(|flux| flux.is_managed && flux.installer == FluxInstaller::Manifests)?;
    let message = format!("it runs Flux {running}, and the package has {}", flux.version);
    let fault = Fault::new(
        message,
        "wait for the step that installs Flux, or run `apply` if there is no hub",
    );
    (version::parse(&flux.version)? != version::parse(running)?).then(|| fault.of_cluster())
}
