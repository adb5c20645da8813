//! Flux decrypts only a top-level object, so a sealed Secret cannot share a step with another.

use std::collections::HashMap;
use std::sync::Arc;

use crate::api::kustomize::{Patch, Selector};
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{HUB_SECRET_STEP, KEY_UPDATE_STEP};
use crate::plan::{Artifact, Capability, Content, Payload, Plan, Secret, Step, Target};

/// Gives each Secret that is not a copy its own step. Its name then depends on no other Secret, so
/// that it never moves between two steps, of which one would prune it.
pub fn split(plan: &mut Plan, diagnostics: &mut Vec<Diagnostic>) {
    move_out_of_hub_part(plan, diagnostics);
    let mut replacements: HashMap<String, Vec<String>> = HashMap::new();
    for mut step in std::mem::take(&mut plan.steps) {
        let replaced =
            |name: String| replacements.get(&name).cloned().unwrap_or_else(|| vec![name]);
        step.after = step.after.into_iter().flat_map(replaced).collect();
        if matches!(&step.payload, Payload::Objects(objects) if objects.is_empty()) {
            // With nothing to carry, it would apply the manifests of its source.
            step.patches.push(Patch::delete(Selector::everything()));
        }
        let is_copy = step.secrets().iter().any(|secret| secret.copied_from().is_some());
        if is_copy || step.name == KEY_UPDATE_STEP || !matches!(step.payload, Payload::Secrets(_)) {
            plan.steps.push(step);
            continue;
        }
        let secrets = step.secrets().to_vec();
        // The steps are already ordered, and each copy of these lists would be as long as the group.
        step.payload = Payload::Secrets(Vec::new());
        step.provides.retain(|capability| !matches!(capability, Capability::EarlySecrets(_)));
        step.requires.retain(|capability| !matches!(capability, Capability::EmptyNamespace(_)));
        let own_step = |secret: &Arc<Secret>| Step {
            name: plan.cluster.layout.secret_step(
                &step.name,
                &secret.metadata.namespace,
                &secret.metadata.name,
            ),
            field: secret.field.clone(),
            payload: Payload::Secrets(vec![Arc::clone(secret)]),
            ..step.clone()
        };
        let steps: Vec<Step> = secrets.iter().map(own_step).collect();
        let names = steps.iter().map(|step| step.name.clone()).collect();
        replacements.insert(step.name, if steps.is_empty() { step.after } else { names });
        plan.steps.extend(steps);
    }
}

/// Whatever applies the hub part may be unable to decrypt.
fn move_out_of_hub_part(plan: &mut Plan, diagnostics: &mut Vec<Diagnostic>) {
    for (number, item) in
        plan.items.extract_if(.., |item| item.content.secret().is_some()).enumerate()
    {
        let Content::Secret(secret) = item.content else { continue };
        if is_pull_secret(&plan.flux_artifact, &secret) {
            let cause =
                "inline steps need this artifact, so none of them can deliver its credentials";
            diagnostics.push(
                Diagnostic::new(
                    Code::UNSUPPORTED,
                    cause,
                    "create a pull secret on the hub, and name it with `copy`",
                )
                .at(&item.field),
            );
        }
        let is_copy = |other: &Arc<Secret>| other.copied_from() == Some(&secret.metadata.name);
        let reads_it = |step: &&mut Step| match &step.payload {
            Payload::Artifact(artifact) => is_pull_secret(artifact, &secret),
            _ => step.secrets().iter().any(is_copy),
        };
        let name = format!(
            "{HUB_SECRET_STEP}{}",
            if number == 0 { String::new() } else { format!("-{number}") }
        );
        for step in plan.steps.iter_mut().filter(reads_it) {
            step.after.push(name.clone());
        }
        let step = Step::new(&name, item.field, &[], Payload::Secrets(vec![secret]));
        plan.steps.insert(0, Step { target: Target::Hub, requires: Vec::new(), ..step });
    }
}

fn is_pull_secret(artifact: &Artifact, secret: &Secret) -> bool {
    artifact.access.secret_ref.as_ref().is_some_and(|pull| pull.name == secret.metadata.name)
}
