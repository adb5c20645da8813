//! Checks a kubeconfig before it is sealed for the hub, while it can still be read.

use crate::api::names::short_hash;
use crate::diagnostic::{Code, Diagnostic, Problem};
use crate::krm::ObjectExt;
use crate::layout::{KUBECONFIG_STEP, annotation};
use crate::ops::load::PlannedPackage;
use crate::plan::PlannedCluster;
use crate::secrets::Draft;
use crate::workspace::text;
use crate::yaml::{self, Node};

const EXTRACT: &str =
    "write the cluster's own with `kubectl config view --minify --flatten --context NAME`";

/// The fields that name a file, which the hub does not have.
const FILES: [&str; 4] = ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

fn check(config: &Node) -> Result<(), Problem> {
    let clusters = config["clusters"].items();
    let users = config["users"].items();
    let has = |field: &str| {
        let mut parts = clusters
            .iter()
            .map(|each| &each["cluster"])
            .chain(users.iter().map(|each| &each["user"]));
        parts.any(|part| !part[field].is_null())
    };
    let (cause, remedy) = if clusters.is_empty() {
        ("this is not a kubeconfig", EXTRACT)
    } else if clusters.len() > 1 || users.len() > 1 {
        (
            "this kubeconfig has several clusters or users, and the hub would get them all and bootstrap the current one",
            EXTRACT,
        )
    } else if config["current-context"].text().is_empty() || FILES.into_iter().any(has) {
        ("this kubeconfig has no current context, or names a file that the hub lacks", EXTRACT)
    } else if has("exec") || has("auth-provider") {
        (
            "this kubeconfig logs in with a plugin, which Flux does not run",
            "give it a token or a client certificate, or use `cluster.kubeconfigConfigMap`",
        )
    } else {
        return Ok(());
    };
    Err(Problem { cause, remedy })
}

/// The secret source with the cluster's kubeconfig, if the hub gets that from Git.
pub fn source_of(planned: &PlannedCluster) -> Option<&str> {
    let step = planned.plan.steps.iter().find(|step| step.name == KUBECONFIG_STEP)?;
    step.secrets().first()?.secret_sources().pop().map(|(name, _)| name)
}

/// Checks such a Secret, and notes its server in it. `others` are those of the package's other clusters.
pub fn accept(draft: &mut Draft, others: &[Server]) -> Result<(), Diagnostic> {
    let invalid = |cause: &str, remedy: &str| Diagnostic::new(Code::INVALID_SECRET, cause, remedy);
    let [value] = &draft.values()[..] else {
        return Err(invalid(
            "a kubeconfig's Secret has one key",
            "give the key that it has, which is `value` by default",
        ));
    };
    let config = parse(value.expose());
    check(&config).map_err(|problem| invalid(problem.cause, problem.remedy))?;
    let cluster = &config["clusters"].items()[0]["cluster"];
    let digest = short_hash(&yaml::to_json(&Node::of(
        &["server", "tls-server-name", "proxy-url"].map(|key| cluster[key].text()),
    )));
    if let Some(other) =
        others.iter().find(|other| other.digest == digest && other.source != draft.name())
    {
        let cause = format!(
            "this kubeconfig leads to the same server as {}, and two clusters' steps would overwrite each other there",
            other.source
        );
        return Err(invalid(&cause, "check the file"));
    }
    draft.annotate(annotation::SERVER, &digest);
    Ok(())
}

/// Where a sealed kubeconfig leads, which can be compared with no key.
#[derive(Clone)]
pub struct Server {
    source: String,
    digest: String,
}

pub fn servers_of(planned: &PlannedPackage<'_>) -> Vec<Server> {
    let server = |each: &PlannedCluster| {
        let source = source_of(each)?;
        let secret = each.cluster().find_secret_source(source, planned.package)?;
        Some(Server {
            source: source.to_owned(),
            digest: secret.annotation(annotation::SERVER)?.to_owned(),
        })
    };
    planned.clusters.iter().filter_map(server).collect()
}

fn parse(bytes: &[u8]) -> Node {
    text::decode(bytes).ok().and_then(|text| yaml::parse(&text).ok()).unwrap_or_default()
}
