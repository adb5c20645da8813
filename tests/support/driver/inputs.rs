//! Follows a Kustomization's references: to its files, its target, its keys and its variables.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Surroundings;
use super::build::BuildInputs;
use super::fetch::{self, Credentials};
use super::kustomization::{Key, Kustomization};
use crate::support::files::Snapshot;
use crate::support::servers::client::Client;
use crate::support::servers::forge::FORGE;
use crate::support::servers::{ApiServer, Servers, secret_data};
use crate::support::yaml::{elements, text};

/// Every resource that `Inputs` looks up.
pub const RESOURCES: &str = "kustomizations.kustomize.toolkit.fluxcd.io,\
    gitrepositories.source.toolkit.fluxcd.io,ocirepositories.source.toolkit.fluxcd.io,\
    secrets,configmaps,deployments";

/// Among the files that Flux leaves out of a Git source.
const LEFT_OUT_OF_ARTIFACTS: [&str; 3] = [".flux.yaml", ".github", ".sops.yaml"];

/// Where a Kustomization applies, and as whom.
#[derive(Clone, PartialEq)]
pub struct Target {
    pub server: &'static str,
    kubeconfig: String,
    service_account: Option<String>,
}

impl Target {
    pub fn client(&self, servers: &Servers) -> Result<Client> {
        let client = servers.hub.client(&self.kubeconfig)?;
        Ok(self.service_account.iter().cloned().fold(client, Client::impersonating))
    }
}

pub struct Inputs<'a> {
    pub kustomization: &'a Kustomization,
    pub host: &'a ApiServer,
    pub host_objects: &'a [Value],
    pub surroundings: &'a Surroundings,
}

