//! The order in which kustomize writes a map's keys. The MAC covers values in document order, so
//! it survives kustomize only if they are already in this order.

use std::cmp::Ordering;

/// Letters come after everything else, and runs of digits compare as numbers.
fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let Some(at) = a.iter().zip(b).position(|(x, y)| x != y) else {
        return a.len().cmp(&b.len());
    };
    let by_letter = a[at].is_ascii_alphabetic().cmp(&b[at].is_ascii_alphabetic());
    if a[at].is_ascii_alphabetic() || b[at].is_ascii_alphabetic() {
        return by_letter.then(a[at].cmp(&b[at]));
    }
    // A zero that follows other digits is no leading zero.
    let digits_before = a[..at].iter().rev().take_while(|c| c.is_ascii_digit());
    let is_inside_number =
        (a[at] == b'0' || b[at] == b'0') && digits_before.into_iter().any(|c| *c != b'0');
    let number = |key: &[u8]| {
        let digits = key[at..].iter().take_while(|c| c.is_ascii_digit());
        digits.fold((i64::from(is_inside_number), 0), |(value, length): (i64, usize), digit| {
            (value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), length + 1)
        })
    };
    number(a).cmp(&number(b)).then(a[at].cmp(&b[at]))
}

/// An insertion sort, since the order is not transitive (`a1a`, `a2`, `a10`), and `sort_by` may panic on that.
pub fn sort<T>(items: &mut Vec<T>, key: impl Fn(&T) -> &str) {
    for item in std::mem::take(items) {
        let is_before = |other: &T| compare(key(other).as_bytes(), key(&item).as_bytes()).is_le();
        items.insert(items.partition_point(is_before), item);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_are_ordered_as_kustomize_writes_them() {
        let expected: Vec<_> =
            "_x 9 10 A_B AB B a a-b a.b a_b a1 a01 a2 a10 aB ab".split(' ').collect();
        let mut keys: Vec<_> = expected.iter().rev().copied().collect();
        super::sort(&mut keys, |key| key);
        assert_eq!(keys, expected);
    }
}
