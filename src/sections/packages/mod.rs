//! Whole folders of manifests, each applied from where it is.

mod config;
mod file;
mod inventory;
mod root_sync;
mod staged;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use indexmap::IndexSet;

use self::staged::{StagedFolder, StagedObject};
use super::patches;
use super::section::{Context, Section};
use crate::api::config_sync;
use crate::api::flux::{NEVER_PRUNE, is_flux_group};
use crate::api::kustomize::{Patch, Selector};
use crate::config::checked::text_of;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, path};
use crate::package::GroupKind;
use crate::plan::{
    Capability, Cluster, Contribution, CopiedObject, Decryptor, Folder, Generated, Inventory,
    Payload, Readiness, Repository, Step, Sync, SyncedFolder,
};

pub use self::config::Packages;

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
        let unseen = folders.iter().filter(|folder| {
            folder.objects.is_empty() && !folder.is_file && !folder.options.uninstall
        });
        let unseen: Vec<String> = unseen.map(|folder| folder.name.clone()).collect();
        for folder in folders {
            if folder.options.uninstall {
                add_uninstalling_step(folder, context.cluster, &mut contribution);
            } else if folder.is_file {
                add_file_step(folder, context, &mut contribution);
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
    if cluster.layout.delivery.has_hub && path::is_yaml(&folder.path) {
        let error = Diagnostic::new(
            Code::UNSUPPORTED,
            "the objects of one file are never pruned",
            "run `kubectl delete` on the file, and remove the entry",
        );
        contribution.diagnostics.push(error.at(folder.field.key("uninstall")));
    }
    contribution.declared.uninstalled.push(inventory::sync_id(&cluster.name, &folder.name));
    contribution.add(Step {
        service_account: text_of(&folder.options.service_account_name),
        ..Step::new(&folder.name, folder.field, &[], Payload::Objects(Vec::new()))
    });
}

fn add_step(folder: StagedFolder<'_>, context: Context<'_>, contribution: &mut Contribution) {
    let StagedFolder { name, field, path, source, options, objects, .. } = &folder;
    let cluster = context.cluster;
    let is_substituted = options.substitute == Some(true);
    contribution.substitutes_elsewhere |= is_substituted && source.is_some();
    if source.is_none() {
        contribution.synced_folders.push(SyncedFolder {
            path: path.clone(),
            decryptor: Decryptor::Hub,
            entry: Some(field.clone()),
            is_substituted,
            is_patched: !options.patches.is_empty(),
        });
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
            cluster,
            &mut contribution.diagnostics,
        );
    }
    let has_sealed_secrets = objects.iter().any(|each| each.is_sealed);
    let payload =
        Payload::Folder(Folder { source: source.clone(), path: path.clone(), has_sealed_secrets });
    let step = Step {
        patches,
        variables: is_substituted.then(|| cluster.variables.to_map()),
        ..ordered_step(&folder, payload)
    };
    // Without a hub there is no Kustomization that shows it, and nothing prunes.
    if !cluster.layout.delivery.has_hub {
        contribution.declared.syncs.push(Sync {
            id: inventory::sync_id(&cluster.name, name),
            name: inventory::sync_name(name),
            repository: Repository { is_fleet: true, ..Repository::default() },
            path: cluster.layout.in_repository(path),
            decrypts: true,
            settings: Some(step.build_settings()),
            field: step.field.clone(),
            ..Sync::default()
        });
    }
    contribution.add(step);
}

/// Flux applies only whole folders, so the step has copies of the file's objects.
fn add_file_step(
    mut file: StagedFolder<'_>,
    context: Context<'_>,
    contribution: &mut Contribution,
) {
    let objects = file::objects(&file, context, contribution);
    contribution.input_files.insert(file.path.clone());
    file.objects = objects.iter().map(StagedObject::of).collect();
    let copy = if context.cluster.layout.delivery.has_hub {
        CopiedObject::never_pruned
    } else {
        CopiedObject::new
    };
    let copies = objects.into_iter().map(|object| Arc::new(copy(object)) as _);
    contribution.add(ordered_step(&file, Payload::Objects(copies.collect())));
}

/// A step with the place that the entry and its objects give it.
fn ordered_step(folder: &StagedFolder<'_>, payload: Payload) -> Step {
    let StagedFolder { options, objects, .. } = folder;
    let mut requires = IndexSet::from([Capability::Kubeconfig]);
    requires.extend(objects.iter().flat_map(required_by));
    let mut provides: Vec<Capability> = objects.iter().filter_map(provided_by).collect();
    // Any other object may need the very chart that would wait for it.
    if objects.iter().all(|each| PREPARING_KINDS.contains(&each.identity.kind.as_str())) {
        let namespaces = objects.iter().filter(|each| each.identity.is("", "Namespace"));
        provides.extend(
            namespaces.map(|each| Capability::PreparedNamespace(each.identity.name.to_string())),
        );
    }
    let needs_flux = |required: &Capability| {
        matches!(required, Capability::Crd(kind) if is_flux_group(&kind.group))
            && !provides.contains(required)
    };
    if requires.iter().any(needs_flux) {
        requires.insert(Capability::Flux);
    }
    let step = Step::new(&folder.name, &folder.field, &folder.after, payload);
    Step {
        provides,
        requires: requires.into_iter().collect(),
        before: folder.before.clone(),
        is_user_ordered: folder.is_listed,
        readiness: match options.health_checks() {
            checks if checks.is_empty() => Readiness::AllHealthy,
            checks => Readiness::Healthy(checks),
        },
        timeout: text_of(&options.timeout).map_or(step.timeout.clone(), Into::into),
        own_retry_interval: text_of(&options.retry_interval),
        service_account: text_of(&options.service_account_name),
        ..step
    }
}

fn provided_by(object: &StagedObject) -> Option<Capability> {
    match &object.defines {
        Some(kind) => Some(Capability::Crd(kind.clone())),
        None => object
            .identity
            .is("", "Namespace")
            .then(|| Capability::Namespace(object.identity.name.to_string())),
    }
}

fn required_by(object: &StagedObject) -> [Capability; 2] {
    let Identity { group, kind, namespace, .. } = object.identity.clone();
    let kind = GroupKind { group: group.into(), kind: kind.into() };
    [Capability::Namespace(namespace.into()), Capability::Crd(kind)]
}
