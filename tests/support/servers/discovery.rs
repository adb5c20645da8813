//! The resources that an API server serves, and their paths.

use anyhow::{Context, Result};
use serde_json::Value;

use super::http::{Http, Request};
use crate::support::yaml::{elements, text};

const AGGREGATED: &str =
    "Accept: application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

pub struct Resource {
    pub api_version: String,
    pub kind: String,
    pub is_namespaced: bool,
    plural: String,
    group: String,
    short_names: Vec<String>,
}

impl Resource {
    /// `namespace` is "" for all namespaces.
    pub fn path(&self, namespace: &str) -> String {
        let root = if self.group.is_empty() { "api" } else { "apis" };
        let Self { api_version, plural, .. } = self;
        if self.is_namespaced && !namespace.is_empty() {
            format!("{root}/{api_version}/namespaces/{namespace}/{plural}")
        } else {
            format!("{root}/{api_version}/{plural}")
        }
    }
}

/// The core group comes first, and within a group the preferred version.
pub struct Discovery(Vec<Resource>);

impl Discovery {
    pub fn read(http: &Http) -> Result<Self> {
        let requests =
            ["api", "apis"].map(|root| Request { header: AGGREGATED, ..Request::new("GET", root) });
        let mut resources = Vec::new();
        for response in http.send(&requests)? {
            for group in elements(&response.object()?["items"]) {
                let name = text(&group["metadata"]["name"]);
                for version in elements(&group["versions"]) {
                    let api_version = format!("{name}/{}", text(&version["version"]));
                    resources.extend(elements(&version["resources"]).iter().map(|each| {
                        Resource {
                            api_version: api_version.trim_start_matches('/').to_owned(),
                            kind: text(&each["responseKind"]["kind"]).to_owned(),
                            is_namespaced: each["scope"] == "Namespaced",
                            plural: text(&each["resource"]).to_owned(),
                            group: name.to_owned(),
                            short_names: elements(&each["shortNames"])
                                .iter()
                                .map(|name| text(name).to_owned())
                                .collect(),
                        }
                    }));
                }
            }
        }
        Ok(Self(resources))
    }

    /// By any name that kubectl takes, such as `secret`, `crds` or `deployments.apps`.
    pub fn named(&self, name: &str) -> Option<&Resource> {
        let (name, group) = name.split_once('.').unwrap_or((name, ""));
        self.0.iter().find(|each| {
            let is_named = each.plural == name
                || each.kind.eq_ignore_ascii_case(name)
                || each.short_names.iter().any(|short| short == name);
            is_named && (group.is_empty() || each.group == group)
        })
    }

    pub fn of(&self, object: &Value) -> Result<&Resource> {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let found = self.0.iter().find(|each| each.api_version == api_version && each.kind == kind);
        found.with_context(|| format!("no matches for kind {kind} in {api_version}"))
    }
}
