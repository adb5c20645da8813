//! Reads one of the repository's HelmReleases, with its source and its values, as a chart to install.

use super::definition_variables;
use super::helm_values::{self, ValuesFields};
use crate::api::helm::HelmRepositorySpec;
use crate::api::meta::Spec;
use crate::api::source::OciRepositorySpec;
use crate::api::views::{HelmReleaseView, ObjectReference};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{ObjectExt, path};
use crate::package::{Followed, FollowedObject, Package};
use crate::plan::budget::Expense;
use crate::plan::substitution::references_in;
use crate::plan::values::DEFAULT_KEY;
use crate::plan::{Chart, ReleaseOptions, Variable, Variables};
use crate::yaml::Node;

const WRITE_IT_OUT: &str =
    "write the entry of `charts` out, with `owner: cluster` in place of `from`";

/// What the config says in place of the HelmRelease.
#[derive(Default)]
pub struct Overrides<'o> {
    /// With it, nothing else of the source applies: no login, CA or signature.
    pub repository: Option<&'o str>,
    pub chart: Option<&'o str>,
    pub version: Option<&'o str>,
    pub namespace: Option<&'o str>,
    pub values: Option<&'o ValuesFields<'o>>,
}

pub struct DefinedRelease {
    pub chart: Chart,
    pub timeout: Option<String>,
    /// The Secrets that it reads on the cluster: for values, for the login and for the CA.
    pub values_secrets: Vec<String>,
    pub login_secret: Option<String>,
    pub ca_secret: Option<String>,
    /// The file of its source, which may be anywhere in the repository.
    pub source_file: Option<String>,
}

/// `around` has the objects that are applied together with `release`.
pub fn read(
    release: &FollowedObject,
    around: &Followed,
    overrides: &Overrides<'_>,
    variables: &Variables,
    package: &Package<'_>,
) -> Result<DefinedRelease, Diagnostic> {
    let reader = Reader { release, around, overrides, variables, package };
    reader
        .read()
        .map_err(|error| if error.file.is_some() { error } else { error.in_file(&release.file) })
}

struct Reader<'r> {
    release: &'r FollowedObject,
    around: &'r Followed,
    overrides: &'r Overrides<'r>,
    variables: &'r Variables,
    package: &'r Package<'r>,
}

