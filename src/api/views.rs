//! What this program reads of Flux's objects, whether it generated them or found them.
//!
//! Each view takes an object of any version, and ignores the fields that it does not have.

use super::flux::{KubeConfigReference, SourceReference};
use crate::krm::{ObjectExt, path};
use crate::yaml::Node;

const BRANCH_PREFIX: &str = "refs/heads/";

pub struct KustomizationView<'n> {
    /// As it is written, such as `./apps`.
    pub path: &'n str,
    pub source: ObjectReference<'n>,
    pub target_namespace: Option<&'n str>,
    pub depends_on: Vec<ObjectReference<'n>>,
    pub prunes: bool,
    /// Whether deleting it also deletes what it applied.
    pub prunes_on_removal: bool,
    pub is_suspended: bool,
    /// Set if it applies to another cluster.
    pub kube_config: Option<KubeConfigReference>,
    pub service_account: Option<&'n str>,
    pub decrypts: bool,
    /// Without one, the controller decrypts with its own key.
    pub decryption_secret: Option<&'n str>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ObjectReference<'n> {
    /// Empty if only one kind is possible.
    pub kind: &'n str,
    pub namespace: &'n str,
    pub name: &'n str,
}

/// A GitRepository or an OCIRepository.
pub struct SourceView<'n> {
    pub url: Option<&'n str>,
    /// The branch, tag, range or commit, or several of them.
    pub revision: String,
    /// The branch that it follows, unless a tag, a range or a commit takes precedence.
    pub branch: Option<&'n str>,
    pub ignore: &'n str,
    /// The only folders that it fetches, unless it names none.
    pub sparse_checkout: Vec<&'n str>,
    /// The Secret with its credentials.
    pub secret: Option<&'n str>,
}

pub struct HelmReleaseView<'n> {
    pub chart: &'n str,
    /// With Flux's defaults filled in.
    pub release_name: String,
    pub target_namespace: &'n str,
    /// Where Helm keeps the release's history.
    pub storage_namespace: &'n str,
    /// The source of its chart, or the chart itself.
    pub source: ObjectReference<'n>,
    /// Set if it installs on another cluster.
    pub kube_config: Option<KubeConfigReference>,
    /// The name and the key of each Secret with values.
    pub values_secrets: Vec<(&'n str, &'n str)>,
    /// The chart and version that run, as in `cilium-1.20.1`.
    pub installed: Option<String>,
}

impl<'n> ObjectReference<'n> {
    /// `owner` is the object that has the reference, whose namespace is the default.
    pub fn of(reference: &'n Node, owner: &'n Node) -> Self {
        ObjectReference {
            kind: reference["kind"].text(),
            namespace: reference["namespace"].as_str().unwrap_or(owner.namespace()),
            name: reference["name"].text(),
        }
    }

    pub fn is_to(&self, object: &Node) -> bool {
        self.kind == object.kind()
            && self.namespace == object.namespace()
            && self.name == object.name()
    }

    /// `source` is in `namespace` unless it names its own.
    pub fn equals(&self, source: &SourceReference, namespace: &str) -> bool {
        self.kind == source.kind
            && self.name == source.name
            && self.namespace == source.namespace.as_deref().unwrap_or(namespace)
    }
}

impl<'n> KustomizationView<'n> {
    pub fn of(object: &'n Node) -> Self {
        let spec = &object["spec"];
        let prunes = spec["prune"].is_true();
        let dependencies = spec["dependsOn"].items().iter();
        KustomizationView {
            path: spec["path"].text(),
            source: ObjectReference::of(&spec["sourceRef"], object),
            target_namespace: spec["targetNamespace"].as_str(),
            depends_on: dependencies.map(|each| ObjectReference::of(each, object)).collect(),
            prunes,
            prunes_on_removal: match spec["deletionPolicy"].text() {
                "Orphan" => false,
                "Delete" | "WaitForTermination" => true,
                _ => prunes,
            },
            is_suspended: spec["suspend"].is_true(),
            kube_config: KubeConfigReference::of(object),
            service_account: spec["serviceAccountName"].as_str(),
            decrypts: !spec["decryption"].is_null(),
            decryption_secret: spec["decryption"]["secretRef"]["name"].as_str(),
        }
    }

