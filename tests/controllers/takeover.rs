//! A cluster that ran Flux before the config named it.

use crate::lab::{FLUX, FLUX_VERSION, Lab, Order, claim, names, put_git_login, root};
use crate::support::flux_manifests;
use crate::support::repo::Repo;
use crate::support::servers::forge::{PRIVATE, Repository};
use crate::support::yaml;

#[test]
fn a_root_of_flux_bootstrap_is_never_repointed() {
    let lab = Lab::new("flux: {owner: none, artifact: null, version: null}");
    // In a repository of its own, so that no render can see the root.
    let repository = Repository::create(PRIVATE);
    let checkout = Repo::empty();
    let objects = root(&repository.url, FLUX, "./clusters/edge-01");
    checkout.write("clusters/edge-01/flux-system/gotk-sync.yaml", yaml::stream(&objects));
    checkout.write("clusters/edge-01/data.yaml", yaml::stream(&[claim("data")]));
    repository.push(&checkout);
    lab.cluster().apply(&flux_manifests::for_version(FLUX_VERSION));
    put_git_login(lab.cluster(), FLUX);
    lab.cluster().apply_objects(&objects);
    lab.wait_until("the root has applied its claim", || !lab.claims().is_empty());
    let claims = lab.claims();
    assert_eq!(names(&claims), ["data"]);
    let spec = |kind| lab.cluster().get(kind, FLUX, FLUX)["spec"].take();
    let specs = ["gitrepository", "kustomization"].map(spec);

    lab.fleet.set("flux: {sync: {name: flux-system}}");
    lab.render();
    lab.connect_hub();
    lab.wait_for_attempt("edge-01-sync");
    lab.push(Order::HubFirst);
    assert_eq!(["gitrepository", "kustomization"].map(spec), specs);
    assert_eq!(lab.claims(), claims);
}
