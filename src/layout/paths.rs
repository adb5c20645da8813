//! The paths of generated files, relative to the package.

use super::names::{ProfileKind, osm};
use super::scheme::{Layout, Scheme};
use crate::api::flux;
use crate::api::names::shorten;
use crate::krm::{Identity, path};

/// The `kustomization.yaml` that lists what the hub applies.
pub const LISTING: &str = "kustomization.yaml";
/// The comments that mark the listing's lines as ours, other than those for generated files.
pub const RESOURCE_COMMENT: &str = "from hub.resources";
pub const SUBPACKAGE_COMMENT: &str = "subpackage";

pub const HUB: &str = "hub";
/// Has a folder for each cluster, and in that one for each step.
pub const STEPS: &str = "bootstrap";
const CLUSTERS: &str = "clusters";
const PROFILES: &str = "profiles";
/// No cluster can have this name.
pub const SHARED_RULES: &str = "profiles/_shared";
/// Has the generated Secrets that nothing applies from their file.
pub const KEYS: &str = "keys";
/// A blueprint's digests of its sealed files.
pub const SEALED_VERSIONS: &str = "keys/blueprint.digests.yaml";

impl Layout {
    /// A folder from the root of the fleet repository. It starts at the package, or with `/`.
    pub fn in_repository(&self, folder: &str) -> String {
        path::join(if folder.starts_with('/') { "" } else { &self.package_path }, folder)
    }

    /// The same folder from the package, which may start with `..`.
    pub fn in_package(&self, folder: &str) -> String {
        let relative = path::relative(&self.in_repository(""), &self.in_repository(folder));
        if relative.is_empty() { ".".to_owned() } else { relative }
    }

    /// Whether the hub reaches the hub files through the package's listing. OSM's syncs their folder.
    pub fn hub_syncs_package(&self) -> bool {
        self.choose(self.delivery.has_listing, false)
    }

    fn hub_folder(&self) -> String {
        match &self.scheme {
            Scheme::Standard { .. } => HUB.to_owned(),
            Scheme::Osm { project, management_cluster, .. } => {
                let rest = format!("managed-resources/{management_cluster}/{}", self.cluster);
                path::join(project, &rest)
            }
        }
    }

    /// The file with the Kustomizations of the cluster's steps.
    pub fn hub_file(&self) -> String {
        let name = self.choose::<fn(&str) -> String>(file_name, osm_hub_file_name);
        [self.hub_folder(), name(&self.cluster)].join("/")
    }

    /// The file of a Secret that belongs to the hub part.
    pub fn hub_secret_file(&self, name: &str) -> String {
        format!("{}/{name}.yaml", self.hub_folder())
    }

    pub fn steps_folder(&self) -> String {
        format!("{STEPS}/{}", self.cluster)
    }

    pub fn step_folder(&self, step: &str) -> String {
        [STEPS, &self.cluster, step].join("/")
    }

    /// A step's objects share one file, except that each Namespace has its own.
    pub fn step_object_file(&self, step: &str, object: &Identity) -> String {
        let stem = if object.is("", "Namespace") { &object.name } else { step };
        [self.step_folder(step), file_name(stem)].join("/")
    }

    /// A Secret has a file to itself, since sops keeps one MAC for each file.
    pub fn step_secret_file(&self, step: &str, secret: &Identity) -> String {
        let name = match secret.namespace.as_str() {
            flux::NAMESPACE => file_name(&secret.name),
            namespace => file_name(&format!("{namespace}_{}", secret.name)),
        };
        [self.step_folder(step), name].join("/")
    }

    /// The file of the Secrets that a step copies from the hub.
    pub fn step_copy_file(&self, step: &str) -> String {
        [&self.step_folder(step), "secret.yaml"].join("/")
    }

    /// It is in no step's folder, so nothing applies it.
    pub fn record_file(&self) -> String {
        format!("{}/removed.yaml", self.steps_folder())
    }

    pub fn empty_step_file(&self, step: &str) -> String {
        format!("{}/{LISTING}", self.step_folder(step))
    }

    /// The folder that the cluster's root Kustomization syncs.
    pub fn cluster_folder(&self) -> String {
        [CLUSTERS, &self.cluster].join("/")
    }

    pub fn cluster_file(&self, stem: &str) -> String {
        [self.cluster_folder(), file_name(stem)].join("/")
    }

    /// The file for an entry of `flux.sources`.
    pub fn source_file(&self, entry: &str) -> String {
        self.cluster_file(&format!("{entry}-repo"))
    }

    pub fn profile_folder(&self, kind: ProfileKind) -> String {
        let Scheme::Osm { project, profile_folders, .. } = &self.scheme else {
            return [&user_profiles_folder(&self.cluster), kind.name()].join("/");
        };
        if let Some(folder) = &profile_folders[kind as usize] {
            return folder.clone();
        }
        let folder = match kind {
            ProfileKind::InfraControllers => "infra-controller-profiles",
            ProfileKind::InfraConfigs => "infra-config-profiles",
            ProfileKind::ManagedResources => "managed-resources",
            ProfileKind::Apps => "app-profiles",
        };
        path::join(project, &format!("{folder}/{}", self.cluster))
    }

