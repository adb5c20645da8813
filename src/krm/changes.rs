//! What a function does to its items, for a host to carry out. `T` is a new item.

pub enum Change<T> {
    Keep,
    Remove,
    Replace(Box<T>),
}

pub struct Changes<T> {
    /// One for each input item, in the same order.
    pub existing: Vec<Change<T>>,
    pub added: Vec<T>,
}

impl<T> Changes<T> {
    pub fn none(items: usize) -> Self {
        let existing = std::iter::repeat_with(|| Change::Keep).take(items).collect();
        Changes { existing, added: Vec::new() }
    }

    pub fn is_kept(&self, position: usize) -> bool {
        matches!(self.existing[position], Change::Keep)
    }

    /// Replaces the item at `position`, or adds one.
    pub fn put(&mut self, position: Option<usize>, item: T) {
        match position {
            Some(position) => self.existing[position] = Change::Replace(Box::new(item)),
            None => self.added.push(item),
        }
    }
}
