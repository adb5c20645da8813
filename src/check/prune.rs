//! An edit of the config deletes no workload, unless it says so.

use gix_ignore::Search;
use gix_ignore::glob::pattern::Case;

use crate::diagnostic::{Code, Diagnostic, FieldPath, Segment, abbreviate};
use crate::krm::path;
use crate::layout::Layout;
use crate::package::Package;
use crate::plan::{
    Cluster, History, Holder, Inventory, PlannedCluster, Remains, Sync, SyncChange, Update,
};

const UPGRADE_FIRST: &str =
    "first render the upgrade by itself, and commit it; make this change once the cluster has that";

/// Compares what the cluster may be running with what it gets now.
pub fn check(planned: &PlannedCluster, package: &Package<'_>) -> Vec<Diagnostic> {
    let history = &planned.history;
    let rule = Rule { history, now: &planned.inventory, cluster: planned.cluster(), package };
    let mut found = Vec::new();
    for old in &history.stored.syncs {
        found.extend(rule.sync(old));
        found.extend(rule.note(old));
    }
    found.extend(history.stored.holders.iter().flat_map(|old| rule.holder(old)));

    let mut of_record: Vec<Diagnostic> =
        history.record.syncs.iter().filter_map(|old| rule.recorded_sync(old)).collect();
    of_record.extend(history.record.holders.iter().flat_map(|old| rule.holder(old)));
    for mut error in of_record {
        error.remedy += &format!(
            "; if the cluster has applied the earlier removal, delete {}",
            history.record.file
        );
        found.push(error);
    }
    found
}

struct Rule<'r> {
    history: &'r History,
    now: &'r Inventory,
    cluster: &'r Cluster,
    package: &'r Package<'r>,
}

