//! The fixtures are as they were frozen, and the checks see what they hold.

use sha2::{Digest, Sha256};

use crate::support::files::Snapshot;
use crate::upgrade::facts::{Facts, Topic};
use crate::upgrade::fixture::{FORMATS, Fixture, folder};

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
fn the_checks_see_everything_in_each_format() {
    let facts = FORMATS.map(|(format, _)| {
        let fixtures = Fixture::of_format(format);
        Vec::from_iter(fixtures.iter().map(|one| Facts::of(&one.files, &one.header.package)))
    });
    let expected = [
        (Topic::Cluster, [46, 8]),
        (Topic::Key, [39, 13]),
        (Topic::Ciphertext, [121, 45]),
        (Topic::Plaintext, [129, 45]),
        (Topic::Mac, [88, 32]),
        (Topic::Access, [7, 6]),
        (Topic::Recipients, [122, 41]),
        (Topic::Kustomization, [395, 62]),
        (Topic::Target, [106, 24]),
        (Topic::Variable, [0, 8]),
        (Topic::Applied, [811, 151]),
    ];
    let totals = |topic| {
        facts.each_ref().map(|of_format| of_format.iter().map(|one| one.count(topic)).sum())
    };
    assert_eq!(expected.map(|(topic, _)| (topic, totals(topic))), expected);
}
