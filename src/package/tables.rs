//! The tables in which a package looks its items up. Each item is known by its position.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use indexmap::IndexMap;

use super::marks::{Item, nested_packages};
use crate::krm::path;
use crate::yaml::Text;

/// The items by where they are.
pub(super) struct Places {
    pub by_path: Vec<usize>,
    /// The part of `by_path` that each file has.
    pub by_file: HashMap<String, Range<usize>>,
    pub subpackages: HashSet<String>,
    /// The folders that have an item of the user's, at any depth.
    pub users_folders: HashSet<String>,
}

impl Places {
    pub fn of(items: &[Item<'_>]) -> Places {
        let places = items.iter().enumerate().map(|(at, item)| (&*item.path, item.index, at));
        let mut places: Vec<(&str, usize, usize)> = places.collect();
        places.sort();
        let mut by_file = HashMap::new();
        let mut start = 0;
        let mut subpackages = HashSet::new();
        for in_file in places.chunk_by(|a, b| a.0 == b.0) {
            let file = in_file[0].0;
            by_file.insert(file.to_owned(), start..start + in_file.len());
            start += in_file.len();
            if path::file_name(file) == path::KPTFILE && file != path::KPTFILE {
                subpackages.insert(path::folder(file).to_owned());
            }
        }
        let users = items.iter().filter(|item| !item.is_generated());
        let users: HashSet<&str> = users.flat_map(|item| path::ancestors(&item.path)).collect();
        Places {
            by_path: places.into_iter().map(|(.., position)| position).collect(),
            by_file,
            subpackages,
            users_folders: users.into_iter().map(str::to_owned).collect(),
        }
    }
}

/// The items by what they are.
#[derive(Default)]
pub(super) struct Categories {
    /// The folders below this one that have been rendered by themselves.
    pub nested: HashSet<String>,
    pub by_cluster: IndexMap<Text, Vec<usize>>,
    pub foreign_by_name: HashMap<Text, Vec<usize>>,
    pub by_nephio_cluster: HashMap<String, Vec<usize>>,
    pub injection_points: Vec<usize>,
    /// The items that a config could name, by kind.
    pub possible_inputs: HashMap<Text, Vec<usize>>,
    /// Lists and wholly encrypted items, which may hide an input.
    pub opaque_items: Vec<usize>,
}

impl Categories {
    pub fn of(items: &[Item<'_>]) -> Categories {
        let mut categories = Categories { nested: nested_packages(items), ..Categories::default() };
        for (position, item) in items.iter().enumerate() {
            categories.add(position, item);
        }
        categories
    }

    pub fn is_nested(&self, file: &str) -> bool {
        !self.nested.is_empty() && path::ancestors(file).any(|folder| self.nested.contains(folder))
    }

    fn add(&mut self, position: usize, item: &Item<'_>) {
        // This run must not replace what was generated for a package in a folder below.
        let list = match &item.marks.owner {
            Some(owner) if !self.is_nested(&item.path) => {
                self.by_cluster.entry(owner.cluster.clone()).or_default()
            }
            _ => self.foreign_by_name.entry(item.identity.name.clone()).or_default(),
        };
        list.push(position);
        if item.marks.is_injection_point {
            self.injection_points.push(position);
        }
        if item.is_list() || item.is_wholly_encrypted() {
            self.opaque_items.push(position);
        }
        if !item.is_generated() && item.identity.group.is_empty() {
            self.possible_inputs.entry(item.identity.kind.clone()).or_default().push(position);
        }
        if let Some(cluster) = &item.marks.nephio_cluster {
            self.by_nephio_cluster.entry(cluster.clone()).or_default().push(position);
        }
    }
}
