//! The files that `init` writes.

use std::path::PathBuf;

use super::options::{Options, Runner};
use super::origin::Origin;
use crate::api::flux::DEFAULT_VERSION;
use crate::krm::path::KPTFILE;
use crate::layout::{DeliveryFacts, LISTING, Layout, annotation};
use crate::package::{CONFIG_API_VERSION, CONFIG_KIND};
use crate::yaml;

pub const OCI_TAG: &str = "latest";
pub const CONFIG: &str = "bootstrap.yaml";
pub const GIT_SECRET: &str = "fleet-git";
const LOCAL_CONFIG: &str = "  annotations:\n    config.kubernetes.io/local-config: \"true\"\n";

fn scalar(text: &str) -> String {
    yaml::to_yaml(&text.into()).trim_end().to_owned()
}

pub fn all(options: &Options, origin: &Origin, recipient: &str) -> Vec<(&'static str, String)> {
    let mut files = vec![(CONFIG, config(options, origin, recipient))];
    let kptfile = |rest: &str| {
        format!(
            "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: {}\n{LOCAL_CONFIG}{rest}    configPath: {CONFIG}\n",
            scalar(&options.cluster)
        )
    };
    files.extend(match options.runner {
        Runner::Render => None,
        Runner::Kpt => Some((KPTFILE, kptfile("pipeline:\n  mutators:\n  - exec: bootstrap-cluster\n"))),
        Runner::Porch => {
            let gate = format!("info:\n  readinessGates:\n  - conditionType: {}\n", annotation::READINESS_GATE);
            Some((KPTFILE, kptfile(&(gate + "pipeline:\n  mutators:\n  # Name the image as you pushed it.\n  - image: localhost/bootstrap-cluster:dev\n"))))
        }
        Runner::Kustomize => Some((LISTING, format!("generators:\n- {CONFIG}\n"))),
    });
    files
}

/// The user's folder that an inline cluster syncs.
pub fn synced_folder(options: &Options, origin: &Origin) -> Option<PathBuf> {
    if options.delivery().has_cluster_folder {
        return None;
    }
    let checkout = origin.checkout.as_ref()?;
    Some(checkout.join(Layout::standard(&options.cluster).cluster_folder()))
}

fn config(options: &Options, origin: &Origin, recipient: &str) -> String {
    let [name, url, path] = [&options.cluster, &origin.url, &origin.path].map(|text| scalar(text));
    let function = if options.runner == Runner::Kustomize {
        "    config.kubernetes.io/function: |\n      exec:\n        path: bootstrap-cluster\n"
    } else {
        ""
    };
    let DeliveryFacts { kind: delivery, description: meaning, has_cluster_folder, .. } =
        options.delivery();
    let reference = match &origin.branch {
        Some(branch) => format!("branch: {}", scalar(branch)),
        None => format!("tag: {OCI_TAG}"),
    };
    let auth = if options.seals_credentials() { "seal" } else { "copy" };
    let sync = if has_cluster_folder {
        String::new()
    } else {
        format!(
            "    # The folder of yours that the cluster syncs.\n    sync: {{path: \"/{}\"}}\n",
            Layout::standard("{cluster}").cluster_folder()
        )
    };
    format!(
        "\
apiVersion: {CONFIG_API_VERSION}
kind: {CONFIG_KIND}
metadata:
  name: {name}
{LOCAL_CONFIG}{function}spec:
  # {meaning}
  delivery: {delivery}
  hub:
    # Every secret in Git is sealed to this key.
    recipients: [{recipient}]
  fleet:
    url: {url}
    {reference}
    # Where this folder is in the repository.
    path: {path}
    # For a private repository:
    # auth: {{{auth}: {GIT_SECRET}}}
  flux:
    version: {DEFAULT_VERSION}
    components: [source-controller, kustomize-controller, helm-controller, notification-controller]
{sync}"
    )
}
