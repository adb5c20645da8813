//! The path to a field, such as `spec.clusters[3].name`.

use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    Key(Cow<'static, str>),
    Index(usize),
}

impl Segment {
    pub fn as_key(&self) -> Option<&str> {
        match self {
            Segment::Key(key) => Some(key),
            Segment::Index(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FieldPath(Vec<Segment>);

impl FieldPath {
    pub fn key(&self, key: impl Into<Cow<'static, str>>) -> FieldPath {
        self.join(&[Segment::Key(key.into())])
    }

    pub fn index(&self, index: usize) -> FieldPath {
        self.join(&[Segment::Index(index)])
    }

    pub fn join(&self, rest: &[Segment]) -> FieldPath {
        FieldPath([&self.0, rest].concat())
    }

    /// Pairs each entry of the list at this path with its own path.
    pub fn entries<T>(self, list: &[T]) -> impl Iterator<Item = (FieldPath, &T)> {
        list.iter().enumerate().map(move |(index, entry)| (self.index(index), entry))
    }
}

impl std::ops::Deref for FieldPath {
    type Target = [Segment];

    fn deref(&self) -> &[Segment] {
        &self.0
    }
}

impl std::borrow::Borrow<[Segment]> for FieldPath {
    fn borrow(&self) -> &[Segment] {
        &self.0
    }
}

/// For paths written in the code. A key that a user wrote may contain dots: add it with `key`.
impl From<&'static str> for FieldPath {
    fn from(dotted: &'static str) -> FieldPath {
        FieldPath(dotted.split('.').map(|key| Segment::Key(key.into())).collect())
    }
}

impl From<&FieldPath> for FieldPath {
    fn from(path: &FieldPath) -> FieldPath {
        path.clone()
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, segment)| match segment {
            Segment::Key(key) if position == 0 => f.write_str(key),
            Segment::Key(key) => write!(f, ".{key}"),
            Segment::Index(index) => write!(f, "[{index}]"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::FieldPath;

    #[test]
    fn a_key_with_dots_stays_one_segment() {
        let path = FieldPath::from("spec.clusters").index(3).key("example.com/tier");
        assert_eq!(path.to_string(), "spec.clusters[3].example.com/tier");
        assert_eq!(path.len(), 4);
    }
}
