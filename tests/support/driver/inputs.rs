//! Follows a Kustomization's references: to its files, its target, its keys and its variables.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::Surroundings;
use super::build::BuildInputs;
use super::kustomization::{Key, Kustomization};
use crate::support::files::Snapshot;
use crate::support::flux_manifests;
use crate::support::servers::kubectl::Kubectl;
use crate::support::servers::{ApiServer, Servers, secret_data};
use crate::support::yaml::{elements, text};

/// All that `Inputs` looks up, for one kubectl call.
pub const RESOURCES: &str = "kustomizations.kustomize.toolkit.fluxcd.io,\
    gitrepositories.source.toolkit.fluxcd.io,ocirepositories.source.toolkit.fluxcd.io,\
    secrets,configmaps";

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
    pub fn client(&self, servers: &Servers) -> Result<Kubectl> {
        let client = servers.hub.client(&self.kubeconfig)?;
        Ok(self.service_account.iter().cloned().fold(client, Kubectl::impersonating))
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
        let kubeconfig = self.kubeconfig()?;
        let url = self.host.client(&kubeconfig)?.url;
        let server = [&servers.hub, &servers.cluster].into_iter().find(|server| server.url == url);
        let Kustomization { key, spec, .. } = self.kustomization;
        Ok(Target {
            server: server.with_context(|| format!("{url} is not a test server"))?.name,
            kubeconfig,
            service_account: spec["serviceAccountName"]
                .as_str()
                .map(|name| format!("system:serviceaccount:{}:{name}", key.namespace)),
        })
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

    fn kubeconfig(&self) -> Result<String> {
        let setting = &self.kustomization.spec["kubeConfig"];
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
        for field in ["secretRef", "certSecretRef", "proxySecretRef"] {
            if let Some(secret) = source[field]["name"].as_str() {
                self.find("Secret", &namespace, secret)
                    .with_context(|| format!("{kind} {name}"))?;
            }
        }
        for field in ["ignore", "include", "sparseCheckout"] {
            ensure!(source[field].is_null(), "the driver does not implement {kind}'s {field}");
        }

        let url = text(&source["url"]);
        match self.surroundings.git_folders.get(url) {
            Some(folder) if kind == "GitRepository" => {
                let mut files = Snapshot::of(folder);
                files.0.retain(|path, _| {
                    !path.split('/').any(|part| LEFT_OUT_OF_ARTIFACTS.contains(&part))
                });
                Ok(files)
            }
            _ if kind == "OCIRepository" && self.surroundings.flux_artifact_urls.contains(url) => {
                let tag = source["ref"]["tag"].as_str().context("the driver needs a ref.tag")?;
                let manifests = flux_manifests::for_version(tag).into_bytes();
                Ok(Snapshot([("gotk-components.yaml".into(), manifests)].into()))
            }
            _ => bail!("{kind} {name}: unknown URL {url}"),
        }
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
