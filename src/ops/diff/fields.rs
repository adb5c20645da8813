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

#[cfg(test)]
mod tests {
    use crate::yaml::parse;

    fn changed(old: &str, new: &str, explained: &[&str]) -> Option<String> {
        super::changed(&parse(old).unwrap(), &parse(new).unwrap(), explained)
    }

    #[test]
    fn added_removed_and_changed_fields_are_named_and_a_list_counts_as_one() {
        let fields =
            changed("{a: {b: 1, c: 2, d: [1]}, e: 1}", "{a: {b: 2, d: [2], f: 1}, e: 1}", &[]);
        assert_eq!(fields.as_deref(), Some("a.b, a.c, a.d, a.f"));
    }

    #[test]
    fn an_explained_field_hides_only_what_is_below_it() {
        let old = "{ref: {tag: a}, refs: 1}";
        assert_eq!(changed(old, "{ref: {tag: b}, refs: 1}", &["ref"]), None);
        assert_eq!(changed(old, "{ref: {tag: b}, refs: 2}", &["ref"]).as_deref(), Some("refs"));
    }

    #[test]
    fn the_order_of_keys_is_no_change() {
        assert_eq!(changed("{a: 1, b: 2}", "{b: 2, a: 1}", &[]), None);
    }
}
