//! The fixtures are as they were frozen, and the checks see what they hold.

use sha2::{Digest, Sha256};

use crate::facts::{Facts, Topic};
use crate::fixture::{FORMATS, Fixture, folder};
use crate::support::files::Snapshot;

#[test]
fn no_fixture_was_renewed_added_or_dropped() {
    for (format, frozen) in FORMATS {
        let mut digest = Sha256::new();
        for (path, content) in &Snapshot::of(&folder(format)).0 {
            if path.ends_with(".txtar") || path.ends_with(".agekey") {
                digest.update(path);
                digest.update(content);
            }
        }
        let digest: String = digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(digest, frozen, "restore tests/upgrade/{format} from Git: see its README.md");
    }
}

/// A check that found nothing before an upgrade would accept any result.
#[test]
fn the_checks_see_everything_in_format_1() {
    let fixtures = Fixture::of_format("format-1");
    let facts: Vec<_> =
        fixtures.iter().map(|one| Facts::of(&one.files, &one.header.package)).collect();
    let expected = [
        (Topic::Cluster, 46),
        (Topic::Key, 39),
        (Topic::Ciphertext, 121),
        (Topic::Plaintext, 129),
        (Topic::Mac, 88),
        (Topic::Access, 7),
        (Topic::Recipients, 122),
        (Topic::Kustomization, 395),
        (Topic::Target, 106),
        (Topic::Applied, 811),
    ];
    let total = |topic| facts.iter().map(|facts| facts.count(topic)).sum::<usize>();
    assert_eq!(expected.map(|(topic, _)| (topic, total(topic))), expected);
}
