//! Names the fields in which two trees differ. It shows no value, which could be long or secret.

use std::collections::BTreeSet;

use crate::diagnostic::abbreviate;
use crate::yaml::Node;

/// Other lines explain changes to these.
const EXPLAINED: [&str; 5] = ["spec.dependsOn", "spec.path", "spec.ref", "spec.url", "spec.ignore"];

pub fn changed(old: &Node, new: &Node) -> Option<String> {
    let mut fields = Vec::new();
    collect(old, new, "", &mut fields);
    (!fields.is_empty()).then(|| abbreviate(&fields, 4).join(", "))
}

fn collect(old: &Node, new: &Node, path: &str, fields: &mut Vec<String>) {
    if old == new || EXPLAINED.contains(&path) {
        return;
    }
    if old.is_map() && new.is_map() {
        for key in
            BTreeSet::from_iter(old.entries().iter().chain(new.entries()).map(|(key, _)| &**key))
        {
            collect(&old[key], &new[key], format!("{path}.{key}").trim_start_matches('.'), fields);
        }
    } else {
        fields.push(path.to_owned());
    }
}
