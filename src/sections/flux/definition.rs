//! Reads the repository's own definition of Flux, which `flux.from` names.

use std::collections::BTreeSet;

use super::config::Flux;
use super::settings::Settings;
use crate::api::flux::NAMESPACE;
use crate::api::flux_operator;
use crate::api::kustomize::{Patch, Selector};
use crate::api::scope::is_builtin_group;
use crate::config;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{ObjectExt, path};
use crate::layout::{ChosenNames, Layout, Scheme};
use crate::package::{
    FluxForm, Followed, FollowedObject, FoundFlux, FoundRoot, Package, Unfollowed,
};
use crate::plan::{Chart, Variables};
use crate::sections::helm_release::{self, Overrides};
use crate::sections::{definition_variables, helm_values};
use crate::yaml::{self, Node};

pub const FIELD: &str = "flux.from";
/// Every object that `flux install` writes has this label.
const NOT_OF_FLUX: &str = "app.kubernetes.io/part-of!=flux";

pub struct Definition {
    pub install: Install,
    pub settings: Settings,
    pub root: Option<FoundRoot>,
    pub files: BTreeSet<String>,
}

pub enum Install {
    /// A folder to build, and the patches that leave only Flux itself.
    Manifests {
        folder: String,
        patches: Vec<Patch>,
    },
    Instance(Node),
    InstanceChart(Box<Chart>),
}

struct Reader<'r> {
    /// From the package.
    place: String,
    layout: &'r Layout,
    variables: &'r Variables,
    package: &'r Package<'r>,
}

/// `None` without `flux.from`.
pub fn read(
    section: &Flux,
    config: &config::Cluster,
    package: &Package<'_>,
) -> Result<Option<Definition>, Diagnostic> {
    let Some(from) = &section.from else { return Ok(None) };
    let layout = &config.layout(Scheme::default(), ChosenNames::default());
    let reader =
        Reader { place: layout.in_package(from), layout, variables: &config.variables, package };
    reader.read(section).map(Some).map_err(|error| error.at(FIELD))
}

