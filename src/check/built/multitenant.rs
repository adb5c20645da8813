//! Nothing needs what `flux.multitenant` turns off.

use super::view::BuiltSite;
use crate::api::flux::{KubeConfigReference, KustomizationSpec};
use crate::api::flux_kinds::FluxKind;
use crate::api::helm::HelmReleaseSpec;
use crate::api::meta::Spec;
use crate::api::views::ObjectReference;
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::applied::Manifest;
use crate::yaml::Node;

/// An object needs what `flux.multitenant` turns off.
const LOCKDOWN: Code = Code::error("lockdown");
/// Whom Flux impersonates for an object that names nobody.
const DEFAULT_ACCOUNT: &str = "default";

pub fn check(site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    if !site.expected.flux.as_ref().is_some_and(|flux| flux.is_multitenant) {
        return Vec::new();
    }
    let mut errors = Vec::new();
    let mut report = |file: &str, cause: String, remedy: &str| {
        let cause = format!("{cause}, which Flux's multi-tenancy lockdown does not allow");
        errors.push(Diagnostic::new(LOCKDOWN, cause, remedy).in_file(file));
    };
    for (_, manifest) in site.manifests() {
        let Manifest { identity, object, file, .. } = manifest;
        if FluxKind::find(&identity.group, &identity.kind).is_none() {
            continue;
        }
        if lacks_account(manifest) && !has_bound_default(&identity.namespace, site) {
            let cause = format!("{identity} applies objects without `serviceAccountName`");
            report(file, cause, "name a ServiceAccount of its namespace that has the rights");
        }
        for reference in references(object).filter(|each| each.namespace != identity.namespace) {
            let cause = format!(
                "{identity} refers to {}/{} in another namespace",
                reference.namespace, reference.name
            );
            report(file, cause, "put both in one namespace");
        }
    }
    // A hub builds the steps, and its own flags decide there.
    for folder in site.folders.iter().filter(|folder| folder.sync.kustomization.is_some()) {
        for (file, _) in &folder.inputs.remote {
            report(
                file,
                "this kustomization has a remote base".to_owned(),
                "copy it, or sync it from a source of its own",
            );
        }
    }
    errors
}

fn lacks_account(Manifest { identity, object, .. }: &Manifest) -> bool {
    (KustomizationSpec::describes(identity) || HelmReleaseSpec::describes(identity))
        && object["spec"]["serviceAccountName"].text().is_empty()
        && KubeConfigReference::of(object).is_none()
}

/// Whether the user has given rights to the namespace's default account.
fn has_bound_default(namespace: &str, site: &BuiltSite<'_>) -> bool {
    let mut bindings =
        site.manifests().filter(|(_, each)| each.identity.kind.ends_with("RoleBinding"));
    bindings.any(|(_, binding)| {
        let mut subjects = binding.object["subjects"].items().iter();
        subjects.any(|subject| {
            let subject = ObjectReference::of(subject, &binding.object);
            (subject.name == DEFAULT_ACCOUNT && subject.namespace == namespace)
                || subject.name == format!("system:serviceaccounts:{namespace}")
        })
    })
}

/// Those that `--no-cross-namespace-refs` applies to.
fn references(object: &Node) -> impl Iterator<Item = ObjectReference<'_>> {
    let spec = &object["spec"];
    let single = [
        &spec["sourceRef"],
        &spec["chartRef"],
        &spec["chart"]["spec"]["sourceRef"],
        &spec["imageRepositoryRef"],
    ];
    let listed =
        ["eventSources", "resources", "sources"].into_iter().flat_map(|key| spec[key].items());
    let all = single.into_iter().chain(listed).filter(|reference| reference.is_map());
    all.map(|reference| ObjectReference::of(reference, object))
}
