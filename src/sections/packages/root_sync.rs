//! Points Config Sync at the cluster's repository.

use super::config::RootSync;
use crate::api::config_sync::{Auth, Git, MAX_NAME_LENGTH, NAMESPACE, RootSyncSpec};
use crate::api::meta::{Object, ObjectMeta};
use crate::api::names::shorten_to;
use crate::config::checked::text_of;
use crate::diagnostic::FieldPath;
use crate::layout::root_sync_secret;
use crate::plan::{Contribution, Payload, RequiredKeys, Step};
use crate::sections::credentials::SecretUsage;
use crate::sections::plain_http;

const SSH: SecretUsage = SecretUsage::multi_line(RequiredKeys(&[&["ssh"]]));
const TOKEN: SecretUsage = SecretUsage {
    default_keys: &[("username", "username"), ("token", "token")],
    required: RequiredKeys(&[&["username", "token"]]),
};

pub fn plan(section: &RootSync, after: &[String], cluster: &str, contribution: &mut Contribution) {
    let field = FieldPath::from("packages.rootSync");
    let (usage, method) =
        if section.repo.is_ssh() { (SSH, Auth::Ssh) } else { (TOKEN, Auth::Token) };
    if section.repo.is_ssh() && section.auth.is_none() {
        contribution.error(
            field.key("auth"),
            "an SSH URL needs a key",
            "add `auth: {seal: NAME}`, for a Secret with `ssh`",
        );
    }
    if section.auth.is_some() {
        plain_http::check(&section.repo, field.key("repo"), contribution);
    }
    let mut secret_name = root_sync_secret(cluster);
    if let Some(auth) = &section.auth {
        secret_name = auth.name_or(&secret_name);
    }
    let secret = section.auth.as_ref().and_then(|auth| {
        contribution.accept(usage.secret(
            auth,
            ObjectMeta::new(&secret_name, NAMESPACE),
            field.key("auth"),
        ))
    });
    let git = Git {
        repo: section.repo.to_string(),
        branch: section.branch.as_deref().unwrap_or("main").to_owned(),
        dir: text_of(&section.dir),
        auth: if secret.is_some() { method } else { Auth::None },
        secret_ref: secret.is_some().then(|| secret_name.as_str().into()),
        period: "15s",
    };
    let metadata = ObjectMeta::new(&shorten_to(MAX_NAME_LENGTH, cluster.to_owned()), NAMESPACE);
    let object = Object::new(metadata, RootSyncSpec { source_format: "unstructured", git });
    let delivered = contribution.add_secrets("root-sync-", Some((NAMESPACE, after)), secret);
    let after = if delivered.is_empty() { after } else { &delivered };
    contribution.add(Step::new("root-sync", field, after, Payload::object(object)));
}