impl Reader<'_> {
    fn read(&self, section: &Flux) -> Result<Definition, Diagnostic> {
        let own = self.package.follow(&self.place)?;
        if FoundFlux::among(&own.objects).any(|flux| flux.form == FluxForm::Manifests) {
            return self.manifests(self.only_flux(&own)?, &own);
        }
        if let Some(values) = self.values_file()? {
            let chart = operator_chart(flux_operator::INSTANCE_CHART, NAMESPACE, section);
            let chart = Chart {
                release: flux_operator::INSTANCE_NAME.to_owned(),
                values: Some(values),
                ..chart
            };
            return self.instance_chart(chart, &self.place, &own);
        }
        let around = self.package.applied_at(&self.place, self.layout)?;
        let flux = self.only_flux(&around)?;
        match flux.form {
            FluxForm::Instance => self.instance(flux, &around),
            FluxForm::InstanceRelease => {
                let release = helm_release::read(
                    flux.found,
                    &around,
                    &Overrides::default(),
                    self.variables,
                    self.package,
                )?;
                if let Some(secret) = release.values_secrets.first() {
                    let cause = format!(
                        "the HelmRelease takes values from the Secret {secret}, which a new cluster does not have yet"
                    );
                    let error = Diagnostic::new(
                        Code::MISSING_INPUT,
                        cause,
                        "name a file with a FluxInstance",
                    );
                    return Err(error.in_file(&flux.found.file));
                }
                let mut definition =
                    self.instance_chart(release.chart, &flux.found.file, &around)?;
                definition.files.extend(release.source_file);
                Ok(definition)
            }
            FluxForm::Manifests => {
                let cause = format!(
                    "Flux's manifests are in {}, which only a Kustomization here applies",
                    flux.found.file
                );
                Err(Diagnostic::new(Code::MISSING_INPUT, cause, "name their own folder"))
            }
        }
    }

    fn only_flux<'f>(&self, followed: &'f Followed) -> Result<FoundFlux<'f>, Diagnostic> {
        let place = &self.place;
        match Vec::from_iter(FoundFlux::among(&followed.objects))[..] {
            [only] => Ok(only),
            [first, second, ..] => {
                let cause =
                    format!("both {} and {} define Flux", first.found.file, second.found.file);
                Err(Diagnostic::new(
                    Code::DUPLICATE_NAME,
                    cause,
                    "name the folder or the file of one",
                ))
            }
            [] => {
                let mut cause = format!("{place} has neither Flux's manifests nor a FluxInstance");
                if let Some(Unfollowed { folder, parts }) = followed.unfollowed.first() {
                    cause += &format!(
                        ", apart from {parts} in {folder}, which only kustomize can follow"
                    );
                }
                let remedy = "name the folder with gotk-components.yaml, a FluxInstance, or the HelmRelease or values of the chart flux-instance";
                Err(Diagnostic::new(Code::MISSING_INPUT, cause, remedy))
            }
        }
    }

    /// The values for the chart of a FluxInstance, as Terraform or helmfile keeps them.
    fn values_file(&self) -> Result<Option<Node>, Diagnostic> {
        let text = self.package.read_file(&self.place).unwrap_or_default();
        if !yaml::parse(&text).is_ok_and(|values| values["instance"].is_map()) {
            return Ok(None);
        }
        let values = helm_values::parse(&text, "this file", self.variables.budget());
        values.map(Some).map_err(|error| error.in_file(&self.place))
    }

    fn manifests(&self, flux: FoundFlux<'_>, own: &Followed) -> Result<Definition, Diagnostic> {
        let root = self.root_among(own, flux.namespace())?;
        let is_file = self.package.is_file(&self.place);
        let folder = if is_file { path::folder(&self.place) } else { &self.place };
        let is_synced_whole = root
            .as_ref()
            .is_some_and(|root| root.kustomization().folder() == self.layout.in_repository(folder));
        let mut selectors = vec![Selector::kind("Secret")];
        if is_file || is_synced_whole {
            selectors.push(Selector::labels(NOT_OF_FLUX));
        }
        // Their CRDs may come only with the cluster's own sync, which also applies them.
        let groups = BTreeSet::from_iter(own.objects.iter().map(|each| each.identity().group));
        selectors.extend(
            groups
                .iter()
                .filter(|group| !is_builtin_group(group))
                .map(|group| Selector::group(group)),
        );
        Ok(Definition {
            install: Install::Manifests {
                folder: folder.to_owned(),
                patches: selectors.into_iter().map(Patch::delete).collect(),
            },
            settings: Settings::of_manifests(flux, &own.objects),
            root,
            files: own.files.clone(),
        })
    }

    fn instance(&self, flux: FoundFlux<'_>, around: &Followed) -> Result<Definition, Diagnostic> {
        let FollowedObject { file, .. } = flux.found;
        let mut instance = definition_variables::fill(
            flux.found.exact()?.clone(),
            flux.found,
            self.variables,
            self.package,
        )?;
        instance.entry("metadata").set("namespace", flux.namespace());
        Ok(Definition {
            settings: Settings::of_instance(&instance["spec"], flux.namespace()),
            root: self.root_of(&instance["spec"], flux.namespace(), file, around)?,
            install: Install::Instance(instance),
            files: around.files.clone(),
        })
    }

    fn instance_chart(
        &self,
        chart: Chart,
        file: &str,
        around: &Followed,
    ) -> Result<Definition, Diagnostic> {
        let spec =
            chart.values.as_ref().map(|values| values["instance"].clone()).unwrap_or_default();
        Ok(Definition {
            settings: Settings::of_instance(&spec, &chart.namespace),
            root: self.root_of(&spec, &chart.namespace, file, around)?,
            install: Install::InstanceChart(Box::new(chart)),
            files: around.files.clone(),
        })
    }

    /// The instance's `sync`, or else a root beside it.
    fn root_of(
        &self,
        spec: &Node,
        namespace: &str,
        file: &str,
        around: &Followed,
    ) -> Result<Option<FoundRoot>, Diagnostic> {
        match FoundRoot::of_instance(spec, namespace, file, self.package)? {
            Some(root) => Ok(Some(root)),
            None => self.root_among(around, namespace),
        }
    }

    fn root_among(
        &self,
        followed: &Followed,
        namespace: &str,
    ) -> Result<Option<FoundRoot>, Diagnostic> {
        let Some(mut root) = FoundRoot::among(&followed.objects, self.layout) else {
            return Ok(None);
        };
        for each in [&mut root.source, &mut root.kustomization] {
            each.exact()?;
            if each.object.namespace().is_empty() {
                each.object.entry("metadata").set("namespace", namespace);
            }
            if each.object.namespace() != namespace {
                let cause = format!(
                    "the root's {} is not in Flux's namespace, {namespace}",
                    each.identity()
                );
                let remedy = "name only the file with Flux, and describe the root with `fleet` and `flux.sync`";
                return Err(Diagnostic::new(Code::UNSUPPORTED, cause, remedy).in_file(&each.file));
            }
        }
        Ok(Some(root))
    }
}

/// One of the two charts of Flux Operator, in the version that the config has for it.
pub fn operator_chart(name: &str, namespace: &str, section: &Flux) -> Chart {
    Chart {
        repository: flux_operator::CHARTS.to_owned(),
        name: name.to_owned(),
        version: section.operator.version.trim_start_matches('v').to_owned(),
        release: name.to_owned(),
        namespace: namespace.to_owned(),
        wait: true,
        is_installed_once: true,
        ..Chart::default()
    }
}
