//! The names of the entries in a generated key's Secret.

use super::stored::StoredKey;

/// They are numbered: `age.agekey`, `age2.agekey`, ...
#[derive(Clone, Copy, PartialEq)]
pub struct KeyEntries {
    stem: &'static str,
    pub ending: &'static str,
}

impl KeyEntries {
    /// Flux loads only entries with this ending.
    pub const FLUX: KeyEntries = KeyEntries { stem: "age", ending: ".agekey" };
    /// OSM's hub substitutes these entries, and the name of a variable cannot contain a dot.
    pub const OSM_HUB: KeyEntries = KeyEntries { stem: "agekey", ending: "" };

    pub fn of(key: &StoredKey) -> KeyEntries {
        let is_osm = !key.sealed["stringData"][&KeyEntries::OSM_HUB.name(1)].is_null();
        if is_osm { KeyEntries::OSM_HUB } else { KeyEntries::FLUX }
    }

    fn name(self, number: usize) -> String {
        match number {
            1 => format!("{}{}", self.stem, self.ending),
            _ => format!("{}{number}{}", self.stem, self.ending),
        }
    }

    pub fn names(self, count: usize) -> Vec<String> {
        (1..=count).map(|number| self.name(number)).collect()
    }
}
