//! The changes to Flux's own manifests.

use super::config::{ArtifactLocation, Component, Flux};
use crate::api::flux::{self, Feature};
use crate::api::kustomize::{Image, Patch, Selector};
use crate::api::version::VersionRange;
use crate::config::types::Platform;
use crate::sections::section::Context;
use strum::VariantNames;

/// The default artifact names the first. Docker Hub's, which a mirror may copy, names the second.
pub const UPSTREAM_REGISTRIES: [&str; 2] = ["ghcr.io/fluxcd", "docker.io/fluxcd"];
pub const DEFAULT_DOMAIN: &str = "cluster.local";
pub const STORAGE_ADDRESS: &str = "--storage-adv-addr=";

const COMPONENT_LABEL: &str = "app.kubernetes.io/component";

/// Each flag of the lockdown, with the controllers that have it.
const LOCKDOWN: [(&str, &str); 3] = [
    (
        "--no-cross-namespace-refs=true",
        "(kustomize|helm|notification|image-reflector|image-automation)-controller|source-watcher",
    ),
    ("--no-remote-bases=true", "kustomize-controller"),
    ("--default-service-account=default", "(kustomize|helm)-controller"),
];

/// OpenShift's restricted security context assigns the group and the seccomp profile itself.
const OPENSHIFT_DEPLOYMENT_PATCH: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      securityContext:
        fsGroup: null
      containers:
      - name: manager
        securityContext:
          seccompProfile: null
";

/// The generated patches, which come before the user's.
pub fn patches(section: &Flux, context: Context<'_>) -> Vec<Patch> {
    let mut patches = match context.config.spec.platform {
        Platform::Openshift => openshift_patches(),
        Platform::Kubernetes => Vec::new(),
    };
    if let Some(components) = &section.components {
        let is_left_out =
            |name: &&str| components.iter().all(|component| component.name() != *name);
        let left_out = Component::VARIANTS.iter().copied().filter(is_left_out);
        patches.extend(
            left_out
                .map(|name| Patch::delete(Selector::labels(&format!("{COMPONENT_LABEL}={name}")))),
        );
        // `--events-addr` is each controller's first argument.
        if !components.contains(&Component::NotificationController) {
            patches.push(Patch::remove_first_argument(Selector::kind("Deployment")));
        }
    }
    if let Some(domain) = &section.cluster_domain {
        patches.extend(domain_patches(domain, section));
    }
    patches.extend(tuning(section));
    if section.multitenant {
        for (flag, controllers) in &LOCKDOWN {
            patches.push(Patch::add_arguments(
                Selector::kind("Deployment").named(controllers),
                &[flag],
            ));
        }
    }
    patches
}

/// The addresses that `flux install --cluster-domain` changes. Of a repeated flag, the last counts.
fn domain_patches(domain: &str, section: &Flux) -> Vec<Patch> {
    let address =
        |service: Component| format!("{}.$(RUNTIME_NAMESPACE).svc.{domain}.", service.name());
    let add = |controllers: &str, flag: String| {
        Patch::add_arguments(Selector::kind("Deployment").named(controllers), &[&flag])
    };
    let with_storage = [Component::SourceController, Component::SourceWatcher];
    let mut patches = Vec::from(
        with_storage.map(|each| add(each.name(), format!("{STORAGE_ADDRESS}{}", address(each)))),
    );
    let receiver = Component::NotificationController;
    if section.components.as_ref().is_none_or(|all| all.contains(&receiver)) {
        let senders =
            "(source|kustomize|helm|image-reflector|image-automation)-controller|source-watcher";
        patches.push(add(senders, format!("--events-addr=http://{}/", address(receiver))));
    }
    patches
}

/// Without these, each profile waits 30 seconds for the one before it at every commit, and a fix
/// waits for the health check of the commit that it fixes.
pub fn tuning(section: &Flux) -> Vec<Patch> {
    let mut flags = vec!["--requeue-dependency=2s"];
    // A controller does not start with a gate that it lacks, and a mirror may lag behind a range.
    let minimum = Feature::CANCELLED_HEALTH_CHECK.version;
    let knows_gate = VersionRange::parse(section.version()).is_some_and(|range| {
        range.lowest() >= minimum || (range.reaches(minimum) && has_default_artifact(section))
    });
    if knows_gate {
        flags.push("--feature-gates=CancelHealthCheckOnNewRevision=true");
    }
    let controller = Selector::kind("Deployment").named(Component::KustomizeController.name());
    vec![Patch::add_arguments(controller, &flags)]
}

fn has_default_artifact(section: &Flux) -> bool {
    matches!(&section.artifact, ArtifactLocation::Text(url) if **url == *flux::ARTIFACT)
}

pub fn images(section: &Flux) -> Vec<Image> {
    let Some(mirror) = &section.registry else {
        return Vec::new();
    };
    let is_default = has_default_artifact(section);
    let mirrored = |upstream| {
        Component::VARIANTS.iter().map(move |name| Image {
            name: format!("{upstream}/{name}"),
            new_name: format!("{mirror}/{name}"),
        })
    };
    UPSTREAM_REGISTRIES[..if is_default { 1 } else { 2 }].iter().flat_map(mirrored).collect()
}

fn openshift_patches() -> Vec<Patch> {
    // kustomize turns a null label into the text "null", and `remove` fails on a missing one.
    let unlabel = ["warn", "warn-version"].map(|label| {
        let path = format!("/metadata/labels/pod-security.kubernetes.io~1{label}");
        format!("- {{op: add, path: {path}, value: unset}}\n- {{op: remove, path: {path}}}\n")
    });
    vec![
        Patch::Targeted {
            target: Selector::kind("Deployment"),
            patch: OPENSHIFT_DEPLOYMENT_PATCH.to_owned(),
        },
        Patch::Targeted { target: Selector::kind("Namespace"), patch: unlabel.concat() },
    ]
}
