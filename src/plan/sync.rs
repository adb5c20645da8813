//! A folder that a controller keeps applied to a cluster.

use serde::{Deserialize, Serialize};

use crate::api::flux_build::BuildSettings;
use crate::api::views::KustomizationView;
use crate::diagnostic::FieldPath;
use crate::krm::Identity;
use crate::yaml::Node;

/// What is serialized is stored in users' packages, in the record of removed entries.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Sync {
    /// The same in two versions of a package if the controller takes them for the same object.
    pub id: String,
    /// What messages call it.
    pub name: String,
    pub repository: Repository,
    /// From the repository's root, which is the empty path.
    pub path: String,
    /// The namespace that it puts all objects into, if any.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// Whether it deletes what leaves its folder.
    pub prunes: bool,
    pub update: Update,
    /// Whether removing it deletes what it applied.
    #[serde(skip)]
    pub prunes_on_removal: bool,
    /// The [`Holder`](super::Holder) that it is a member of.
    #[serde(skip)]
    pub holder: Option<String>,
    /// The names of those that it waits for.
    #[serde(skip)]
    pub after: Vec<String>,
    #[serde(skip)]
    pub decrypts: bool,
    /// `None` if its controller is not Flux.
    #[serde(skip)]
    pub settings: Option<BuildSettings>,
    /// The name of its object, if it is one of the cluster's own Flux Kustomizations.
    #[serde(skip)]
    pub kustomization: Option<String>,
    /// The file in the cluster's generated folder that has it, if it is there.
    #[serde(skip)]
    pub file: Option<String>,
    /// The config entry that asks for it.
    #[serde(skip)]
    pub field: FieldPath,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Repository {
    /// The name of its Flux source. Empty if the sync has the URL itself.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
    /// Empty if it is unknown, as for a source on the hub.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub url: String,
    /// Whether it has the package.
    pub is_fleet: bool,
    #[serde(skip)]
    pub revision: String,
    /// The patterns of the files that its source leaves out.
    #[serde(skip)]
    pub ignore: Vec<String>,
}

/// When a commit's change to a sync reaches it, compared with the manifests of that commit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Update {
    /// It waits for the root that delivers it, and so never builds a commit with an old spec.
    BeforeManifests,
    /// It may build the commit with its old spec first.
    #[default]
    Unordered,
    /// It is only created, and its own folder keeps it up to date.
    Never,
}

/// How two versions of one sync differ.
pub struct SyncChange {
    /// The first config key that makes it build other objects, or put them elsewhere.
    pub repointed: Option<&'static str>,
    /// Whether it has another URL or revision.
    pub has_new_address: bool,
    pub has_new_order: bool,
    pub stops_decrypting: bool,
    pub stops_substituting: bool,
    pub newly_ignored: Vec<String>,
}

impl Sync {
    /// Reads a Flux Kustomization, whose source is `repository`.
    pub fn of_kustomization(object: &Node, repository: Repository) -> Sync {
        let identity = Identity::of(object);
        let view = KustomizationView::of(object);
        Sync {
            id: identity.to_string(),
            name: identity.to_string(),
            repository,
            path: view.folder(),
            namespace: view.target_namespace.unwrap_or_default().to_owned(),
            prunes: view.prunes,
            prunes_on_removal: view.prunes_on_removal,
            after: view.depends_on.iter().map(|each| each.name.to_owned()).collect(),
            decrypts: view.decrypts,
            settings: Some(BuildSettings::of(&object["spec"], &identity.namespace)),
            ..Sync::default()
        }
    }

    fn substitutes(&self) -> bool {
        self.settings.as_ref().is_some_and(|settings| settings.substitution.is_some())
    }

    /// Its folder, repository and namespace, for a message.
    pub fn place(&self) -> String {
        let mut place =
            if self.path.is_empty() { "the root".to_owned() } else { self.path.clone() };
        if !self.repository.is_fleet {
            let Repository { source, url, .. } = &self.repository;
            place += &format!(" of {}", if url.is_empty() { source } else { url });
        }
        if !self.namespace.is_empty() {
            place += &format!(" (into {})", self.namespace);
        }
        place
    }

    /// `urls` are those of all repositories in the new version. A URL that changes means that the
    /// repository has moved, unless the old URL is still in use.
    pub fn compare(old: &Sync, new: &Sync, urls: &[String]) -> SyncChange {
        let from = &old.repository;
        let to = &new.repository;
        let is_same_repository = (from.is_fleet && to.is_fleet)
            || (!from.url.is_empty() && from.url == to.url)
            || (from.source == to.source && !urls.contains(&from.url));
        let repointed = if old.path != new.path {
            Some("path")
        } else if !is_same_repository {
            Some("source")
        } else if old.namespace != new.namespace {
            Some("targetNamespace")
        } else {
            None
        };
        let newly_ignored = to.ignore.iter().filter(|pattern| !from.ignore.contains(pattern));
        SyncChange {
            repointed,
            has_new_address: from.url != to.url || from.revision != to.revision,
            has_new_order: old.after != new.after,
            stops_decrypting: old.decrypts && !new.decrypts,
            stops_substituting: old.substitutes() && !new.substitutes(),
            newly_ignored: newly_ignored.cloned().collect(),
        }
    }
}

impl Repository {
    /// For a sync that has its URL itself.
    pub fn at(url: &str, revision: &str, fleet_url: Option<&str>) -> Repository {
        Repository {
            url: url.to_owned(),
            revision: revision.to_owned(),
            is_fleet: fleet_url == Some(url),
            ..Repository::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sync(source: &str, url: &str, path: &str) -> Sync {
        let repository =
            Repository { source: source.into(), url: url.into(), ..Repository::default() };
        Sync { repository, path: path.into(), ..Sync::default() }
    }

    #[test]
    fn another_repository_is_told_from_one_that_has_moved_or_is_renamed() {
        let old = sync("apps", "https://a", "shop");
        for (new, urls, expected) in [
            (sync("apps", "https://a", "store"), &["https://a"][..], Some("path")),
            (sync("apps", "https://b", "shop"), &["https://b"], None),
            (sync("shop", "https://a", "shop"), &["https://a"], None),
            (sync("other", "https://b", "shop"), &["https://b"], Some("source")),
            (sync("apps", "https://b", "shop"), &["https://a", "https://b"], Some("source")),
        ] {
            let urls = Vec::from_iter(urls.iter().map(ToString::to_string));
            assert_eq!(Sync::compare(&old, &new, &urls).repointed, expected, "{}", new.place());
        }
    }
}