    /// From the root of its source, which is the empty path.
    pub fn folder(&self) -> String {
        path::join("", self.path)
    }
}

impl<'n> SourceView<'n> {
    pub fn of(object: &'n Node) -> Self {
        let spec = &object["spec"];
        let reference = &spec["ref"];
        SourceView {
            url: spec["url"].as_str(),
            revision: revision_of(reference),
            branch: match reference.entries() {
                [(key, value)] if key == "branch" => value.as_str(),
                _ => reference["name"].text().strip_prefix(BRANCH_PREFIX),
            },
            ignore: spec["ignore"].text(),
            sparse_checkout: spec["sparseCheckout"].items().iter().map(Node::text).collect(),
            secret: spec["secretRef"]["name"].as_str(),
        }
    }
}

/// The revision that a map such as `{branch: main}` names.
pub fn revision_of(reference: &Node) -> String {
    let parts = reference.entries().iter().map(|(_, value)| value.text());
    let short =
        parts.map(|part| part.trim_start_matches(BRANCH_PREFIX).trim_start_matches("refs/tags/"));
    Vec::from_iter(short).join(" ")
}

impl<'n> HelmReleaseView<'n> {
    pub fn of(object: &'n Node) -> Self {
        let spec = &object["spec"];
        let target = spec["targetNamespace"].as_str();
        let release_name = match (spec["releaseName"].as_str(), target) {
            (Some(name), _) => name.to_owned(),
            (None, Some(target)) => format!("{target}-{}", object.name()),
            (None, None) => object.name().to_owned(),
        };
        let secrets =
            spec["valuesFrom"].items().iter().filter(|each| each["kind"].text() == "Secret");
        let last = object["status"]["history"].items().first();
        HelmReleaseView {
            chart: spec["chart"]["spec"]["chart"].text(),
            release_name,
            target_namespace: target.unwrap_or(object.namespace()),
            storage_namespace: spec["storageNamespace"].as_str().unwrap_or(object.namespace()),
            source: ObjectReference::of(
                spec.get("chartRef").unwrap_or(&spec["chart"]["spec"]["sourceRef"]),
                object,
            ),
            kube_config: KubeConfigReference::of(object),
            values_secrets: secrets
                .map(|each| (each["name"].text(), each["valuesKey"].text()))
                .collect(),
            installed: last.map(|last| {
                format!("{}-{}", last["chartName"].text(), last["chartVersion"].text())
            }),
        }
    }

    /// `source` is the object that it names, which has the chart's name if it is an OCIRepository.
    /// Without that, the source's own name is the best guess.
    pub fn chart_name(&self, source: Option<&'n Node>) -> &'n str {
        let url = source.and_then(|source| SourceView::of(source).url);
        match (self.chart, url) {
            ("", Some(url)) => path::file_name(url.trim_end_matches('/')),
            ("", None) => self.source.name,
            (chart, _) => chart,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::parse;

    #[test]
    fn a_deletion_policy_decides_before_prune_does() {
        for (spec, prunes) in [
            ("{prune: true}", true),
            ("{prune: false}", false),
            ("{prune: true, deletionPolicy: Orphan}", false),
            ("{prune: true, deletionPolicy: MirrorPrune}", true),
            ("{prune: false, deletionPolicy: Delete}", true),
        ] {
            let object = parse(&format!("spec: {spec}")).unwrap();
            assert_eq!(KustomizationView::of(&object).prunes_on_removal, prunes, "{spec}");
        }
    }

    #[test]
    fn a_release_has_the_name_and_namespace_that_flux_gives_it() {
        for (spec, name, namespace) in [
            ("{}", "web", "apps"),
            ("{targetNamespace: shop}", "shop-web", "shop"),
            ("{targetNamespace: shop, releaseName: own}", "own", "shop"),
        ] {
            let object =
                parse(&format!("{{metadata: {{name: web, namespace: apps}}, spec: {spec}}}"))
                    .unwrap();
            let view = HelmReleaseView::of(&object);
            assert_eq!((&*view.release_name, view.target_namespace), (name, namespace));
        }
    }
}
