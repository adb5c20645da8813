//! A repository as a Flux source, with the Secrets that it reads.

use std::sync::Arc;

use super::credentials::SecretUsage;
use super::plain_http;
use super::repository::{GITHUB_APP_KEY, Repository};
use crate::api::core::PULL_SECRET_TYPE;
use crate::api::flux::WATCH;
use crate::api::meta::{Object, ObjectMeta, Resource};
use crate::api::source::{
    Access, CA_KEY, GitRepositorySpec, OciRepositorySpec, OidcIdentity, Verification, ignore_rules,
};
use crate::config::types::{Provider, SecretSource, Verify};
use crate::layout::Layout;
use crate::plan::{Contribution, Origin, RequiredKeys, Secret};

const SSH_KEYS: RequiredKeys = RequiredKeys(&[&["identity", "known_hosts"]]);
const GITHUB_APP_KEYS: [&[&str]; 2] = [
    &["githubAppID", "githubAppInstallationID", GITHUB_APP_KEY],
    &["githubAppID", "githubAppInstallationOwner", GITHUB_APP_KEY],
];
const HTTPS_KEYS: RequiredKeys = RequiredKeys(&[
    &["username", "password"],
    &["bearerToken"],
    &[CA_KEY],
    &["caFile"],
    &["tls.crt", "tls.key"],
    GITHUB_APP_KEYS[0],
    GITHUB_APP_KEYS[1],
]);

/// How one source reaches its repository.
#[derive(Default)]
pub struct Connection {
    pub access: Access,
    pub secrets: Vec<Secret>,
}