impl Rule<'_> {
    fn holder(&self, old: &Holder) -> Vec<Diagnostic> {
        let error = |(new, member): (&Holder, &str)| {
            let cause = format!("{member} leaves {}, so {}", new.id, new.effect);
            Diagnostic::new(Code::PRUNE, cause, new.remedy).at(&new.field).unless_allowed(member)
        };
        self.now.lost_members(old).into_iter().map(error).collect()
    }

    fn sync(&self, old: &Sync) -> Option<Diagnostic> {
        match self.now.compare(old) {
            Some((new, change)) => {
                self.changed(old, new, &change).or_else(|| self.ignored(new, &change))
            }
            None if self.now.uninstalls(&old.id) => None,
            // A retired cluster's folder stays, and a holder answers for its members.
            None if self.cluster.is_absent() && old.file.is_some() => None,
            None if old.holder.as_ref().is_some_and(|id| self.now.holder(id).is_some()) => None,
            None if old.prunes_on_removal && !self.cluster.is_absent() => {
                Some(self.unprotected(old, "removing"))
            }
            None => self.race(old, None),
        }
    }

    fn recorded_sync(&self, old: &Sync) -> Option<Diagnostic> {
        let (new, change) = self.now.compare(old)?;
        self.changed(old, new, &change)
    }

    fn changed(&self, old: &Sync, new: &Sync, change: &SyncChange) -> Option<Diagnostic> {
        // The owner that it leaves would delete it, if that comes first.
        if old.prunes_on_removal && old.file.is_some() != new.file.is_some() {
            return Some(self.unprotected(old, "handing over"));
        }
        let key = change.repointed?;
        if old.update != Update::Never
            && new.update == Update::Never
            && !self.moves_with_package(old, new)
        {
            let cause = format!(
                "the hub would stop updating the root before it has moved it from {} to {}",
                old.place(),
                new.place()
            );
            let remedy =
                "make this change with `flux.owner: hub`, and set `cluster` in a later commit";
            return Some(self.error(old, &new.field, cause, remedy));
        }
        if !new.prunes {
            return self.race(old, Some(new));
        }
        // A URL that changes in the same edit does not hide the folder.
        let mut old = old.clone();
        old.repository.is_fleet |= new.repository.is_fleet
            && old.repository.source == new.repository.source
            && !self.now.urls.contains(&old.repository.url);

        let moves = format!("{} moves from {} to {}", new.name, old.place(), new.place());
        let is_entry = matches!(new.field.last(), Some(Segment::Index(_)));
        let remedy = match key {
            "targetNamespace" => "rename the entry, which leaves the old objects running",
            _ if is_entry => {
                "move the manifests too, or rename the entry, which leaves the old objects running"
            }
            _ => "move the manifests too",
        };
        let cause = match self.left_behind(&old, new) {
            Some(files) if files.is_empty() => return self.race(&old, Some(new)),
            Some(files) => format!(
                "{moves}, which would delete the objects of {}",
                abbreviate(&files, 3).join(", ")
            ),
            None if self.moves_with_package(&old, new) => return None,
            None => format!(
                "{moves}, which would delete what only the old folder has, and this run cannot see that folder"
            ),
        };
        Some(self.error(&old, &new.field, cause, remedy))
    }

    /// The manifests of the old folder that the new one does not have. `None` if that is unknown.
    fn left_behind(&self, old: &Sync, new: &Sync) -> Option<Vec<String>> {
        let Remains { folder, mut manifests, other_files } = self.remains(old)?;
        let now = self.remains(new);
        // A host that shows neither folder may be ignoring both.
        let shows = |folder: &str| self.package.below(folder).next().is_some();
        if other_files.is_none()
            && !shows(&folder)
            && !now.as_ref().is_some_and(|now| shows(&now.folder))
        {
            return None;
        }
        // One folder may be inside the other. A kustomization could leave a file out, or rename its objects.
        if let Some(now) = now
            && old.namespace == new.namespace
            && !manifests.iter().chain(&now.manifests).any(|file| path::is_kustomization(file))
        {
            manifests.retain(|file| !now.manifests.contains(file));
        }
        Some(manifests)
    }

    /// A sync that builds the commit with its old spec prunes the manifests that have moved, unless
    /// its folder is wholly gone. `new` is `None` if it is removed.
    fn race(&self, old: &Sync, new: Option<&Sync>) -> Option<Diagnostic> {
        if !old.prunes || old.update == Update::BeforeManifests {
            return None;
        }
        let Remains { folder, manifests, other_files } = self.remains(old)?;
        if !manifests.is_empty() || !self.may_have_moved(new) {
            return None;
        }
        let has_generated_files = self.package.below(&folder).any(|item| item.is_generated());
        let stays = match other_files.as_deref() {
            Some([file, ..]) => format!("{file} keeps that folder in Git"),
            _ if has_generated_files && self.keeps_folder(&folder) => {
                if !new.is_some_and(|new| self.has_manifests(new)) {
                    return None;
                }
                "the files of its old name keep that folder in Git".to_owned()
            }
            Some([]) => return None,
            None if new.is_some_and(|new| self.moves_with_package(old, new)) => return None,
            None => {
                "this host does not show whether a file such as a README keeps that folder in Git"
                    .to_owned()
            }
        };
        let cause = format!(
            "{} may build this commit before it learns of the change, and prune the manifests that have left {}, since {stays}",
            old.name,
            old.place()
        );
        let remedy = match other_files {
            // Only an older release leaves an entry of the generated folder unprotected.
            _ if old.file.is_some() && old.prunes_on_removal => UPGRADE_FIRST,
            Some(_) => "delete the whole folder in this commit",
            None => {
                "delete the whole folder in this commit, and run `bootstrap-cluster render`, which sees every file"
            }
        };
        Some(self.error(old, new.map_or(&FieldPath::default(), |new| &new.field), cause, remedy))
    }

    /// Whether there is a new folder that manifests may have moved to. If there is none, they have
    /// been deleted, and Flux prunes them as always.
    fn may_have_moved(&self, new: Option<&Sync>) -> bool {
        let is_added = |sync: &&Sync| {
            let mut stored = self.history.stored.syncs.iter();
            stored.all(|old| old.id != sync.id && old.place() != sync.place())
        };
        new.into_iter()
            .chain(self.now.syncs.iter().filter(is_added))
            .any(|sync| self.has_manifests(sync))
    }

    /// A folder that cannot be seen may have some.
    fn has_manifests(&self, sync: &Sync) -> bool {
        self.remains(sync).is_none_or(|now| !now.manifests.is_empty())
    }

    /// Whether it is the generated folder of the cluster's old name, which stays while that is retired.
    fn keeps_folder(&self, folder: &str) -> bool {
        let predecessor = self.cluster.predecessor(self.package);
        predecessor.is_some_and(|name| Layout::standard(name).cluster_folder() == folder)
    }

    fn ignored(&self, new: &Sync, change: &SyncChange) -> Option<Diagnostic> {
        if !new.prunes || change.newly_ignored.is_empty() {
            return None;
        }
        let patterns = Search::from_overrides(&new.repository.ignore, Default::default());
        let is_ignored = |file: &&String| {
            let file = self.cluster.layout.in_repository(file);
            let mut entries = [(file.as_str(), false)]
                .into_iter()
                .chain(path::ancestors(&file).map(|folder| (folder, true)));
            let verdict = entries.find_map(|(entry, is_folder)| {
                patterns.pattern_matching_relative_path(
                    entry.into(),
                    Some(is_folder),
                    Case::Sensitive,
                )
            });
            verdict.is_some_and(|found| {
                !found.pattern.is_negative()
                    && change.newly_ignored.contains(&found.pattern.to_string())
            })
        };
        let manifests = self.remains(new)?.manifests;
        let file = manifests.iter().find(is_ignored)?;
        let cause = format!(
            "a new pattern hides {file} from Flux, so {} would delete its objects",
            new.name
        );
        Some(self.error(new, &"fleet.ignore".into(), cause, "narrow the pattern"))
    }

    /// An older release generated entries without `deletionPolicy: Orphan`.
    fn unprotected(&self, old: &Sync, action: &str) -> Diagnostic {
        let cause = format!(
            "{action} {} would delete the workloads of {}, since it was rendered without the protection that it now gets",
            old.name,
            old.place()
        );
        self.error(old, &FieldPath::default(), cause, UPGRADE_FIRST)
    }

    /// What the change does short of deleting.
    fn note(&self, old: &Sync) -> Option<Diagnostic> {
        let text = match self.now.compare(old) {
            None if self.now.uninstalls(&old.id) => {
                format!("The objects of {} will be deleted.", old.name)
            }
            None if self.cluster.is_absent() || old.holder.is_some() => return None,
            None if old.update == Update::Never => {
                format!(
                    "The root {} stays, and a running cluster keeps syncing {}.",
                    old.name,
                    old.place()
                )
            }
            None => match self.now.syncs.iter().find(|new| new.place() == old.place()) {
                Some(new) => {
                    format!("The objects of {} stay, and {} takes them over.", old.name, new.name)
                }
                None => format!(
                    "The objects of {} keep running, and {} is no longer synced. To delete them, keep the entry with `uninstall: true`.",
                    old.name,
                    old.place()
                ),
            },
            Some((new, change))
                if new.update == Update::Never
                    && (change.repointed.is_some() || change.has_new_address) =>
            {
                format!(
                    "The root {} is only created, so a running cluster keeps syncing {}. Change it there too.",
                    new.name,
                    old.place()
                )
            }
            Some((new, change)) if change.stops_substituting => {
                format!(
                    "Flux no longer fills in variables for {}, so it applies each `${{NAME}}` as it is.",
                    new.name
                )
            }
            Some(_) => return None,
        };
        Some(Diagnostic::note(text).about(&self.cluster.name))
    }

    /// Whether the folder is where it was in the package, and only the package has moved.
    fn moves_with_package(&self, old: &Sync, new: &Sync) -> bool {
        let Some(package) = &self.history.package_path else { return false };
        let is_same_place =
            old.repository.is_fleet && new.repository.is_fleet && old.namespace == new.namespace;
        is_same_place
            && path::below(&old.path, package)
                .is_some_and(|inside| self.cluster.layout.in_repository(inside) == new.path)
    }

    fn remains(&self, sync: &Sync) -> Option<Remains> {
        Remains::of(sync, self.cluster, self.package)
    }

    /// The subject for `allow.prune` is the folder as a config writes it.
    fn error(&self, old: &Sync, field: &FieldPath, cause: String, remedy: &str) -> Diagnostic {
        let in_package = self.cluster.layout.in_package(&format!("/{}", old.path));
        let subject = if old.repository.is_fleet && !path::is_outside(&in_package) {
            in_package
        } else {
            format!("/{}", old.path)
        };
        Diagnostic::new(Code::PRUNE, cause, remedy)
            .at(field)
            .unless_allowed(subject)
            .about(&self.cluster.name)
    }
}