impl Reader<'_> {
    fn read(&self) -> Result<DefinedRelease, Diagnostic> {
        let mut object = self.release.exact()?.clone();
        object.entry("spec").remove("values");
        let object = self.filled(object, self.release)?;
        let spec = &object["spec"];
        let view = HelmReleaseView::of(&object);
        let template = &spec["chart"]["spec"];
        if view.kube_config.is_some() {
            return Err(
                self.unsupported("installs on another cluster", "name one without `kubeConfig`")
            );
        }
        if !template["valuesFiles"].items().is_empty() {
            return Err(self.unsupported("takes `valuesFiles` from inside its chart", WRITE_IT_OUT));
        }
        let namespace = self.overrides.namespace.unwrap_or(view.target_namespace);
        if namespace.is_empty() {
            let remedy = "name the folder whose kustomization or Flux Kustomization gives it one, or set `namespace`";
            return Err(self.unsupported("has no namespace here", remedy));
        }

        let install = &spec["install"];
        let mut defined = DefinedRelease {
            chart: Chart {
                name: view.chart.to_owned(),
                version: template["version"].as_str().unwrap_or("*").to_owned(),
                release: view.release_name.clone(),
                namespace: namespace.to_owned(),
                values: Some(self.values(spec)?),
                wait: !install["disableWait"].is_true(),
                is_installed_once: true,
                options: ReleaseOptions {
                    skips_crds: install["crds"].text() == "Skip" || install["skipCRDs"].is_true(),
                    skips_hooks: install["disableHooks"].is_true(),
                    post_renderers: spec["postRenderers"].items().to_vec(),
                    provider: None,
                    verify: template.get("verify").cloned(),
                },
                ..Chart::default()
            },
            timeout: install["timeout"].as_str().or(spec["timeout"].as_str()).map(str::to_owned),
            values_secrets: required(spec, "Secret")
                .map(|each| each["name"].text().to_owned())
                .collect(),
            login_secret: None,
            ca_secret: None,
            source_file: None,
        };
        let Overrides { repository, chart, version, .. } = *self.overrides;
        let is_complete =
            repository.is_some() && (template.is_map() || (chart.is_some() && version.is_some()));
        if !is_complete {
            self.add_source(view.source, &mut defined)?;
        }
        self.overrides.apply(&mut defined);
        Ok(defined)
    }

    fn add_source(
        &self,
        reference: ObjectReference<'_>,
        defined: &mut DefinedRelease,
    ) -> Result<(), Diagnostic> {
        if ![HelmRepositorySpec::KIND, OciRepositorySpec::KIND].contains(&reference.kind) {
            let cause = format!(
                "takes its chart from a {}, and only a Helm repository can be read before Flux runs",
                reference.kind
            );
            return Err(self.unsupported(&cause, "set `repo`, `chart` and `version`"));
        }
        let source = self.find(reference, "set `repo` and `version`")?;
        let spec = self.filled(source.exact()?["spec"].clone(), source)?;
        if spec["insecure"].is_true() && self.overrides.repository.is_none() {
            return Err(self
                .unsupported("has a source without TLS", "set `repo` to an address that has it"));
        }
        let chart = &mut defined.chart;
        let url = spec["url"].text().trim_end_matches('/');
        chart.repository = url.to_owned();
        if reference.kind == OciRepositorySpec::KIND {
            let pinned = &spec["ref"];
            chart.repository = path::folder(url).to_owned();
            chart.name = path::file_name(url).to_owned();
            // A registry's tag has `_` where a version has `+`.
            let tag = pinned["tag"].as_str().unwrap_or("*").replace('_', "+");
            chart.version = pinned["semver"].as_str().map_or(tag, str::to_owned);
            chart.digest = pinned["digest"].as_str().map(str::to_owned);
            chart.options.verify = spec.get("verify").cloned();
        }
        chart.options.provider =
            spec["provider"].as_str().filter(|name| *name != "generic").map(str::to_owned);
        defined.login_secret = spec["secretRef"]["name"].as_str().map(str::to_owned);
        defined.ca_secret = spec["certSecretRef"]["name"].as_str().map(str::to_owned);
        defined.source_file = Some(source.file.clone());
        Ok(())
    }

    /// Looks next to the HelmRelease first, and then in all of the repository.
    fn find(
        &self,
        reference: ObjectReference<'_>,
        remedy: &str,
    ) -> Result<&FollowedObject, Diagnostic> {
        if let Some(found) = self.around.objects.iter().find(|each| each.is_named_by(reference)) {
            return Ok(found);
        }
        let mut all = self.package.repository().named(reference.name);
        all.retain(|each| each.is_named_by(reference));
        let content = |FollowedObject { object, .. }: &FollowedObject| {
            [&object["spec"]["url"], &object["spec"]["ref"], &object["data"]].map(Node::clone)
        };
        let ObjectReference { kind, name, .. } = reference;
        let Some(first) = all.first() else {
            let cause = format!(
                "{} needs the {kind} {name}, which this run cannot find",
                self.release.identity()
            );
            return Err(Diagnostic::new(
                Code::MISSING_INPUT,
                cause,
                format!("name a folder that has both, or {remedy}"),
            ));
        };
        if let Some(other) = all.iter().find(|each| content(each) != content(first)) {
            let cause = format!(
                "{} and {} have different {kind} objects named {name}",
                first.file, other.file
            );
            return Err(Diagnostic::new(
                Code::DUPLICATE_NAME,
                cause,
                format!("name a folder that has the right one too, or {remedy}"),
            ));
        }
        Ok(first)
    }

    /// Those of its ConfigMaps in order, and then its own.
    fn values(&self, spec: &Node) -> Result<Node, Diagnostic> {
        let mut merged = Node::Map(Vec::new());
        for entry in
            spec["valuesFrom"].items().iter().filter(|each| each["kind"].text() == "ConfigMap")
        {
            let reference = ObjectReference::of(entry, &self.release.object);
            let config_map = match self.find(reference, WRITE_IT_OUT) {
                Err(error)
                    if entry["optional"].is_true() && error.code == Some(Code::MISSING_INPUT) =>
                {
                    continue;
                }
                found => found?,
            };
            let key = entry["valuesKey"].as_str().unwrap_or(DEFAULT_KEY);
            let Some(text) = config_map.exact()?["data"][key].as_str() else {
                let cause = format!("{} has no key `{key}`", config_map.identity());
                return Err(Diagnostic::new(Code::MISSING_INPUT, cause, "check `valuesKey`"));
            };
            if config_map.object.is_sealed() || entry["targetPath"].as_str().is_some() {
                return Err(self.unsupported(
                    "takes values from a ConfigMap that is encrypted, or with `targetPath`",
                    WRITE_IT_OUT,
                ));
            }
            merged.merge(&self.values_in(text, key, config_map)?);
        }
        let own = &self.release.object["spec"]["values"];
        if self.release.object.is_sealed() {
            return Err(self.unsupported("is encrypted", WRITE_IT_OUT));
        }
        if own.is_map() {
            self.variables.budget().spend(Expense::ValuesFrom, own.measure().0)?;
            merged.merge(&self.filled_values(own.clone(), self.release)?);
        }
        Ok(merged)
    }

    /// Flux fills the text in before Helm parses it, so quotes around a variable keep it text.
    fn values_in(
        &self,
        text: &str,
        key: &str,
        config_map: &FollowedObject,
    ) -> Result<Node, Diagnostic> {
        let parse = |text: &str| {
            helm_values::parse(text, &format!("`{key}`"), self.variables.budget())
                .map_err(|error| error.in_file(&config_map.file))
        };
        let mut variables = self.variables.clone();
        if let (Some(fields), Ok(mut kept)) = (self.overrides.values, parse(text)) {
            fields.remove_replaced(&mut kept);
            let needed = references_in(&kept).unwrap_or_default();
            let all = references_in(&text.into()).unwrap_or_default();
            for unneeded in
                all.into_iter().filter(|each| needed.iter().all(|own| own.name != each.name))
            {
                variables.0.insert(
                    unneeded.name,
                    Variable { text: "replaced".to_owned(), is_typed: false },
                );
            }
        }
        let filled = definition_variables::fill(
            format!("{}\n", text.trim_end_matches('\n')).into(),
            config_map,
            &variables,
            self.package,
        )?;
        let mut values = parse(filled.text())?;
        if let Some(fields) = self.overrides.values {
            fields.remove_replaced(&mut values);
        }
        Ok(values)
    }

    /// A value that the config replaces needs no variable.
    fn filled_values(&self, mut values: Node, owner: &FollowedObject) -> Result<Node, Diagnostic> {
        if let Some(fields) = self.overrides.values {
            fields.remove_replaced(&mut values);
        }
        self.filled(values, owner)
    }

    fn filled(&self, part: Node, owner: &FollowedObject) -> Result<Node, Diagnostic> {
        definition_variables::fill(part, owner, self.variables, self.package)
    }

    fn unsupported(&self, cause: &str, remedy: &str) -> Diagnostic {
        Diagnostic::new(Code::UNSUPPORTED, format!("{} {cause}", self.release.identity()), remedy)
    }
}

impl Overrides<'_> {
    fn apply(&self, defined: &mut DefinedRelease) {
        let chart = &mut defined.chart;
        if let Some(repository) = self.repository {
            chart.repository = repository.to_owned();
            chart.options.provider = None;
            chart.options.verify = None;
            defined.login_secret = None;
            defined.ca_secret = None;
        }
        if let Some(name) = self.chart {
            chart.name = name.to_owned();
        }
        if let Some(version) = self.version {
            chart.version = version.to_owned();
            chart.digest = None;
        }
    }
}

/// The entries of `valuesFrom` of one kind that have to exist.
fn required<'s>(spec: &'s Node, kind: &'s str) -> impl Iterator<Item = &'s Node> {
    let entries = spec["valuesFrom"].items().iter();
    entries.filter(move |each| each["kind"].text() == kind && !each["optional"].is_true())
}
