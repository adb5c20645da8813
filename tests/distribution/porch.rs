//! The blueprint as it is shipped, cloned with plain kpt. `hosts` replays Porch itself.

use crate::support::command::Cmd;
use crate::support::keys::AgeKey;
use crate::support::podman::{IMAGE, Podman};
use crate::support::repo::Repo;
use crate::support::tools::BINARY;
use crate::support::yaml::{self, elements, text};

const CONFIG: &str = "blueprint/bootstrap.yaml";

/// A repository of blueprints, and the deployment repository that clones from it.
struct Repositories {
    blueprints: Repo,
    fleet: Repo,
    hub_key: AgeKey,
}

impl Repositories {
    /// With the blueprint as it is committed, but for the hub's key.
    fn with_image() -> Self {
        let blueprints = Repo::empty();
        let hub_key = AgeKey::generate();
        blueprints.copy_blueprint("blueprint", &hub_key);
        Self { blueprints, fleet: Repo::empty(), hub_key }
    }

    /// Quicker, where the container makes no difference.
    fn with_binary() -> Self {
        let repositories = Self::with_image();
        let image = format!("image: {IMAGE}");
        repositories.blueprints.replace("blueprint/Kptfile", &image, "exec: bootstrap-cluster");
        repositories
    }

    fn named_by_package_context(self) -> Self {
        self.blueprints.replace(CONFIG, "nameFrom: workloadCluster", "nameFrom: packageContext");
        self.blueprints.remove("blueprint/workload-cluster.yaml");
        self
    }

    fn clone_blueprint(&self, package: &str) {
        self.fleet
            .kpt_get(&self.blueprints, "blueprint", package)
            .arg("--for-deployment")
            .succeeds();
    }

    /// What a PackageVariant's injector does.
    fn inject(&self, package: &str, cluster: &str) {
        let file = format!("{package}/workload-cluster.yaml");
        self.fleet.replace(&file, "clusterName: example", &format!("clusterName: {cluster}"));
    }

    fn cluster_key(&self, package: &str, cluster: &str) -> String {
        let sealed =
            self.fleet.read(&format!("{package}/bootstrap/{cluster}/secrets/fleet-age.yaml"));
        text(&self.hub_key.decrypt(&sealed)["stringData"]["age.agekey"]).to_owned()
    }

    fn sync_path(&self, package: &str, cluster: &str) -> String {
        let hub_part = self.fleet.documents(&format!("{package}/hub/{cluster}.yaml"));
        let sync = yaml::find(&hub_part, "Kustomization", &format!("{cluster}-sync"));
        text(&sync["spec"]["path"]).to_owned()
    }
}

#[test]
fn two_clones_render_with_the_image_unedited_and_never_share_a_key() {
    let podman = Podman::with_image();
    let repositories = Repositories::with_image();
    podman.kpt_render(&repositories.blueprints, "blueprint").succeeds();

    let keys = [("site-a", "edge-01"), ("site-b", "edge-02")].map(|(package, cluster)| {
        repositories.clone_blueprint(package);
        repositories.inject(package, cluster);
        podman.kpt_render(&repositories.fleet, package).succeeds();
        let expected = format!("./{package}/bootstrap/{cluster}/sync");
        assert_eq!(repositories.sync_path(package, cluster), expected);
        repositories.cluster_key(package, cluster)
    });

    assert_ne!(keys[0], keys[1]);
}

#[test]
fn the_package_context_names_the_cluster_and_fills_the_path() {
    let repositories = Repositories::with_binary().named_by_package_context();
    repositories.blueprints.replace(CONFIG, "{package}", "sites/{cluster}");

    repositories.clone_blueprint("edge-01");
    repositories.fleet.kpt_render("edge-01").succeeds();

    let path = repositories.sync_path("edge-01", "edge-01");
    assert_eq!(path, "./sites/edge-01/bootstrap/edge-01/sync");
}

#[test]
fn a_path_is_never_built_from_the_placeholder() {
    let repositories = Repositories::with_binary();
    let fleet = &repositories.fleet;
    // Outside a deployment repository the package context keeps the blueprint's name.
    fleet.kpt_get(&repositories.blueprints, "blueprint", "site-a").succeeds();
    repositories.inject("site-a", "edge-01");

    fleet.kpt_render("site-a").succeeds();

    assert_eq!(repositories.sync_path("site-a", "edge-01"), "./site-a/bootstrap/edge-01/sync");
}

#[test]
fn the_function_needs_no_environment_and_no_arguments() {
    let repositories = Repositories::with_binary();
    repositories.clone_blueprint("edge-01");
    repositories.inject("edge-01", "edge-01");
    let source = ["fn", "source", "edge-01", "--fn-config", "edge-01/bootstrap.yaml"];
    let input = repositories.fleet.tool("kpt").args(source).succeeds().stdout;

    let output = Cmd::ambient(BINARY).env_clear().cwd("/").stdin(input).succeeds();

    let list = yaml::document(&output.stdout);
    let sealed = yaml::find(elements(&list["items"]), "Secret", "fleet-age");
    assert!(repositories.hub_key.can_decrypt(&yaml::stream(std::slice::from_ref(sealed))));
}