    pub fn profile_marker_file(&self, kind: ProfileKind) -> String {
        [&self.profile_folder(kind), "profile.yaml"].join("/")
    }

    pub fn sops_config_file(&self) -> String {
        [&user_profiles_folder(&self.cluster), ".sops.yaml"].join("/")
    }

    /// The `.sops.yaml` for all clusters that sync `folder`, unless its path is this cluster's own.
    /// In the folder itself, it could overwrite a file of the user's that kpt does not show.
    pub fn shared_sops_config_file(&self, folder: &str) -> Option<String> {
        let mut parts = folder.split('/').map(|part| if part == ".." { "_" } else { part });
        let is_own = parts.clone().any(|part| part == self.cluster);
        (!is_own)
            .then(|| format!("{SHARED_RULES}/{}/.sops.yaml", Vec::from_iter(&mut parts).join("/")))
    }

    /// Where a built Secret is kept if no step has a folder.
    pub fn stored_secret_file(&self, secret: &Identity) -> String {
        let stem = format!("{}_{}_{}", self.cluster, secret.namespace, secret.name);
        format!("{KEYS}/{}", file_name(&stem))
    }

    /// Where a generated key is kept if no step has a folder, or while the config does not use it.
    pub fn stored_key_file(&self) -> String {
        format!("{KEYS}/{}", file_name(&self.cluster))
    }
}

/// The folder of a cluster's default profiles in the standard layout.
pub fn user_profiles_folder(cluster: &str) -> String {
    [PROFILES, cluster].join("/")
}

/// No generated file may be mistaken for the `kustomization.yaml` of its folder, or have a name that
/// Flux's sources leave out.
fn file_name(stem: &str) -> String {
    match stem {
        "kustomization" | "cloudbuild" => format!("{stem}_.yaml"),
        _ => [&shorten(stem.to_owned()), ".yaml"].concat(),
    }
}

fn osm_hub_file_name(cluster: &str) -> String {
    format!("cluster-bootstrap-{cluster}.yaml")
}

fn osm_key_file_name(cluster: &str) -> String {
    format!("{}.yaml", osm::hub_key_secret(cluster))
}

/// Whether syncing `folder` would apply files that were generated for something else.
pub fn is_reserved_folder(folder: &str) -> bool {
    [".", HUB, STEPS, CLUSTERS, PROFILES, KEYS].contains(&folder)
        || folder.split('/').all(|part| part == "..")
        || path::below(folder, STEPS).is_some()
}

/// Whether `file` is in the standard layout's hub folder.
pub fn is_hub_file(file: &str) -> bool {
    path::folder(file) == HUB
}

/// Whether some layout, in this or an earlier release, has a hub file of `cluster` at this path.
pub fn may_be_hub_file_of(cluster: &str, file: &str) -> bool {
    let folder = path::folder(file);
    let name = path::file_name(file).to_owned();
    let is_in_osm_folder = folder.contains("managed-resources/")
        && path::file_name(folder) == cluster
        && !file.contains("://");
    (folder == HUB && [file_name(cluster), format!("{cluster}.yaml")].contains(&name))
        || (is_in_osm_folder
            && [osm_hub_file_name(cluster), osm_key_file_name(cluster)].contains(&name))
}

/// Paths of which one exists if `cluster` has been rendered.
pub fn traces_of(cluster: &str) -> [String; 3] {
    let layout = Layout::standard(cluster);
    [layout.steps_folder(), layout.hub_file(), layout.stored_key_file()]
}

/// Whether `file` is among some cluster's default profiles in the standard layout.
pub fn is_profile_file(file: &str) -> bool {
    path::below(file, PROFILES).is_some_and(|rest| rest.contains('/'))
}

/// The cluster whose root Kustomization or steps would sync `file`.
pub fn cluster_of_file(file: &str) -> Option<&str> {
    Some(path::below(file, CLUSTERS).or(path::below(file, STEPS))?.split_once('/')?.0)
}

/// Whether some layout keeps the generated key of `cluster` in `file`, if its Secret has this name.
pub fn is_key_file(cluster: &str, secret: &str, file: &str) -> bool {
    let standard = Layout::standard(cluster);
    let in_step = path::below(file, &standard.steps_folder()).is_some()
        && path::file_name(file) == file_name(secret);
    in_step
        || file == standard.stored_key_file()
        || file.ends_with(&format!("/{cluster}/{secret}.yaml"))
}

/// The package that has `file` as the hub file, the stored key or a step's file of `cluster`.
pub fn package_of_file<'f>(cluster: &str, file: &'f str) -> Option<&'f str> {
    let folder = path::folder(file);
    let is_ours = [HUB, KEYS].contains(&path::file_name(folder))
        && path::file_name(file) == file_name(cluster);
    let in_step = || {
        let steps = path::folder(folder);
        (path::file_name(steps) == cluster && path::file_name(path::folder(steps)) == STEPS)
            .then(|| path::folder(path::folder(steps)))
    };
    is_ours.then(|| path::folder(folder)).or_else(in_step)
}
