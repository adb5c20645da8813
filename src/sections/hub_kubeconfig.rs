//! `cluster.kubeconfigSecret.from`: a step that gives the hub the cluster's kubeconfig.

use super::credentials::SecretUsage;
use super::section::Context;
use crate::api::flux::{KubeConfigReference, WATCH};
use crate::api::sops;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::layout::KUBECONFIG_STEP;
use crate::plan::{Capability, Contribution, Step};

const FIELD: &str = "cluster.kubeconfigSecret.from";

pub fn plan(context: Context<'_>) -> Contribution {
    let mut contribution = Contribution::new(context.cluster);
    if let Some(step) = contribution.accept(step(context)).flatten() {
        contribution.add(step);
    }
    contribution
}

fn step(Context { config, cluster, package }: Context<'_>) -> Result<Option<Step>, Diagnostic> {
    let source = config.spec.kubeconfig_secret.as_ref().and_then(|secret| secret.from.as_ref());
    // One group may cover clusters of both kinds.
    let (Some(source), KubeConfigReference::Secret { secret_ref }, true) =
        (source, &cluster.hub.kubeconfig, cluster.layout.delivery.has_hub)
    else {
        return Ok(None);
    };
    let field = FieldPath::from(FIELD);
    let Some(name) = &source.seal else {
        let remedy = "write `{seal: NAME}`, or for a Secret that is on the hub already, remove this and set `name`";
        return Err(Diagnostic::new(
            Code::INVALID_FIELD,
            "only a sealed kubeconfig can come from Git",
            remedy,
        )
        .at(field));
    };
    let key = &secret_ref.key;
    if cluster
        .find_secret_source(name, package)
        .is_some_and(|stored| sops::entries(&stored).all(|(_, own, _)| own != key))
    {
        let remedy = format!("run `bootstrap-cluster secret set {} {key}=@FILE`", &**name);
        return Err(Diagnostic::new(
            Code::INVALID_SECRET,
            format!("the Secret has no key `{key}`"),
            remedy,
        )
        .at(field.key("seal")));
    }
    let metadata = cluster.hub.metadata(&secret_ref.name).labelled(WATCH);
    let secret = SecretUsage::LOGIN.secret(source, metadata, field)?;
    Ok(Some(Step {
        provides: vec![Capability::Kubeconfig],
        ..Step::on_hub(KUBECONFIG_STEP, secret)
    }))
}
