//! The Kptfile's readiness gate, which keeps Porch from approving a clone that has nothing in it.

use crate::layout::annotation::READINESS_GATE;
use crate::package::{Changes, NewItem, Package, WriteOrder};
use crate::yaml::{self, Node};

pub fn update(package: &Package<'_>, is_rendered: bool, changes: &mut Changes) {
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
    let (status, reason, message) = if is_rendered {
        ("True", "Rendered", "The bootstrap steps are generated")
    } else {
        ("False", "NoCluster", "The package does not name a cluster yet")
    };
    let condition = Node::pairs([
        ("type", READINESS_GATE),
        ("status", status),
        ("message", message),
        ("reason", reason),
    ]);
    let mut conditions = kptfile["status"]["conditions"].items().to_vec();
    match conditions.iter_mut().find(|each| each["type"].text() == READINESS_GATE) {
        Some(old) if old["status"].text() == status => return,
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
