//! Version ranges, with the syntax that Flux's sources accept.

/// The label in which Flux's objects have its version.
pub const LABEL: &str = "app.kubernetes.io/version";

pub type Version = [u64; 3];

const INFINITY: Version = [u64::MAX; 3];
/// Longer operators come first.
const OPERATORS: [&str; 11] = [">=", "=>", "<=", "=<", "!=", "~>", ">", "<", "=", "~", "^"];

/// Alternatives, each from a version up to another that it excludes.
pub struct VersionRange(Vec<(Version, Version)>);

impl VersionRange {
    pub fn parse(text: &str) -> Option<VersionRange> {
        text.split("||").map(alternative).collect::<Option<_>>().map(VersionRange)
    }

    /// No version in it is below this one.
    pub fn lowest(&self) -> Version {
        self.0.iter().map(|(start, _)| *start).min().unwrap_or_default()
    }

    /// Whether it includes `minimum` or a later version.
    pub fn reaches(&self, minimum: Version) -> bool {
        self.0.iter().any(|(start, end)| minimum.max(*start) < *end)
    }
}

/// Whether `text` is one whole version, such as `v2.8.8` or `2.9.0-rc.1`.
pub fn is_exact(text: &str) -> bool {
    parse(text).is_some()
}

/// The major, minor and patch number of a whole version.
pub fn parse(text: &str) -> Option<Version> {
    numbers(text)?.try_into().ok()
}

pub fn newest<'t>(tags: impl Iterator<Item = &'t str>) -> Option<&'t str> {
    tags.filter_map(|tag| Some((parse(tag)?, tag))).max().map(|(_, tag)| tag)
}

fn alternative(text: &str) -> Option<(Version, Version)> {
    let mut words = text.split([' ', ',']).filter(|word| !word.is_empty()).peekable();
    words.peek()?;
    let mut start = [0; 3];
    let mut end = INFINITY;
    while let Some(word) = words.next() {
        let operator = OPERATORS.into_iter().find(|known| word.starts_with(known)).unwrap_or("");
        let version = if word == operator { words.next()? } else { &word[operator.len()..] };
        let (from, to) = match words.next_if(|next| *next == "-" && operator.is_empty()) {
            Some(_) => (bounds(">=", version)?.0, bounds("<=", words.next()?)?.1),
            None => bounds(operator, version)?,
        };
        start = start.max(from);
        end = end.min(to);
    }
    Some((start, end))
}

fn bounds(operator: &str, version: &str) -> Option<(Version, Version)> {
    let numbers = numbers(version)?;
    let pad = |given: &[u64]| std::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
    // The first version that does not start with the first `count` numbers.
    let after = |count: usize| match &numbers[..count.min(numbers.len())] {
        [] => INFINITY,
        [rest @ .., last] => pad(&[rest, &[last.saturating_add(1)]].concat()),
    };
    Some(match operator {
        ">=" | "=>" => (pad(&numbers), INFINITY),
        ">" => (after(3), INFINITY),
        "<=" | "=<" => ([0; 3], after(3)),
        "<" => ([0; 3], pad(&numbers)),
        "!=" => ([0; 3], INFINITY),
        "~" | "~>" => (pad(&numbers), after(2)),
        "^" => (pad(&numbers), after(numbers.iter().position(|n| *n > 0).map_or(3, |at| at + 1))),
        _ => (pad(&numbers), after(3)),
    })
}

/// The numbers before the first wildcard.
fn numbers(version: &str) -> Option<Vec<u64>> {
    let version = version.strip_prefix('v').unwrap_or(version);
    let (core, suffix) = version.split_once(['-', '+']).unwrap_or((version, "0"));
    let parts: Vec<&str> = core.split('.').collect();
    let is_digits = |part: &&str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    let is_valid = parts.len() <= 3
        && parts.iter().all(|part| is_digits(part) || ["x", "X", "*"].contains(part))
        && !suffix.is_empty()
        && suffix.bytes().all(|b| b.is_ascii_alphanumeric() || b".-+".contains(&b));
    if !is_valid {
        return None;
    }
    parts.into_iter().take_while(is_digits).map(|part| part.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::VersionRange;

    #[test]
    fn a_range_reaches_a_version_if_it_allows_that_or_a_later_one() {
        let reaches = |text: &str| VersionRange::parse(text).unwrap().reaches([2, 9, 0]);
        for text in [
            "*",
            "2.x",
            "v2",
            "^2.1",
            ">= 2.0, < 3",
            "<=2.9",
            "2.1 - 2.9",
            "1.x || 2.9.1",
            ">=1.0.0-0",
            "v3.0.0",
        ] {
            assert!(reaches(text), "{text}");
        }
        for text in ["2.8.x", "v2.8.8", "~2.8", "<2.9", "^0.2", "2.1 - 2.8", ">3 <2"] {
            assert!(!reaches(text), "{text}");
        }
    }

    #[test]
    fn a_tag_pattern_is_not_a_range() {
        for text in ["", "release-1.*", "1.2.3.4", ">=", "1.x ||", "2.y", "1 -", "v1.2.3-"] {
            assert!(VersionRange::parse(text).is_none(), "{text}");
        }
    }
}
