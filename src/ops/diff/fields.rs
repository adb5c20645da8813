//! Names the fields in which two trees differ. It shows no value, which could be long or secret.

use std::collections::BTreeSet;

use crate::diagnostic::abbreviate;
use crate::yaml::Node;

/// It leaves out the fields at or below the paths in `explained`.
pub fn changed(old: &Node, new: &Node, explained: &[&str]) -> Option<String> {
    let mut fields = Vec::new();
    collect(old, new, "", explained, &mut fields);
    (!fields.is_empty()).then(|| abbreviate(&fields, 4).join(", "))
}

fn collect(old: &Node, new: &Node, path: &str, explained: &[&str], fields: &mut Vec<String>) {
    if old == new || explained.contains(&path) {
        return;
    }
    if old.is_map() && new.is_map() {
        for key in
            BTreeSet::from_iter(old.entries().iter().chain(new.entries()).map(|(key, _)| &**key))
        {
            collect(
                &old[key],
                &new[key],
                format!("{path}.{key}").trim_start_matches('.'),
                explained,
                fields,
            );
        }
    } else {
        fields.push(path.to_owned());
    }
}
