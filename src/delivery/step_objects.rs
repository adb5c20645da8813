//! The objects that are generated for a step.

use std::sync::Arc;

use super::{chart, copy, hub};
use crate::api::kustomize::EmptyKustomization;
use crate::api::meta::Resource;
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::ItemId;
use crate::plan::{Cluster, Content, Destination, Origin, Payload, PendingItem, Secret, Step};

pub fn items(
    step: &Step,
    cluster: &Cluster,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<PendingItem> {
    let object_item = |object: Arc<dyn Resource>| object_item(object, step, cluster);
    match &step.payload {
        Payload::Artifact(_) | Payload::Folder(_) => Vec::new(),
        Payload::Objects(objects) => objects.iter().cloned().map(object_item).collect(),
        Payload::Chart(chart) => {
            chart::objects(chart, step, cluster).into_iter().map(object_item).collect()
        }
        Payload::Secrets(secrets) => {
            let items = secrets.iter().map(|secret| secret_item(secret, step, cluster));
            items.filter_map(|item| item.map_err(|error| diagnostics.push(error)).ok()).collect()
        }
    }
}

/// The files in a step's folder.
pub fn in_folder(
    step: &Step,
    cluster: &Cluster,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<PendingItem> {
    let items = items(step, cluster, diagnostics);
    if !items.is_empty() || matches!(step.payload, Payload::Artifact(_) | Payload::Folder(_)) {
        return items;
    }
    // Flux fails if the folder is missing, and prunes the step's objects if it is empty.
    vec![PendingItem {
        id: ItemId::empty_step(&step.name),
        path: cluster.layout.empty_step_file(&step.name),
        destination: Destination::Nothing,
        field: step.field.clone(),
        content: Content::object(EmptyKustomization::empty(None)),
    }]
}

pub fn object_item(object: Arc<dyn Resource>, step: &Step, cluster: &Cluster) -> PendingItem {
    let identity = object.identity();
    PendingItem {
        id: ItemId::step(&step.name, &identity),
        path: cluster.layout.step_object_file(&step.name, &identity),
        destination: Destination::Step(hub::applied_to(step)),
        field: step.field.clone(),
        content: Content::Object(object),
    }
}

fn secret_item(
    secret: &Arc<Secret>,
    step: &Step,
    cluster: &Cluster,
) -> Result<PendingItem, Diagnostic> {
    if matches!(secret.origin, Origin::Existing) {
        let error = Diagnostic::new(
            Code::UNSUPPORTED,
            "a step has to deliver this Secret",
            "use `copy` or `seal`",
        );
        return Err(error.at(secret.field.key("existing")));
    }
    let identity = secret.identity();
    Ok(PendingItem {
        id: ItemId::step(&step.name, &identity),
        path: match secret.copied_from() {
            Some(_) => cluster.layout.step_copy_file(&step.name),
            None => cluster.layout.step_secret_file(&step.name, &identity),
        },
        destination: Destination::Step(step.target),
        field: secret.field.clone(),
        content: if secret.is_sealed() {
            Content::Secret(Arc::clone(secret))
        } else {
            Content::object(copy::template(secret)?)
        },
    })
}
