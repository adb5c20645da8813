//! Whole folders of manifests, each applied from where it is.

mod config;
mod inventory;
mod root_sync;
mod staged;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;

pub use self::config::Packages;
use self::staged::StagedFolder;
use super::patches;
use super::section::{Context, Section};
use crate::api::config_sync;
use crate::api::flux::{NEVER_PRUNE, is_flux_group};
use crate::api::kustomize::{Patch, Selector};
use crate::config::checked::text_of;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Identity;
use crate::package::{GroupKind, Item};
use crate::plan::{
    Capability, Cluster, Contribution, Decryptor, Folder, Generated, Inventory, Payload, Readiness,
    Repository, Step, Sync, SyncedFolder,
};

/// The kinds that are ready as soon as they are applied.
const PREPARING_KINDS: [&str; 12] = [
    "ClusterRole",
    "ClusterRoleBinding",
    "ConfigMap",
    "LimitRange",
    "Namespace",
    "NetworkPolicy",
    "PriorityClass",
    "ResourceQuota",
    "Role",
    "RoleBinding",
    "Secret",
    "ServiceAccount",
];

impl Section for Packages {
    fn take_inventory(objects: &[Generated], cluster: &Cluster, inventory: &mut Inventory) {
        inventory::take(objects, cluster, inventory);
    }

    fn plan(&self, context: Context<'_>) -> Contribution {
        let mut contribution = Contribution::new(context.cluster);
        let folders = self
            .staged
            .as_ref()
            .map_or(Vec::new(), |staged| staged::folders(staged, context, &mut contribution));
        // The content of another repository is unknown, so any such folder may be Config Sync.
        let unseen =
            folders.iter().filter(|folder| folder.items.is_empty() && !folder.options.uninstall);
        let unseen: Vec<String> = unseen.map(|folder| folder.name.clone()).collect();
        for folder in folders {
            if folder.options.uninstall {
                add_uninstalling_step(folder, context.cluster, &mut contribution);
            } else {
                add_step(folder, context, &mut contribution);
            }
        }
        if let Some(root_sync) = &self.root_sync {
            let namespace = Capability::Namespace(config_sync::NAMESPACE.to_owned());
            let installer =
                contribution.steps.iter().find(|step| step.provides.contains(&namespace));
            let after = installer.map_or(unseen, |step| vec![step.name.clone()]);
            root_sync::plan(root_sync, &after, &context.cluster.name, &mut contribution);
        }
        contribution
    }
}

/// A step without objects prunes all that it has applied, whatever has become of its folder.
fn add_uninstalling_step(
    folder: StagedFolder<'_>,
    cluster: &Cluster,
    contribution: &mut Contribution,
) {
    if !cluster.layout.delivery.has_hub {
        let cause = "`apply` keeps no list of a package's objects, so it cannot delete them";
        let remedy = "run `kubectl delete` on the folder, and remove the entry";
        let error = Diagnostic::new(Code::UNSUPPORTED, cause, remedy);
        contribution.diagnostics.push(error.at(folder.field.key("uninstall")));
    }
    contribution.declared.uninstalled.push(inventory::sync_id(&cluster.name, &folder.name));
    contribution.add(Step {
        service_account: text_of(&folder.options.service_account_name),
        ..Step::new(&folder.name, folder.field, &[], Payload::Objects(Vec::new()))
    });
}

fn add_step(folder: StagedFolder<'_>, context: Context<'_>, contribution: &mut Contribution) {
    let StagedFolder { name, field, path, source, after, before, is_listed, options, items } =
        folder;
    let is_substituted = options.substitute == Some(true);
    contribution.substitutes_elsewhere |= is_substituted && source.is_some();
    if source.is_none() {
        let entry = Some(field.clone());
        contribution.synced_folders.push(SyncedFolder {
            path: path.clone(),
            decryptor: Decryptor::Hub,
            entry,
            is_substituted,
            is_patched: !options.patches.is_empty(),
        });
    }

    let has_sealed_secrets = items.iter().any(|item| item.marks.is_sealed);
    let mut requires = IndexSet::from([Capability::Kubeconfig]);
    requires.extend(items.iter().flat_map(|item| required_by(item)));
    let mut provides: Vec<Capability> = items.iter().filter_map(|item| provided_by(item)).collect();
    // Any other object may need the very chart that would wait for it.
    if items.iter().all(|item| PREPARING_KINDS.contains(&item.identity.kind.as_str())) {
        let namespaces = items.iter().filter(|item| item.identity.is("", "Namespace"));
        provides.extend(
            namespaces.map(|item| Capability::PreparedNamespace(item.identity.name.to_string())),
        );
    }
    let needs_flux = |required: &Capability| {
        matches!(required, Capability::Crd(kind) if is_flux_group(&kind.group))
            && !provides.contains(required)
    };
    if requires.iter().any(needs_flux) {
        requires.insert(Capability::Flux);
    }
    let mut patches = vec![Patch::annotate(Selector::kind("Namespace"), NEVER_PRUNE)];
    patches.extend(patches::for_flux(
        options.patches,
        field.key("patches"),
        &mut contribution.diagnostics,
    ));
    if is_substituted {
        patches::check_variables(
            options.patches,
            field.key("patches"),
            context.cluster,
            &mut contribution.diagnostics,
        );
    }
    let in_repository = context.cluster.layout.in_repository(&path);
    let step = Step::new(
        &name,
        field,
        &after,
        Payload::Folder(Folder { source, path, has_sealed_secrets }),
    );
    let step = Step {
        provides,
        requires: requires.into_iter().collect(),
        before,
        is_user_ordered: is_listed,
        readiness: match options.health_checks() {
            checks if checks.is_empty() => Readiness::AllHealthy,
            checks => Readiness::Healthy(checks),
        },
        patches,
        timeout: text_of(&options.timeout).map_or(step.timeout.clone(), Into::into),
        retry_interval: text_of(&options.retry_interval)
            .map_or(step.retry_interval.clone(), Into::into),
        service_account: text_of(&options.service_account_name),
        variables: is_substituted.then(|| context.cluster.variables.to_map()),
        ..step
    };
    // Without a hub there is no Kustomization that shows it, and nothing prunes.
    if !context.cluster.layout.delivery.has_hub {
        contribution.declared.syncs.push(Sync {
            id: inventory::sync_id(&context.cluster.name, &name),
            name: inventory::sync_name(&name),
            repository: Repository { is_fleet: true, ..Repository::default() },
            path: in_repository,
            decrypts: true,
            settings: Some(step.build_settings()),
            field: step.field.clone(),
            ..Sync::default()
        });
    }
    contribution.add(step);
}

fn provided_by(item: &Item<'_>) -> Option<Capability> {
    match &item.marks.defines {
        Some(kind) => Some(Capability::Crd((**kind).clone())),
        None => item
            .identity
            .is("", "Namespace")
            .then(|| Capability::Namespace(item.identity.name.to_string())),
    }
}

fn required_by(item: &Item<'_>) -> [Capability; 2] {
    let Identity { group, kind, namespace, .. } = item.identity.clone();
    let kind = GroupKind { group: group.into(), kind: kind.into() };
    [Capability::Namespace(namespace.into()), Capability::Crd(kind)]
}
