//! The files that `init` writes.

use std::path::PathBuf;

use super::adoption::Adoption;
use super::hub::Hub;
use super::options::{Login, Options, Runner};
use super::origin::Origin;
use super::text::{CONFIG, GIT_SECRET, LOCAL_CONFIG, kptfile, reference, scalar};
use super::{adopted_config, blueprint, hub_config};
use crate::api::flux::DEFAULT_VERSION;
use crate::diagnostic::Diagnostic;
use crate::krm::path::KPTFILE;
use crate::layout::{DeliveryFacts, LISTING, Layout};
use crate::ops::secret::accept_kubeconfig;
use crate::package::{CONFIG_API_VERSION, CONFIG_KIND, FoundRoot};
use crate::secrets::Draft;

/// What a new package is made from.
pub struct Contents<'c> {
    pub options: &'c Options,
    pub origin: &'c Origin,
    pub adoption: Option<&'c Adoption>,
    pub hub: Option<&'c Hub>,
    /// The positions of the adoption's charts that the config has only as comments.
    pub commented_charts: Vec<usize>,
}

impl Contents<'_> {
    pub fn adopted_root(&self) -> Option<(&Adoption, &FoundRoot)> {
        self.adoption.and_then(|adoption| Some((adoption, adoption.root.as_ref()?)))
    }
}

pub fn all(contents: &Contents<'_>, recipient: &str) -> Vec<(&'static str, String)> {
    let Contents { options, origin, .. } = *contents;
    let config = (CONFIG, config(contents, recipient));
    match options.runner {
        Runner::Render => vec![config],
        Runner::Kpt => {
            vec![config, (KPTFILE, kptfile(&options.cluster, "", options.image.as_deref()))]
        }
        Runner::Kustomize => vec![config, (LISTING, format!("generators:\n- {CONFIG}\n"))],
        Runner::Porch => blueprint::files(options, origin, recipient),
    }
}

/// The secret sources that the config names.
pub fn secrets(Contents { options, hub, .. }: &Contents<'_>) -> Result<Vec<Draft>, Diagnostic> {
    let mut secrets = Vec::from_iter(hub.and_then(|hub| hub.login.clone()));
    if let Some(Login { username, token }) = &options.login {
        let mut login = Draft::new(GIT_SECRET);
        login.set("username", username.as_bytes());
        login.set("password", token.expose());
        secrets.push(login);
    }
    if let Some(kubeconfig) = &options.kubeconfig {
        let mut secret = Draft::new(&hub_config::kubeconfig_name(&options.cluster));
        secret
            .set(Layout::standard(&options.cluster).default_kubeconfig().key, kubeconfig.expose());
        accept_kubeconfig(&mut secret, &[])?;
        secrets.push(secret);
    }
    Ok(secrets)
}

/// The user's folder that an inline cluster syncs.
pub fn synced_folder(
    contents @ Contents { options, origin, .. }: &Contents<'_>,
) -> Option<PathBuf> {
    if contents.adopted_root().is_some()
        || options.delivery().has_cluster_folder
        || options.runner == Runner::Porch
    {
        return None;
    }
    let checkout = origin.checkout.as_ref()?;
    Some(checkout.join(Layout::standard(&options.cluster).cluster_folder()))
}

fn config(contents: &Contents<'_>, recipient: &str) -> String {
    let Contents { options, origin, adoption, hub, .. } = *contents;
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
    let head = format!(
        "apiVersion: {CONFIG_API_VERSION}\nkind: {CONFIG_KIND}\nmetadata:\n  name: {name}\n{LOCAL_CONFIG}{function}spec:\n  # {meaning}\n  delivery: {delivery}\n"
    );
    if let Some((adoption, root)) = contents.adopted_root() {
        return head
            + &adopted_config::spec(adoption, root, &contents.commented_charts, options, origin);
    }
    let flux = adoption.map_or_else(
|| format!("  flux:\n    version: {DEFAULT_VERSION}\n    components: [source-controller, kustomize-controller, helm-controller, notification-controller]"),
adopted_config::flux);
    if let Some(hub) = hub {
        return format!(
            "{head}{}{flux}\n{}",
            hub_config::access(hub, options, origin),
            hub_config::clusters(hub, options)
        );
    }
    let reference = reference(origin);
    let auth = if options.login.is_some() { "" } else { "# For a private repository:\n    # " };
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
{head}  hub:
    # Every secret in Git is sealed to this key.
    recipients: [{recipient}]
  fleet:
    url: {url}
    {reference}
    # Where this folder is in the repository.
    path: {path}
    {auth}auth: {{seal: {GIT_SECRET}}}
{flux}
{sync}"
    )
}
