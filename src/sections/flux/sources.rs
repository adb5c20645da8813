//! The repositories that the cluster fetches.

use indexmap::IndexMap;

use super::config::Flux;
use crate::api::flux::SourceReference;
use crate::api::meta::Spec;
use crate::api::source::{self, GitRepositorySpec};
use crate::config::types::Provider;
use crate::diagnostic::{FieldPath, did_you_mean};
use crate::krm::ObjectExt;
use crate::layout::{FLEET_SOURCE, Layout};
use crate::plan::Contribution;
use crate::sections::repository::Repository;
use crate::sections::section::Context;
use crate::yaml::Node;

pub struct Sources<'a> {
    /// By the name that `source` fields use.
    pub repositories: IndexMap<&'a str, Repository<'a>>,
    layout: &'a Layout,
    /// The kind of a definition's root source.
    root_kind: Option<&'static str>,
}

impl<'a> Sources<'a> {
    /// A cluster gets no access to the fleet repository unless it `uses_fleet`.
    pub fn new(
        section: &'a Flux,
        uses_fleet: bool,
        context: Context<'a>,
        contribution: &mut Contribution,
    ) -> Self {
        let layout = &context.cluster.layout;
        let fleet = uses_fleet.then(|| Repository::fleet(context, contribution)).flatten();
        let mut repositories = IndexMap::from_iter(fleet.map(|fleet| (FLEET_SOURCE, fleet)));
        for (field, source) in FieldPath::from("flux.sources").entries(&section.sources) {
            let repository =
                Repository::new(&source.url, source.fields(), &field, context, contribution);
            if layout.builtin_source_names().contains(&&*source.name) {
                contribution.error(
                    field.key("name"),
                    "a built-in source has this name",
                    "choose another",
                );
            } else if repositories.insert(&source.name, repository).is_some() {
                let cause = format!("there is already a source named `{}`", source.name);
                contribution.error(field, &cause, "give it another name");
            }
        }
        Sources { repositories, layout, root_kind: None }
    }

    /// The root's source is `defined`, which decides what its login has to have.
    pub fn adopt_root(&mut self, defined: &Node) {
        self.root_kind = source::KINDS.into_iter().find(|kind| *kind == defined.kind());
        if let Some(root) = self.repositories.get_mut(self.layout.root_source()) {
            root.provider =
                (defined["spec"]["provider"].text() == "github").then_some(Provider::Github);
        }
    }

    pub fn kind_of(&self, source: &str) -> &'static str {
        let listed = self.repositories.get(source).map(Repository::kind);
        match self.root_kind {
            Some(kind) if source == self.layout.root_source() => kind,
            _ => listed.unwrap_or(GitRepositorySpec::KIND),
        }
    }

    pub fn root(&self) -> Option<&Repository<'a>> {
        self.repositories.get(self.layout.root_source())
    }

    /// The source that the `source` field of the entry at `field` names.
    pub fn reference(
        &self,
        source: &str,
        field: &FieldPath,
        contribution: &mut Contribution,
    ) -> SourceReference {
        let builtin = self.layout.builtin_source_names();
        if !self.repositories.contains_key(source) && !builtin.contains(&source) {
            let listed = self.repositories.keys().filter(|name| !builtin.contains(name));
            let remedy = did_you_mean(source, listed.chain(builtin).copied());
            contribution.error(
                field.key("source"),
                "`flux.sources` has no source with this name",
                &remedy,
            );
        }
        SourceReference {
            kind: self.kind_of(source),
            name: self.layout.source(source),
            namespace: None,
        }
    }
}
