//! Seeded random numbers, for a test whose steps are too slow to shrink.

use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// `count` rows of `N` numbers. `SEED` in the environment gives others.
pub fn rows<const N: usize>(count: usize) -> Vec<[usize; N]> {
    let seed = std::env::var("SEED").map_or(0, |seed| seed.parse().unwrap());
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let tree = vec(any::<[u16; N]>(), count)
        .new_tree(&mut TestRunner::new_with_rng(Config::default(), rng));
    tree.unwrap().current().into_iter().map(|row| row.map(usize::from)).collect()
}
