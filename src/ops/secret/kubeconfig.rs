//! Checks a kubeconfig before it is sealed for the hub, while it can still be read.

use anyhow::{Result, bail};

use crate::workspace::text;
use crate::yaml;

const EXTRACT: &str =
    "write the cluster's own with `kubectl config view --minify --flatten --context NAME`";

/// The fields that name a file, which the hub does not have.
const FILES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

pub fn check(bytes: &[u8]) -> Result<()> {
    let config =
        text::decode(bytes).ok().and_then(|text| yaml::parse(&text).ok()).unwrap_or_default();
    let clusters = config["clusters"].items();
    let users = config["users"].items();
    let has = |field: &str| {
        let parts = clusters
            .iter()
            .map(|each| &each["cluster"])
            .chain(users.iter().map(|each| &each["user"]));
        parts.into_iter().any(|part| !part[field].is_null())
    };
    if clusters.is_empty() {
        bail!("this is not a kubeconfig; {EXTRACT}");
    }
    if clusters.len() > 1 || users.len() > 1 {
        bail!(
            "this kubeconfig has several clusters or users, and the hub would get them all and bootstrap the current one; {EXTRACT}"
        );
    }
    if config["current-context"].text().is_empty() || FILES.into_iter().any(has) {
        bail!(
            "this kubeconfig has no current context, or names a file that the hub lacks; {EXTRACT}"
        );
    }
    if has("exec") || has("auth-provider") {
        bail!(
            "this kubeconfig logs in with a plugin, which Flux does not run; give it a token or a client certificate, or use `cluster.kubeconfigConfigMap`"
        );
    }
    Ok(())
}
