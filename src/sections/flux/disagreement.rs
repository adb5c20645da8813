//! Without `flux.from`, a new cluster comes up with the config's Flux and root, and then applies
//! those of its folder. The two have to be the same.

use indexmap::IndexSet;

use super::cluster_part::ClusterPart;
use super::config::FluxOwner;
use super::settings::Settings;
use crate::api::flux::is_flux_group;
use crate::api::url::{is_same_repository, without_login};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{ObjectExt, path};
use crate::package::{FluxForm, FollowedObject, FoundFlux, FoundRoot};
use crate::sections::repository::Repository;

/// `flux.version` reaches no running cluster.
const UNMANAGED_FLUX: Code = Code::warning("unmanaged-flux");

/// A setting's name, and its values in the folder and in the config.
type Difference = (&'static str, String, String);

/// `folder` is the user's, which the root syncs.
pub fn check(folder: &str, part: &ClusterPart<'_>) -> Option<Diagnostic> {
    let package = part.context.package;
    let layout = part.layout();
    // The rules for folders say why one cannot be read.
    let followed = package.follow(folder).ok()?;
    let flux = FoundFlux::among(&followed.objects).next();
    let of_instance = flux.and_then(|flux| {
        FoundRoot::of_instance(flux.instance_spec(), flux.namespace(), &flux.found.file, package)
            .ok()?
    });
    let is_root = |root: &FoundRoot| root.kustomization().folder() == layout.in_repository(folder);
    let root = of_instance.or_else(|| FoundRoot::among(&followed.objects, layout).filter(is_root));

    let mut differences = flux.map_or(Vec::new(), |flux| of_flux(flux, &followed.objects, part));
    if let Some((root, repository)) = root.as_ref().zip(part.sources.root()) {
        differences.extend(of_root(root, repository, part));
    }
    if differences.is_empty() {
        let is_all_seen = followed.unfollowed.is_empty()
            && !followed.objects.iter().any(|each| is_flux_group(&each.identity().group));
        return if flux.is_none() && is_all_seen { idle_version(folder, part) } else { None };
    }

    let differences = IndexSet::<Difference>::from_iter(differences);
    let list = Vec::from_iter(
        differences.iter().map(|(what, theirs, ours)| format!("{what} ({theirs}, not {ours})")),
    );
    let found = flux.map(|flux| flux.found).or(root.as_ref().map(|root| &root.source))?;
    let cause = format!(
        "the cluster's folder and the config set Flux up differently, in {}",
        list.join(", ")
    );
    let remedy = match flux {
        Some(flux) => {
            let place = if flux.form == FluxForm::Instance { &found.file } else { path::folder(&found.file) };
            format!("write `flux: {{from: /{}}}` in place of what the config repeats", layout.in_repository(place))
        }
        None => "give `fleet` and `flux.sync` the same, or put Flux beside it and name that folder in `flux.from`".to_owned(),
    };
    Some(Diagnostic::new(Code::OTHER_FLUX, cause, remedy).at("flux").in_file(&found.file))
}

fn of_flux(
    flux: FoundFlux<'_>,
    objects: &[FollowedObject],
    part: &ClusterPart<'_>,
) -> Vec<Difference> {
    let theirs = match flux.form {
        FluxForm::Manifests => Settings::of_manifests(flux, objects),
        _ => Settings::of_instance(flux.instance_spec(), flux.namespace()),
    };
    let ours = Settings::of_config(part.section, &part.installation.components());
    if part.section.owner(part.layout()) == FluxOwner::None {
        return differing([("the namespace", theirs.namespace, ours.namespace)]);
    }
    let pairs = theirs.describe().into_iter().zip(ours.describe());
    differing(pairs.filter_map(|((what, theirs), (_, ours))| Some((what, theirs?, ours?))))
}

fn of_root(
    root: &FoundRoot,
    repository: &Repository<'_>,
    part: &ClusterPart<'_>,
) -> Vec<Difference> {
    let layout = part.layout();
    let source = root.source();
    let mut all = vec![
        (
            "the namespace",
            root.kustomization.object.namespace().to_owned(),
            layout.flux_namespace().to_owned(),
        ),
        ("the root's name", root.kustomization.object.name().to_owned(), layout.root().to_owned()),
        ("the revision", source.revision.clone(), repository.revision()),
    ];
    if let Some(url) = source.url.filter(|url| !is_same_repository(url, repository.url)) {
        all.push(("the repository", without_login(url), repository.url.to_owned()));
    }
    if let Some(secret) =
        source.secret.filter(|name| repository.has_login() && !part.lists_secret(name))
    {
        all.push((
            "the login Secret",
            secret.to_owned(),
            repository.login_secret(layout.root(), layout),
        ));
    }
    differing(all)
}

/// A value that is missing, or has a variable, says nothing.
fn differing(all: impl IntoIterator<Item = Difference>) -> Vec<Difference> {
    all.into_iter()
        .filter(|(_, theirs, ours)| theirs != ours && !theirs.is_empty() && !theirs.contains("${"))
        .collect()
}

fn idle_version(folder: &str, part: &ClusterPart<'_>) -> Option<Diagnostic> {
    if part.section.version.is_none() || part.section.owner(part.layout()) != FluxOwner::Cluster {
        return None;
    }
    let cause = format!(
        "Flux is only created, and {folder} does not upgrade it, so no version here ever reaches a running cluster"
    );
    let remedy = "set `flux.owner: hub`, with which the hub or `apply` upgrades it, or put Flux in that folder and name it in `flux.from`";
    Some(Diagnostic::new(UNMANAGED_FLUX, cause, remedy).at("flux.version"))
}
