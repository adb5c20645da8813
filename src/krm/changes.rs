//! What a run does to a package, for a host to carry out.

/// The order in which files reach the disk, so that a run can be killed at any point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Before anything that names the key, and before its old file goes.
    Key,
    /// Before its inputs are sealed, after which it would take the hub's key to build it.
    Built,
    /// Before the copies of its ciphertext.
    Source,
    /// Before the files go that it listed.
    Listing,
    /// Before the files are written that their items move to, so that no id stands twice.
    Removal,
    Ordinary,
}

pub struct NewItem {
    pub path: String,
    pub index: usize,
    pub text: String,
    pub is_secret: bool,
    pub urgency: Urgency,
}

pub enum Fate {
    Keep,
    Drop,
    Replace(Box<NewItem>),
}

pub struct Changes {
    /// One for each item of the package.
    pub fates: Vec<Fate>,
    pub added: Vec<NewItem>,
}

impl Changes {
    pub fn none(items: usize) -> Changes {
        let fates = std::iter::repeat_with(|| Fate::Keep).take(items).collect();
        Changes { fates, added: Vec::new() }
    }

    /// Puts `item` in the place of the one at `position`, or adds it.
    pub fn put(&mut self, position: Option<usize>, item: NewItem) {
        match position {
            Some(position) => self.fates[position] = Fate::Replace(Box::new(item)),
            None => self.added.push(item),
        }
    }
}
