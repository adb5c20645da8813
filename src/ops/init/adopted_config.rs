//! The spec that `init` writes for a cluster whose root the repository defines.

use super::adoption::Adoption;
use super::options::Options;
use super::origin::Origin;
use super::text::{GIT_SECRET, scalar};
use crate::package::FoundRoot;

const KEY_VARIABLE: &str = "CLUSTER_AGE_KEY";

/// A key of the login Secret, and the variable that has it.
type Variables = &'static [(&'static str, &'static str)];

/// The entries of `charts` at the positions `commented` are written as comments.
pub fn spec(
    adoption: &Adoption,
    root: &FoundRoot,
    commented: &[usize],
    options: &Options,
    origin: &Origin,
) -> String {
    let has_hub = options.delivery().has_hub;
    let mut lines = vec![
        "  fleet:".to_owned(),
        "    # Where this folder is in the repository.".to_owned(),
        format!("    path: {}", scalar(&origin.path)),
    ];
    if let Some(secret) = root.source().secret {
        lines.push(format!(
            "    # For a cluster that has its login already: {{existing: {}}}",
            scalar(secret)
        ));
        lines.push(format!("    auth: {}", login(root, has_hub)));
    }
    if let Some(secret) = &adoption.key_secret {
        lines.push("  cluster:".to_owned());
        if is_for_age(secret) {
            let source = if has_hub {
                format!("copy: {}-age", options.cluster)
            } else {
                format!("env: {{age.agekey: {KEY_VARIABLE}}}")
            };
            lines.push(format!("    keySecretName: {}", scalar(secret)));
            lines.push(format!(
                "    # For a cluster that has its key already: {{existing: {}}}",
                scalar(secret)
            ));
            lines.push(format!("    key: {{{source}}}"));
        } else {
            lines.push(format!("    key: {{existing: {}}}", scalar(secret)));
        }
    }
    lines.push(flux(adoption));
    if !adoption.charts.is_empty() {
        lines.push(
            if commented.len() == adoption.charts.len() { "  # charts:" } else { "  charts:" }
                .to_owned(),
        );
    }
    for (position, chart) in adoption.charts.iter().enumerate() {
        let comment = if commented.contains(&position) { "# " } else { "" };
        lines.push(format!("  {comment}- name: {}", scalar(&chart.name)));
        lines.push(format!("  {comment}  from: {}", scalar(&format!("/{}", chart.from))));
        if chart.is_network {
            lines.push(format!("  {comment}  before: [flux]"));
        }
    }
    lines.join("\n") + "\n"
}

pub fn flux(adoption: &Adoption) -> String {
    format!("  flux:\n    from: {}", scalar(&format!("/{}", adoption.from)))
}

/// The environment variables that `apply` will read.
pub fn variables(adoption: &Adoption) -> Vec<&'static str> {
    let root = adoption.root.as_ref().filter(|root| root.source().secret.is_some());
    let mut names =
        Vec::from_iter(root.into_iter().flat_map(login_variables).map(|(_, name)| *name));
    if adoption.key_secret.as_deref().is_some_and(is_for_age) {
        names.push(KEY_VARIABLE);
    }
    names
}

fn login(root: &FoundRoot, has_hub: bool) -> String {
    let variables = login_variables(root);
    let is_token = variables[0].0 == "password";
    if has_hub {
        let encoding = if is_token { "" } else { ", encoding: base64" };
        return format!("{{copy: {GIT_SECRET}{encoding}}}");
    }
    let pairs = Vec::from_iter(variables.iter().map(|(key, name)| format!("{key}: {name}")));
    let user = if is_token { ", values: {username: git}" } else { "" };
    format!("{{env: {{{}}}{user}}}", pairs.join(", "))
}

fn login_variables(root: &FoundRoot) -> Variables {
    let url = root.source().url.unwrap_or_default();
    if url.starts_with("oci://") {
        &[(".dockerconfigjson", "REGISTRY_LOGIN")]
    } else if url.starts_with("ssh://") {
        &[("identity", "GIT_SSH_KEY"), ("known_hosts", "GIT_KNOWN_HOSTS")]
    } else if root.source.object["spec"]["provider"].text() == "github" {
        &[
            ("githubAppID", "GITHUB_APP_ID"),
            ("githubAppInstallationID", "GITHUB_APP_INSTALLATION_ID"),
            ("githubAppPrivateKey", "GITHUB_APP_PRIVATE_KEY"),
        ]
    } else {
        &[("password", "GIT_TOKEN")]
    }
}

/// Flux's guide calls the Secret with a PGP key `sops-gpg`.
fn is_for_age(secret: &str) -> bool {
    !secret.contains("gpg") && !secret.contains("pgp")
}