impl Repository<'_> {
    /// For the source `name` in `namespace`.
    pub fn connection(
        &self,
        name: &str,
        namespace: &str,
        layout: &Layout,
        contribution: &mut Contribution,
    ) -> Connection {
        let secret = self.login_secret(name, layout);
        let mut connection = self.connection_without_login(name, namespace, layout, contribution);
        connection.access.secret_ref = self.has_login().then(|| secret.as_str().into());
        connection
            .secrets
            .splice(..0, self.login(self.fields.auth, &secret, namespace, contribution));
        connection
    }

    /// The name of the Secret with the credentials of the source `name`.
    pub fn login_secret(&self, name: &str, layout: &Layout) -> String {
        // A Secret's type cannot change, so the two kinds of credentials have different names.
        let default = if self.is_oci() {
            layout.source_secret(name, "registry")
        } else {
            layout.auth_secret(name)
        };
        self.fields.auth.map_or(default.clone(), |auth| auth.name_or(&default))
    }

    pub fn connection_without_login(
        &self,
        name: &str,
        namespace: &str,
        layout: &Layout,
        contribution: &mut Contribution,
    ) -> Connection {
        let fields = &self.fields;
        let metadata = |purpose: &str| {
            ObjectMeta::new(&layout.source_secret(name, purpose), namespace).labelled(WATCH)
        };
        let public = |purpose: &str, key: &'static str| {
            Secret::new(metadata(purpose), Origin::Public, self.field.key(key))
        };
        let ca = match fields.ca_bundle {
            Some(ca) if self.is_oci() => {
                Some(public("ca", "caBundle").with_public(CA_KEY, ca, false))
            }
            _ => None,
        };
        let proxy = fields.proxy.and_then(|proxy| {
            let metadata = ObjectMeta::new(&layout.proxy_secret(name), namespace).labelled(WATCH);
            let secret = match &proxy.auth {
                Some(auth) => contribution.accept(SecretUsage::BASIC_AUTH.secret(
                    auth,
                    metadata,
                    self.field.key("proxy").key("auth"),
                ))?,
                None => Secret::new(metadata, Origin::Public, self.field.key("proxy")),
            };
            Some(secret.with_public("address", &proxy.address, false))
        });
        let keys = fields.verify.filter(|verify| !verify.keys.is_empty()).map(|verify| {
            let ending = if self.is_oci() { "pub" } else { "asc" };
            let add = |secret: Secret, (number, key): (u32, &_)| {
                secret.with_public(format!("key{number}.{ending}"), key, false)
            };
            (1..).zip(verify.keys.iter().map(|key| &**key)).fold(public("verify", "verify"), add)
        });
        let reference = |secret: &Option<Secret>| {
            secret.as_ref().map(|secret| secret.metadata.name.as_str().into())
        };
        let access = Access {
            provider: self.provider.map(Into::into),
            secret_ref: None,
            cert_secret_ref: reference(&ca),
            proxy_secret_ref: reference(&proxy),
            verify: fields.verify.map(|verify| Verification {
                secret_ref: reference(&keys),
                ..self.verification(verify)
            }),
            ignore: (!fields.ignore.is_empty())
                .then(|| ignore_rules(fields.ignore.iter().map(|pattern| &**pattern))),
        };
        Connection { access, secrets: [ca, proxy, keys].into_iter().flatten().collect() }
    }

    fn verification(&self, verify: &Verify) -> Verification {
        // cosign takes only one identity, and they all have one issuer.
        let subject = match &verify.identities[..] {
            [only] => only.subject.to_string(),
            all => {
                Vec::from_iter(all.iter().map(|each| format!("(?:{})", &*each.subject))).join("|")
            }
        };
        let identity = verify
            .identities
            .first()
            .map(|first| OidcIdentity { issuer: first.issuer.to_string(), subject });
        Verification {
            provider: self.is_oci().then_some("cosign"),
            mode: (!self.is_oci()).then(|| verify.mode.unwrap_or_default().into()),
            secret_ref: None,
            identities: Vec::from_iter(identity),
        }
    }

    pub fn has_login(&self) -> bool {
        self.fields.auth.is_some() || (self.fields.ca_bundle.is_some() && !self.is_oci())
    }

    /// The Secret with the credentials from `auth`, and for Git with the CA.
    pub fn login(
        &self,
        auth: Option<&SecretSource>,
        name: &str,
        namespace: &str,
        contribution: &mut Contribution,
    ) -> Option<Secret> {
        // OSM has a login for a repository that names none. Its catalogs' URL may follow from the
        // fleet's, which has been reported then.
        if auth.is_some() && !plain_http::is_reported(self.url, contribution) {
            plain_http::check(self.url, self.field.key("url"), contribution);
        }
        let metadata = ObjectMeta::new(name, namespace).labelled(WATCH);
        let usage = match self.provider {
            _ if self.is_oci() => SecretUsage::of_type(Some(PULL_SECRET_TYPE)),
            _ if self.is_ssh() => SecretUsage::multi_line(SSH_KEYS),
            Some(Provider::Github) => SecretUsage::multi_line(RequiredKeys(&GITHUB_APP_KEYS)),
            _ => SecretUsage { required: HTTPS_KEYS, ..SecretUsage::LOGIN },
        };
        let ca = if self.is_oci() { None } else { self.fields.ca_bundle };
        let secret = match auth {
            Some(auth) => {
                contribution.accept(usage.secret(auth, metadata, self.field.key("auth")))?
            }
            None => {
                ca.map(|_| Secret::new(metadata, Origin::Public, self.field.key("caBundle")))?
            }
        };
        let secret = secret.with_type(self.is_oci().then_some(PULL_SECRET_TYPE));
        Some(ca.into_iter().fold(secret, |secret, ca| secret.with_public(CA_KEY, ca, false)))
    }

    pub fn flux_source(&self, metadata: ObjectMeta, access: Access) -> Arc<dyn Resource> {
        let interval = "1m";
        let url = self.url.to_owned();
        if self.is_oci() {
            Arc::new(Object::new(
                metadata,
                OciRepositorySpec {
                    interval,
                    url,
                    reference: self.oci_reference(),
                    access,
                    suspend: false,
                },
            ))
        } else {
            Arc::new(Object::new(
                metadata,
                GitRepositorySpec { interval, url, reference: self.git_reference(), access },
            ))
        }
    }
}
