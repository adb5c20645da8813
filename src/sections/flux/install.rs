//! Flux's own manifests: where they come from, how they are patched, and who applies them.

use crate::config::Cluster;
use crate::config::types::{Flux, FluxOwner, Platform};
use crate::model::flux::{self, Adjustments, Artifact, Health, NAMESPACE};
use crate::model::{Content, Plan, Step, k8s};
use crate::yaml::{self, Node, map};

const UPSTREAM_REGISTRY: &str = "ghcr.io/fluxcd";
const CONTROLLERS: [&str; 7] = [
    "source-controller",
    "kustomize-controller",
    "helm-controller",
    "notification-controller",
    "image-reflector-controller",
    "image-automation-controller",
    "source-watcher",
];

/// Adds the step that installs Flux, if the hub does that, and gives what comes before the next.
pub fn add_step(
    name: &str,
    after: &[String],
    section: &Flux,
    cluster: &Cluster,
    plan: &mut Plan,
) -> Vec<String> {
    if section.owner == FluxOwner::None {
        return after.to_vec();
    }
    check_patches(section, plan);
    let mut step = Step {
        prune: false,
        health: Health::AllObjects,
        adjustments: adjustments(section, cluster),
        ..Step::new(name, "flux", after, Content::Artifact(artifact(section)))
    };
    if section.owner == FluxOwner::Cluster {
        step.adjustments
            .patches
            .push(flux::annotation_patch(map! {"name" => ".*"}, flux::CREATE_ONLY));
        // `wait` passes over the objects that a create-only apply skips.
        let deployment = |name: &&str| k8s::reference("apps/v1", "Deployment", name, NAMESPACE);
        step.health = Health::Objects(CONTROLLERS[..2].iter().map(deployment).collect());
    }
    plan.flux_step = Some(name.to_owned());
    plan.add(step)
}

pub fn artifact(section: &Flux) -> Artifact {
    Artifact { url: section.artifact.to_string(), tag: section.version.to_string() }
}

pub fn adjustments(section: &Flux, cluster: &Cluster) -> Adjustments {
    let mut patches = match cluster.spec.platform {
        Platform::Openshift => openshift_patches(),
        Platform::Kubernetes => Vec::new(),
    };
    patches.extend(section.patches.iter().map(Node::of));
    let mirrored = |registry| {
        CONTROLLERS.map(|name| {
            map! {"name" => format!("{UPSTREAM_REGISTRY}/{name}"), "newName" => format!("{registry}/{name}")}
        })
    };
    Adjustments { patches, images: section.registry.iter().flat_map(mirrored).collect() }
}

/// OpenShift's restricted context assigns the group and the seccomp profile itself.
fn openshift_patches() -> Vec<Node> {
    let removed = |keys: &[&str]| Node::pairs(keys.iter().map(|key| (key, Node::Null)));
    let container = map! {"name" => "manager", "securityContext" => removed(&["seccompProfile"])};
    let pod =
        map! {"securityContext" => removed(&["fsGroup"]), "containers" => Node::list([container])};
    // kustomize turns a null label into the text "null", and `remove` fails on a missing one.
    let unlabel = ["warn", "warn-version"].map(|label| {
        let path = format!("/metadata/labels/pod-security.kubernetes.io~1{label}");
        format!("- {{op: add, path: {path}, value: unset}}\n- {{op: remove, path: {path}}}\n")
    });
    vec![
        flux::merge_patch(
            map! {"kind" => "Deployment"},
            Node::Null,
            map! {"template" => map! {"spec" => pod}},
        ),
        map! {"target" => map! {"kind" => "Namespace"}, "patch" => unlabel.concat()},
    ]
}

fn check_patches(section: &Flux, plan: &mut Plan) {
    for (position, patch) in section.patches.iter().enumerate() {
        let field = format!("flux.patches[{position}]");
        let documents = yaml::documents(&patch.patch).unwrap_or_default();
        match documents.first().map(|(_, node)| node) {
            Some(Node::List(_)) if patch.target.is_none() => {
                let remedy = "add one, such as `target: {kind: Deployment}`";
                plan.error(format!("{field}.target"), "a JSON 6902 patch needs a target", remedy);
            }
            Some(Node::List(_)) => {}
            Some(map) if !map["kind"].is_null() && !map["metadata"]["name"].is_null() => {}
            _ => plan.error(
                format!("{field}.patch"),
                "this is no patch",
                "write YAML: a list of JSON 6902 operations, or an object with `kind` and `metadata.name`",
            ),
        }
    }
}
