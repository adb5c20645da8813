//! `kpt fn eval` may run above the package. The function then works on the package's folder alone,
//! so that the files go where the steps point.

use crate::krm::{Change, Envelope, Identity, path};
use crate::layout;
use crate::package::{Changes, Item, is_config};
use crate::yaml::Node;

#[derive(Default)]
pub struct Subfolder<'a> {
    /// Empty if the run is on the package itself.
    pub path: String,
    /// The other items, each with its position in the input.
    outside: Vec<(usize, Item<'a>)>,
}

impl<'a> Subfolder<'a> {
    /// Also returns the package's items, with paths that start at its folder.
    pub fn split(items: Vec<Item<'a>>, envelope: &Envelope) -> (Self, Vec<Item<'a>>) {
        let Some(folder) = package_folder(&items, envelope) else {
            return (Subfolder::default(), items);
        };
        let mut inside = Vec::new();
        let mut outside = Vec::new();
        for (position, mut item) in items.into_iter().enumerate() {
            match path::below(&item.path, &folder) {
                Some(file) => {
                    item.header.path = file.to_owned();
                    inside.push(item);
                }
                None => outside.push((position, item)),
            }
        }
        (Subfolder { path: folder, outside }, inside)
    }

    /// All items in the order of the input, with their changes.
    pub fn join(self, inside: Vec<Item<'a>>, changes: Changes) -> (Vec<Item<'a>>, Changes) {
        if self.outside.is_empty() {
            return (inside, changes);
        }
        let mut inside = inside.into_iter().zip(changes.existing);
        let mut all = Vec::new();
        for (position, item) in self.outside {
            all.extend(inside.by_ref().take(position - all.len()));
            all.push((item, Change::Keep));
        }
        let (items, existing) = all.into_iter().chain(inside).unzip();
        (items, Changes { existing, added: changes.added })
    }
}

/// The folder around the config that `fleet.path` names, or that is rendered.
fn package_folder(items: &[Item<'_>], envelope: &Envelope) -> Option<String> {
    if envelope.is_pipeline || !envelope.host.has_files {
        return None;
    }
    let config = &envelope.function_config;
    let identity = Identity::of(config);
    let is_given = |item: &&Item<'_>| {
        let has_same_content =
            |own: Node| own["spec"] == config["spec"] && own["data"] == config["data"];
        item.identity == identity && has_same_content(item.object())
    };
    let declared =
        config["spec"]["fleet"]["path"].as_str().or(config["data"]["fleet.path"].as_str());
    let declared = path::join("", declared.unwrap_or_default());
    let has_kptfile =
        |folder: &str| items.iter().any(|item| item.path == path::join(folder, path::KPTFILE));
    let is_named = |folder: &&str| {
        let mut parts = declared.rsplit('/').zip(folder.rsplit('/'));
        let matches = |(part, name): (&str, &str)| {
            part == name || (part.contains('{') && has_kptfile(folder))
        };
        !folder.is_empty() && parts.all(matches)
    };
    let given: Vec<&Item<'_>> = items.iter().filter(is_given).collect();
    // The configs of two clones are the same.
    let [given] = given[..] else { return None };
    // A cluster that has its files already keeps them where they are, and so its key.
    let is_rendered_in = |folder: &str| {
        items.iter().any(|item| {
            let owner = item.marks.owner.as_ref();
            owner.and_then(|owner| layout::package_of_file(&owner.cluster, &item.path))
                == Some(folder)
        })
    };
    let folder = path::ancestors(&given.path)
        .find(|folder| is_named(folder) || (!folder.is_empty() && is_rendered_in(folder)))?;
    let has_own_config =
        items.iter().any(|item| is_config(&item.identity) && !item.path.contains('/'));
    (is_rendered_in(folder) || !is_rendered_in("") || has_own_config).then(|| folder.to_owned())
}