impl Inputs<'_> {
    pub fn target(&self, servers: &Servers) -> Result<Target> {
        let kubeconfig = self.kubeconfig(&self.kustomization.spec)?;
        let url = self.host.client(&kubeconfig)?.url;
        let server = servers.all().into_iter().find(|server| server.url == url);
        let Kustomization { key, spec, .. } = self.kustomization;
        Ok(Target {
            server: server.with_context(|| format!("{url} is not a test server"))?.name,
            kubeconfig,
            service_account: spec["serviceAccountName"]
                .as_str()
                .or_else(|| self.default_service_account())
                .map(|name| format!("system:serviceaccount:{}:{name}", key.namespace)),
        })
    }

    /// What a locked-down controller impersonates for a Kustomization that names no account.
    fn default_service_account(&self) -> Option<&str> {
        let controller = self.find("Deployment", "flux-system", "kustomize-controller").ok()?;
        let arguments = elements(&controller["spec"]["template"]["spec"]["containers"][0]["args"]);
        arguments
            .iter()
            .find_map(|argument| text(argument).strip_prefix("--default-service-account="))
    }

    pub fn for_build(&self) -> Result<BuildInputs> {
        let spec = &self.kustomization.spec;
        let variables =
            elements(&spec["postBuild"]["substituteFrom"]).iter().map(|from| {
                match self.beside_kustomization(text(&from["kind"]), from) {
                    Err(_) if from["optional"] == true => Ok(Value::Null),
                    found => Ok(found?["data"].clone()),
                }
            });
        Ok(BuildInputs {
            spec: spec.clone(),
            files: self.source_files()?,
            age_keys: self.age_keys()?,
            variables: variables.collect::<Result<_>>()?,
        })
    }

    /// `spec` is that of the Kustomization, or of a HelmRelease in its namespace.
    pub fn kubeconfig(&self, spec: &Value) -> Result<String> {
        let setting = &spec["kubeConfig"];
        if let Some(reference) = setting.get("secretRef") {
            let mut data = self.secret(reference)?;
            let keys =
                reference["key"].as_str().map_or(vec!["value", "value.yaml"], |key| vec![key]);
            let value = keys.iter().find_map(|key| data.remove(*key));
            let value =
                value.with_context(|| format!("the kubeconfig Secret has no key {keys:?}"))?;
            Ok(String::from_utf8(value)?)
        } else if let Some(reference) = setting.get("configMapRef") {
            self.beside_kustomization("ConfigMap", reference)?;
            let known = self.surroundings.kubeconfigs_by_config_map.get(text(&reference["name"]));
            known.cloned().context("no workload identity is registered for the ConfigMap")
        } else {
            Ok(self.host.kubeconfig.clone())
        }
    }

    fn age_keys(&self) -> Result<Option<Vec<String>>> {
        let Some(decryption) = self.kustomization.spec.get("decryption") else {
            return Ok(None);
        };
        Ok(Some(match decryption.get("secretRef") {
            Some(reference) => self
                .secret(reference)?
                .into_iter()
                .filter(|(name, _)| name.ends_with(".agekey"))
                .map(|(_, key)| String::from_utf8(key))
                .collect::<Result<_, _>>()?,
            None if self.host.name == "hub" => self.surroundings.hub_controller_keys.clone(),
            None => Vec::new(),
        }))
    }

    fn source_files(&self) -> Result<Snapshot> {
        let Kustomization { key, spec, .. } = self.kustomization;
        let kind = text(&spec["sourceRef"]["kind"]);
        let Key { namespace, name, .. } = Key::new(key.server, &spec["sourceRef"], &key.namespace);
        let source = &self.find(kind, &namespace, &name)?["spec"];
        let mut credentials = Credentials::new();
        for field in ["secretRef", "certSecretRef", "proxySecretRef"] {
            if let Some(secret) = source[field]["name"].as_str() {
                let secret = self
                    .find("Secret", &namespace, secret)
                    .with_context(|| format!("{kind} {name}"))?;
                // Git has its CA next to its login, and OCI in a Secret of its own.
                let is_read = |(key, _): &(String, Vec<u8>)| match (kind, field) {
                    ("OCIRepository", "secretRef") => key == ".dockerconfigjson",
                    (_, "secretRef") | ("OCIRepository", "certSecretRef") => true,
                    _ => false,
                };
                credentials.extend(secret_data(secret).into_iter().filter(is_read));
            }
        }
        for field in ["include", "sparseCheckout"] {
            ensure!(source[field].is_null(), "the driver does not implement {kind}'s {field}");
        }

        let url = text(&source["url"]);
        let is_oci = kind == "OCIRepository";
        ensure!(is_oci == url.starts_with("oci://"), "{kind} {name}: unknown URL {url}");
        let fetched = match FORGE.has(url) {
            true if is_oci => fetch::artifact(url, text(&source["ref"]["tag"]), &credentials),
            true => fetch::git(url, &source["ref"], &credentials),
            false => self.surroundings.internet.fetch(url, &source["ref"]),
        };
        let mut files = fetched.with_context(|| format!("{kind} {name}"))?;
        // Only whole names are matched, and a source's own patterns replace the defaults.
        let own = source["ignore"].as_str().map(|rules| rules.lines().collect());
        let ignored: Vec<&str> = own.unwrap_or(LEFT_OUT_OF_ARTIFACTS.into());
        files.0.retain(|path, _| !path.split('/').any(|part| ignored.contains(&part)));
        Ok(files)
    }

    fn secret(&self, reference: &Value) -> Result<BTreeMap<String, Vec<u8>>> {
        self.beside_kustomization("Secret", reference).map(secret_data)
    }

    fn beside_kustomization(&self, kind: &str, reference: &Value) -> Result<&Value> {
        self.find(kind, &self.kustomization.key.namespace, text(&reference["name"]))
    }

    fn find(&self, kind: &str, namespace: &str, name: &str) -> Result<&Value> {
        let is_it = |object: &&Value| {
            let metadata = &object["metadata"];
            object["kind"] == kind && metadata["namespace"] == namespace && metadata["name"] == name
        };
        let found = self.host_objects.iter().find(is_it);
        found.with_context(|| format!("{kind} {namespace}/{name} not found"))
    }
}
