//! The fields of the `argocd` section.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{
    ChartsUrl, Duration, LabelKey, LabelValue, Line, Name, RelativePath, RepositoryUrl, ServerUrl,
    ShortName, checked_text,
};
use crate::config::rules::{Checked, Rule, invalid, line, require};
use crate::config::types::{SecretSource, Values};
use crate::krm::path;
use crate::sections::helm_values::ValuesFrom;

checked_text! {
    RULES:
    UserArn => Rule::Text(user_arn),
    RoleArn => Rule::Text(role_arn),
}

const ARN_REMEDY: &str = "write it like `arn:aws:iam::111122223333:role/NAME`";

fn arn(text: &str) -> Checked {
    let is_valid = match line(text)?.splitn(6, ':').collect::<Vec<_>>()[..] {
        ["arn", _, "iam" | "sts", "", account, resource] => {
            account.len() == 12
                && account.bytes().all(|b| b.is_ascii_digit())
                && !resource.contains(' ')
                && !resource.ends_with('/')
        }
        _ => false,
    };
    require(is_valid, text, "invalid IAM ARN", ARN_REMEDY)
}

fn user_arn(text: &str) -> Checked {
    match arn(text)? {
        arn if arn.contains(":role/") => invalid("this is the ARN of a role", "move it to `roles`"),
        arn => Ok(arn),
    }
}

