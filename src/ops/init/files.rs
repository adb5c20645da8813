//! The files that `init` writes.

use std::path::PathBuf;

use super::blueprint;
use super::options::{Options, Runner};
use super::origin::Origin;
use super::text::{CONFIG, GIT_SECRET, LOCAL_CONFIG, kptfile, reference, scalar};
use crate::api::flux::DEFAULT_VERSION;
use crate::krm::path::KPTFILE;
use crate::layout::{DeliveryFacts, LISTING, Layout};
use crate::package::{CONFIG_API_VERSION, CONFIG_KIND};

pub fn all(options: &Options, origin: &Origin, recipient: &str) -> Vec<(&'static str, String)> {
    let config = (CONFIG, config(options, origin, recipient));
    match options.runner {
        Runner::Render => vec![config],
        Runner::Kpt => {
            vec![config, (KPTFILE, kptfile(&options.cluster, "", options.image.as_deref()))]
        }
        Runner::Kustomize => vec![config, (LISTING, format!("generators:\n- {CONFIG}\n"))],
        Runner::Porch => blueprint::files(options, origin, recipient),
    }
}

/// The user's folder that an inline cluster syncs.
pub fn synced_folder(options: &Options, origin: &Origin) -> Option<PathBuf> {
    if options.delivery().has_cluster_folder || options.runner == Runner::Porch {
        return None;
    }
    let checkout = origin.checkout.as_ref()?;
    Some(checkout.join(Layout::standard(&options.cluster).cluster_folder()))
}

fn config(options: &Options, origin: &Origin, recipient: &str) -> String {
    let [name, url, path] = [&options.cluster, &origin.url, &origin.path].map(|text| scalar(text));
    let function = match (options.runner, &options.image) {
        (Runner::Kustomize, None) => {
            "    config.kubernetes.io/function: |\n      exec:\n        path: bootstrap-cluster\n"
                .to_owned()
        }
        (Runner::Kustomize, Some(image)) => {
            format!(
                "    config.kubernetes.io/function: |\n      container:\n        image: {}\n",
                scalar(image)
            )
        }
        _ => String::new(),
    };
    let DeliveryFacts { kind: delivery, description: meaning, has_cluster_folder, .. } =
        options.delivery();
    let reference = reference(origin);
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
