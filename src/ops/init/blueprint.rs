//! The blueprint that `init --host porch` writes, and a PackageVariant for it.

use std::path;

use super::options::Options;
use super::origin::Origin;
use super::text::{CONFIG, GIT_SECRET, LOCAL_CONFIG, kptfile, reference, scalar};
use crate::api::flux::DEFAULT_VERSION;
use crate::krm::annotation::INJECTION;
use crate::krm::path::{KPTFILE, join};
use crate::layout::annotation::READINESS_GATE;
use crate::package::{BLUEPRINT_NAME, CONFIG_API_VERSION, CONFIG_KIND, PACKAGE_CONTEXT};

/// With a name like that of a manifest, each clone would have the hub apply it.
pub const VARIANT: &str = "package-variant.example";
pub const DEFAULT_IMAGE: &str = "localhost/bootstrap-cluster:dev";

pub fn files(options: &Options, origin: &Origin, recipient: &str) -> Vec<(&'static str, String)> {
    let folder = path::absolute(&options.dir).unwrap_or_default();
    let name = folder.file_name().map_or("blueprint".into(), |name| name.to_string_lossy());
    let gate = format!("info:\n  readinessGates:\n  - conditionType: {READINESS_GATE}\n");
    let image = options.image.as_deref().unwrap_or(DEFAULT_IMAGE);
    let context = config_map(PACKAGE_CONTEXT) + &format!("data:\n  name: {BLUEPRINT_NAME}\n");
    let site = format!(
        "# A PackageVariant's injector may replace the data. Until it has had its turn, nothing is generated.\n{}    {INJECTION}: optional\ndata: {{}}\n",
        config_map("site")
    );
    let mut files = vec![
        (KPTFILE, kptfile(&name, &gate, Some(image))),
        (CONFIG, config(options, origin, recipient)),
        ("package-context.yaml", context),
        ("site.yaml", site),
        (VARIANT, variant(&name, &options.cluster)),
    ];
    if !options.delivery().has_cluster_folder {
        let comment = "# The cluster syncs this folder. Git keeps no empty one.\n";
        files.push(("manifests/folder.yaml", comment.to_owned() + &config_map("folder")));
    }
    files
}

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{LOCAL_CONFIG}")
}

fn config(options: &Options, origin: &Origin, recipient: &str) -> String {
    let url = scalar(&origin.url);
    let reference = reference(origin);
    let path = scalar(&join(options.directory.as_deref().unwrap_or_default(), "{package}"));
    let delivery = options.delivery();
    let (kind, meaning) = (delivery.kind, delivery.description);
    let (resources, sync) = if delivery.has_cluster_folder {
        ("", "")
    } else {
        (
            "    # Lets the hub's Flux build many clones together. Remove it for Config Sync.\n    resources: []\n",
            "    sync: {path: manifests}\n",
        )
    };
    format!(
        "\
apiVersion: {CONFIG_API_VERSION}
kind: {CONFIG_KIND}
metadata:
  name: bootstrap
{LOCAL_CONFIG}spec:
  # {meaning}
  delivery: {kind}
  cluster:
    nameFrom: packageContext
  # Each site's own values, for `{{vars.NAME}}`.
  varsFrom:
  - configMap: site
  - configMap: {PACKAGE_CONTEXT}
  hub:
    # Every secret in Git is sealed to this key.
    recipients: [{recipient}]
{resources}  fleet:
    # The deployment repository.
    url: {url}
    {reference}
    # Porch keeps a clone in the folder of its name, below the Repository's `directory`.
    path: {path}
    # For a private repository:
    # auth: {{copy: {GIT_SECRET}}}
  flux:
    version: {DEFAULT_VERSION}
    components: [source-controller, kustomize-controller, helm-controller, notification-controller]
{sync}"
    )
}

fn variant(blueprint: &str, cluster: &str) -> String {
    let [blueprint, cluster] = [blueprint, cluster].map(scalar);
    format!(
        "\
# Apply one for each cluster, in the namespace of both Repository objects.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: {cluster}
spec:
  upstream:
    repo: blueprints
    package: {blueprint}
    workspaceName: v1
  downstream:
    repo: fleet
    package: {cluster}
  # Otherwise an upgrade drops the revisions that were made by hand, with their manifests and keys.
  adoptionPolicy: adoptExisting
"
    )
}
