//! A chart that the hub's helm-controller installs, so that the cluster needs no Flux.

use crate::config::Cluster;
use crate::config::types::{FreeMap, ValuesFrom};
use crate::krm::{Finding, Package, did_you_mean};
use crate::model::flux::{self, DEFAULT_INTERVAL, HELM_API, Health, SOURCE_API};
use crate::model::{Step, Target, k8s};
use crate::yaml::{self, Node, map};

const TIMEOUT: &str = "10m";

pub struct Chart<'a> {
    /// Of the chart, its release and its namespace.
    pub name: &'static str,
    pub repository: &'static str,
    pub version: &'a str,
    pub values: Option<&'a FreeMap>,
    pub values_from: &'a [ValuesFrom],
    pub field: &'static str,
}

impl Chart<'_> {
    pub fn step(
        &self,
        step: &str,
        after: &[String],
        cluster: &Cluster,
        package: &Package<'_>,
        findings: &mut Vec<Finding>,
    ) -> Step {
        let name = k8s::derived_name(format!("{}-{}", cluster.name, self.name));
        let repository = map! {"interval" => "1h", "url" => self.repository};
        let chart = map! {
            "chart" => self.name,
            "version" => self.version,
            "sourceRef" => flux::source("HelmRepository", &name),
        };
        // The HelmChart has to land on the same controller shard as its release.
        let chart_metadata = map! {"labels" => Node::pairs(&cluster.spec.labels)};
        // A new cluster may have no nodes or network yet, so a failed install is tried for ever.
        let for_ever = map! {"retries" => Node::unquoted("-1".to_owned())};
        let release = map! {
            "interval" => DEFAULT_INTERVAL,
            "timeout" => TIMEOUT,
            "chart" => map! {"metadata" => chart_metadata.or_null(), "spec" => chart},
            "releaseName" => self.name,
            "targetNamespace" => self.name,
            "storageNamespace" => self.name,
            "kubeConfig" => cluster.kubeconfig_ref(),
            "serviceAccountName" => cluster.config.hub.service_account_name.as_ref(),
            "install" => map! {"createNamespace" => true, "crds" => "CreateReplace", "remediation" => for_ever},
            "upgrade" => map! {"crds" => "CreateReplace", "remediation" => map! {"retries" => 3}},
            "values" => self.merged_values(package, findings).or_null(),
        };
        let objects = vec![
            k8s::object(SOURCE_API, "HelmRepository", cluster.hub_metadata(&name), repository),
            k8s::object(HELM_API, "HelmRelease", cluster.hub_metadata(&name), release),
        ];
        Step {
            target: Target::Hub,
            health: Health::AllObjects,
            timeout: TIMEOUT,
            ..Step::applying(step, self.field, after, objects)
        }
    }

    fn merged_values(&self, package: &Package<'_>, findings: &mut Vec<Finding>) -> Node {
        let mut merged = Node::Map(Vec::new());
        for (position, from) in self.values_from.iter().enumerate() {
            match read_values(from, package, &format!("{}.valuesFrom[{position}]", self.field)) {
                Ok(Node::Null) => {}
                Ok(values) => merged.merge(&values),
                Err(finding) => findings.push(finding),
            }
        }
        if let Some(values) = self.values {
            merged.merge(&values.0);
        }
        merged
    }
}

fn read_values(from: &ValuesFrom, package: &Package<'_>, field: &str) -> Result<Node, Finding> {
    let item = package.the_one("ConfigMap", &from.name, field)?.1;
    let object = item.object();
    let keys: Vec<&str> = object["data"].entries().iter().map(|(key, _)| key.as_ref()).collect();
    let key = match (from.key.as_deref(), &keys[..]) {
        (Some(key), _) | (None, &[key]) => key,
        _ => "values.yaml",
    };
    let refuse =
        |cause: String, remedy: &str| Finding::error(field, cause, remedy).in_file(&item.path);
    if !keys.contains(&key) {
        return Err(refuse(
            format!("the ConfigMap has no key `{key}`"),
            &did_you_mean(key, keys.iter().copied()),
        ));
    }
    match object["data"][key].as_str().map(yaml::parse) {
        Some(Ok(values)) if values.is_map() || values.is_null() => Ok(values),
        Some(Err(error)) => Err(refuse(format!("`{key}` is no valid YAML: {error}"), "mend it")),
        _ => Err(refuse(
            format!("`{key}` holds no map of values as text"),
            "put a values file under it, after `|`",
        )),
    }
}
