//! The config of a package whose hub is known.

use super::hub::Hub;
use super::options::{Options, Runner};
use super::origin::Origin;
use super::text::scalar;
use crate::api::flux::NAMESPACE;
use crate::layout::Layout;
use crate::yaml::{self, Node};

/// The fields `hub` and `fleet`.
pub fn access(hub: &Hub, options: &Options, origin: &Origin) -> String {
    // kpt shows a function nothing outside its package.
    let keys = match &hub.key_file {
        Some(file) if options.runner == Runner::Render => format!(
            "    # Every secret in Git is sealed to the hub's key, and to those who can read that.\n    keyFrom: {}",
            scalar(&format!("/{file}"))
        ),
        _ => format!(
            "    # Every secret in Git is sealed to these keys. The last is the hub's own.\n    recipients: [{}]",
            hub.recipients.join(", ")
        ),
    };
    let source = &hub.source;
    let mut fleet = hub.fleet.clone();
    fleet.set("path", origin.path.as_str());
    let fleet: String = yaml::to_yaml(&Node::pairs([("fleet", fleet)]))
        .lines()
        .map(|line| format!("  {line}\n"))
        .collect();
    format!(
        "  hub:\n{keys}\n    decryptionSecret: {}\n    sourceRef: {{kind: {}, name: {}, namespace: {}}}\n{fleet}",
        scalar(&hub.key_secret),
        source.kind,
        scalar(&source.name),
        scalar(&source.namespace)
    )
}

/// The fields `groups` and `clusters`.
pub fn clusters(hub: &Hub, options: &Options) -> String {
    let mut shared = String::new();
    if hub.source.namespace != NAMESPACE {
        shared += &format!("      namespace: {}\n", scalar(&hub.source.namespace));
    }
    shared += match options.kubeconfig {
        Some(_) => {
            "      # `bootstrap-cluster secret set NAME-kubeconfig value=@FILE` seals a cluster's kubeconfig.\n      "
        }
        None => "      # For the hub to get each kubeconfig from Git:\n      # ",
    };
    format!(
        "  groups:\n    all:\n      matchLabels: {{}}\n{shared}kubeconfigSecret: {{from: {{seal: \"{}\"}}}}\n  clusters:\n  - name: {}\n",
        kubeconfig_name("{cluster}"),
        scalar(&options.cluster)
    )
}

pub fn kubeconfig_name(cluster: &str) -> String {
    Layout::standard(cluster).default_kubeconfig().secret
}
