//! Refuses a cluster that another Flux root manages.
//!
//! A root is a Kustomization that no other one on the cluster applies, or a FluxInstance's `sync`.

use std::collections::HashMap;

use anyhow::Result;

use crate::api::flux::{CREATE_ONLY, KustomizationSpec, has_marker};
use crate::api::flux_operator::INSTANCE_CRD;
use crate::api::meta::Spec;
use crate::api::source::{GIT_REPOSITORY_CRD, OCI_REPOSITORY_CRD};
use crate::api::url::{is_same_repository, without_login};
use crate::api::views::{KustomizationView, SourceView};
use crate::diagnostic::{Code, Diagnostic, abbreviate};
use crate::krm::{Identity, ObjectExt, path};
use crate::ops::apply::job::Job;
use crate::ops::live::origin::{Name, is_in_sync_step};
use crate::ops::live::record::ApplyRecord;
use crate::tools::Kubectl;
use crate::yaml::Node;

/// Another Flux root manages the cluster that `apply` was given.
const FOREIGN_ROOT: Code = Code::error("foreign-root");

struct Root<'r> {
    /// The Kustomization or the FluxInstance.
    object: &'r Node,
    /// That of the Kustomization.
    name: Name<'r>,
    /// `None` if its source is missing, or has no URL.
    url: Option<&'r str>,
    path: String,
}

impl<'r> Root<'r> {
    fn of_kustomization(object: &'r Node, sources: &[&'r Node]) -> Self {
        let view = KustomizationView::of(object);
        let source = sources.iter().find(|source| view.source.is_to(source));
        let url = source.and_then(|source| SourceView::of(source).url);
        Root { object, name: Name::of(object), url, path: view.folder() }
    }

    fn of_instance(object: &'r Node) -> Option<Self> {
        let sync = &object["spec"]["sync"];
        let namespace = Name::of(object).namespace;
        Some(Root {
            object,
            name: Name { namespace, name: sync["name"].as_str().unwrap_or(namespace) },
            url: Some(sync["url"].as_str()?),
            path: path::join("", sync["path"].text()),
        })
    }

    fn syncs_the_same_as(&self, other: &Root<'_>) -> bool {
        let urls = self.url.zip(other.url);
        self.path == other.path && urls.is_some_and(|(a, b)| is_same_repository(a, b))
    }

    fn folder(&self) -> String {
        match self.url {
            Some(url) => format!("./{} of {}", self.path, without_login(url)),
            None => format!("./{}", self.path),
        }
    }
}

pub fn check(
    job: &Job,
    record: &ApplyRecord,
    kustomizations: &[Node],
    kubectl: &Kubectl,
) -> Result<Vec<Diagnostic>> {
    let instances = kubectl.list_custom(INSTANCE_CRD)?;
    let mut sources = Vec::new();
    if !kustomizations.is_empty() {
        for crd in [GIT_REPOSITORY_CRD, OCI_REPOSITORY_CRD] {
            sources.extend(kubectl.list_custom(crd)?);
        }
    }
    let sources: Vec<&Node> = sources.iter().collect();
    let wanted = wanted_kustomizations(job, &sources);
    let own_name =
        Name { namespace: job.cluster.layout.flux_namespace(), name: job.cluster.layout.root() };
    let is_recorded =
        record.cluster() == Some(&job.cluster.name) && record.owner() == Some(&job.owner);

    let mut found = Vec::new();
    let mut others = Vec::new();
    for root in live_roots(kustomizations, &instances, &sources) {
        match wanted.iter().find(|wanted| wanted.name == root.name) {
            Some(wanted) if wanted.syncs_the_same_as(&root) => {}
            Some(wanted) if root.name == own_name => {
                // The config may repoint the root that it generated, and one that it only creates
                // is not changed.
                let is_safe =
                    is_in_sync_step(root.object) || has_marker(wanted.object, CREATE_ONLY);
                if !(is_recorded && is_safe) {
                    found.push(job.cluster.locate(namesake(&root, wanted)));
                }
            }
            _ => others.push(root),
        }
    }

    // Once the cluster is known to be the right one, another root matters only if `apply` would
    // add a root beside it.
    let has_own_root =
        kustomizations.iter().any(|one| Name::of(one) == own_name || is_in_sync_step(one));
    let adds_root = !has_own_root && wanted.iter().any(|wanted| wanted.name == own_name);
    let accepts_others = (is_recorded && !adds_root) || record.is_shared_with(&job.cluster.name);
    if !others.is_empty() && !accepts_others {
        found.push(managed_by(&others, job, record));
    }
    Ok(found)
}

fn wanted_kustomizations<'r>(job: &'r Job, live_sources: &[&'r Node]) -> Vec<Root<'r>> {
    // A source that the package delivers replaces the one on the cluster.
    let mut sources: Vec<&Node> = job.objects().collect();
    sources.extend(live_sources);
    let mut wanted = Vec::new();
    for object in job.objects() {
        if object.kind() == KustomizationSpec::KIND {
            wanted.push(Root::of_kustomization(object, &sources));
        }
    }
    wanted
}

fn live_roots<'r>(
    kustomizations: &'r [Node],
    instances: &'r [Node],
    sources: &[&'r Node],
) -> Vec<Root<'r>> {
    let mut roots: Vec<Root<'r>> = instances.iter().filter_map(Root::of_instance).collect();
    // One with a kubeconfig manages another cluster.
    let local = || {
        kustomizations.iter().filter(|object| KustomizationView::of(object).kube_config.is_none())
    };
    let by_name: HashMap<Name<'_>, &Node> = local().map(|one| (Name::of(one), one)).collect();
    for object in local() {
        let is_known = roots.iter().any(|root| root.name == Name::of(object));
        if !is_known && is_root(object, &by_name) {
            roots.push(Root::of_kustomization(object, sources));
        }
    }
    roots
}

/// Whether nothing on the cluster applies it, or it applies itself, directly or through others.
fn is_root(object: &Node, by_name: &HashMap<Name<'_>, &Node>) -> bool {
    let mut current = object;
    for depth in 0..by_name.len() {
        let Some(parent) = Name::of_parent(current).and_then(|name| by_name.get(&name)) else {
            return depth == 0;
        };
        if Name::of(parent) == Name::of(object) {
            return true;
        }
        current = parent;
    }
    false
}

fn namesake(root: &Root<'_>, wanted: &Root<'_>) -> Diagnostic {
    let cause = format!(
        "{} on the cluster syncs {}, and the config's root of that name syncs {}",
        Identity::of(root.object),
        root.folder(),
        wanted.folder()
    );
    let remedy = "check the context, or give `fleet.url` and `flux.sync` that repository and path";
    Diagnostic::new(FOREIGN_ROOT, cause, remedy).at("flux.sync")
}

fn managed_by(roots: &[Root<'_>], job: &Job, record: &ApplyRecord) -> Diagnostic {
    let mut descriptions = Vec::new();
    for root in roots {
        descriptions.push(format!("{} syncs {}", Identity::of(root.object), root.folder()));
    }
    Diagnostic::new(
        FOREIGN_ROOT,
        format!(
            "another Flux root manages this cluster: {}",
            abbreviate(&descriptions, 5).join(", ")
        ),
        format!(
            "check the context, or take that root over by naming its definition in `flux.from`, or to run beside it, run `{}`",
            record.share_command(&job.cluster.name)
        ),
    )
}