/// The authenticator sees a role's ARN without its path, so one with a path would never match.
fn role_arn(text: &str) -> Checked {
    match arn(text)?.split_once(":role/") {
        Some((account, role)) => Ok(format!("{account}:role/{}", path::file_name(role))),
        None => invalid("must be the ARN of a role", ARN_REMEDY),
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Argocd {
    /// The namespace of Argo CD, its repositories and its first Application. Default: `argo-cd`.
    pub namespace: Option<ShortName>,
    /// The EKS `aws-auth` ConfigMap, which is then replaced as a whole.
    pub aws_auth: Option<AwsAuth>,
    /// kube-prometheus-stack, which comes first because Argo CD's ServiceMonitors need its CRDs.
    pub prometheus: Prometheus,
    /// The Helm repository of the argo-cd chart, for a mirror.
    pub repo: ChartsUrl,
    /// The version of the argo-cd chart.
    pub version: Line,
    /// Helm values, merged over those of `valuesFrom`.
    pub values: Option<Values>,
    /// ConfigMaps and Secrets with Helm values, merged in order.
    pub values_from: Vec<ValuesFrom>,
    /// Repositories for Argo CD to know.
    pub repositories: Vec<ArgoRepository>,
    /// The Secret for cert-manager's DNS solver.
    pub cert_manager: Option<CertManager>,
    /// The first Application.
    pub application: Option<Application>,
}

impl Default for Argocd {
    fn default() -> Self {
        Argocd {
            namespace: None,
            aws_auth: None,
            prometheus: Prometheus::default(),
            repo: "https://argoproj.github.io/argo-helm".into(),
            version: "10.1.1".into(),
            values: None,
            values_from: Vec::new(),
            repositories: Vec::new(),
            cert_manager: None,
            application: None,
        }
    }
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct AwsAuth {
    /// The IAM roles of all nodes. At least one is needed.
    pub node_roles: Vec<RoleArn>,
    /// Other IAM roles.
    pub roles: Vec<IamMapping<RoleArn>>,
    /// IAM users.
    pub users: Vec<IamMapping<UserArn>>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct IamMapping<A> {
    /// The ARN. A role's path is stripped.
    pub arn: A,
    /// The Kubernetes user name. Default: the last part of the ARN.
    pub username: Option<Line>,
    /// The Kubernetes groups.
    #[serde(default)]
    pub groups: Vec<Line>,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Prometheus {
    /// Whether to install it.
    pub enabled: bool,
    /// The Helm repository of the kube-prometheus-stack chart, for a mirror.
    pub repo: ChartsUrl,
    /// The version of the kube-prometheus-stack chart.
    pub version: Line,
    /// Helm values, merged over those of `valuesFrom`.
    pub values: Option<Values>,
    /// ConfigMaps and Secrets with Helm values, merged in order.
    pub values_from: Vec<ValuesFrom>,
    /// A basic-auth Secret for remote write, for the values to name.
    pub remote_write: Option<RemoteWrite>,
}

impl Default for Prometheus {
    fn default() -> Self {
        Prometheus {
            enabled: true,
            repo: "https://prometheus-community.github.io/helm-charts".into(),
            version: "88.5.3".into(),
            values: None,
            values_from: Vec::new(),
            remote_write: None,
        }
    }
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RemoteWrite {
    /// The Secret's name.
    #[serde(default = "remote_write_secret")]
    pub secret_name: Name,
    /// The user name. Default: the secret source's, or else the cluster's name.
    pub username: Option<Line>,
    /// Where the password comes from. Default key: `password`.
    pub password: SecretSource,
}

fn remote_write_secret() -> Name {
    "prometheus-remote-write-basic-auth".into()
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ArgoRepository {
    /// Its name in Argo CD.
    pub name: Line,
    /// What it contains.
    #[serde(rename = "type", default)]
    pub kind: RepositoryKind,
    /// Its URL, as Applications write it.
    pub url: RepositoryUrl,
    /// Its credentials. Default keys: `username` and `password`.
    pub auth: Option<SecretSource>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum RepositoryKind {
    #[default]
    Git,
    Helm,
    Oci,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CertManager {
    /// Where the Cloudflare API token comes from. Default keys: `{api-token: token}`.
    pub cloudflare_token: SecretSource,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Application {
    /// Its name.
    #[serde(default = "application_name")]
    pub name: Name,
    /// Its AppProject, which must exist. Default: `default`.
    pub project: Option<Name>,
    /// Where it deploys.
    #[serde(default)]
    pub destination: Destination,
    /// The Helm or Git repository.
    #[serde(rename = "repoURL")]
    pub repo_url: RepositoryUrl,
    /// The chart, in a Helm repository.
    pub chart: Option<Line>,
    /// The folder, in a Git repository.
    pub path: Option<RelativePath>,
    /// The chart's version, or a Git revision. Default: `HEAD`; a chart needs it.
    pub target_revision: Option<Line>,
    /// Helm values, as a map or as YAML text.
    pub values: Option<HelmValues>,
    /// The Helm release's name. Default: the Application's.
    pub release_name: Option<ShortName>,
    /// Argo CD's sync policy. Default: automated, with `CreateNamespace` and `ServerSideApply`.
    pub sync_policy: Option<SyncPolicy>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Destination {
    /// A cluster's API server. Default: the cluster that runs Argo CD.
    pub server: Option<ServerUrl>,
    /// In place of `server`: the cluster's name in Argo CD.
    pub name: Option<Line>,
    /// The namespace for objects that name none. Default: `argo-cd`.
    pub namespace: Option<ShortName>,
}

fn application_name() -> Name {
    "cluster-services".into()
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(untagged)]
pub enum HelmValues {
    Map(Values),
    Text(String),
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct SyncPolicy {
    /// Syncs without being asked.
    pub automated: Option<Automated>,
    /// Options such as `ServerSideApply=true`.
    pub sync_options: Option<Vec<Line>>,
    /// Tries a failed sync again.
    pub retry: Option<Retry>,
    /// Metadata for the namespace that `CreateNamespace` makes.
    pub managed_namespace_metadata: Option<NamespaceMetadata>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Automated {
    /// Switches automated syncs on or off.
    pub enabled: Option<bool>,
    /// Deletes what is removed from the source.
    pub prune: Option<bool>,
    /// Undoes changes made on the cluster.
    pub self_heal: Option<bool>,
    /// Allows a sync that leaves no resources.
    pub allow_empty: Option<bool>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Retry {
    /// How often to try; a negative number means no limit.
    pub limit: Option<i64>,
    /// Tries with the newest revision.
    pub refresh: Option<bool>,
    /// How long to wait between tries.
    pub backoff: Option<Backoff>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Backoff {
    /// The first wait.
    pub duration: Option<Duration>,
    /// What each wait is multiplied by.
    pub factor: Option<u32>,
    /// The longest wait.
    pub max_duration: Option<Duration>,
}

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct NamespaceMetadata {
    /// Its labels.
    pub labels: Option<IndexMap<LabelKey, LabelValue>>,
    /// Its annotations.
    pub annotations: Option<IndexMap<LabelKey, String>>,
}
