//! The Kptfile's readiness gate. Nobody reads the results of a draft, so it holds back a package
//! that is unfinished.

use crate::diagnostic::Diagnostic;
use crate::layout::annotation::READINESS_GATE;
use crate::package::{Changes, NewItem, Package, WriteOrder};
use crate::plan::Fleet;
use crate::yaml::{self, Node};

/// `verdict` is all that the run reports.
pub fn update(package: &Package<'_>, fleet: &Fleet, verdict: &[Diagnostic], changes: &mut Changes) {
    let Some((position, item)) =
        package.kptfile().filter(|(_, item)| item.text.contains(READINESS_GATE))
    else {
        return;
    };
    let mut kptfile = item.object();
    let gates = kptfile["info"]["readinessGates"].items();
    if gates.iter().all(|gate| gate["conditionType"].text() != READINESS_GATE) {
        return;
    }
    let (status, reason, message) = match verdict.iter().find(|each| !each.is_note()) {
        Some(warning) => ("False", "Warning", describe(warning)),
        None if fleet.is_blueprint => {
            ("True", "Blueprint", "Each clone generates its own steps".to_owned())
        }
        None if fleet.clusters.is_empty() => {
            ("False", "NoCluster", "The package does not name a cluster yet".to_owned())
        }
        None => ("True", "Rendered", "The bootstrap steps are generated".to_owned()),
    };
    let condition = Node::pairs([
        ("type", READINESS_GATE),
        ("status", status),
        ("message", &message),
        ("reason", reason),
    ]);
    let mut conditions = kptfile["status"]["conditions"].items().to_vec();
    match conditions.iter_mut().find(|each| each["type"].text() == READINESS_GATE) {
        Some(old) if old["status"].text() == status && old["message"].text() == message => return,
        Some(old) => old.merge(&condition),
        None => conditions.push(condition),
    }
    kptfile.entry("status").set("conditions", Node::List(conditions));
    let text = yaml::edit(item.text, 0, &package.format.document(kptfile.clone()))
        .unwrap_or_else(|| package.format.emit(&kptfile, &item.path));
    let path = item.path.clone();
    let order = WriteOrder::Readiness;
    changes.put(Some(position), NewItem { path, index: item.index, text, is_secret: false, order });
}

/// Only some hosts know the line, or the config's file.
fn describe(warning: &Diagnostic) -> String {
    let mut warning = warning.clone();
    warning.position = None;
    if !warning.field.is_empty() {
        warning.file = None;
    }
    warning.to_string()
}
