//! Random edits, rendered from random folders and under both hosts, keep the promises.
//! `workloads` has a machine of its own for the promise that no edit deletes one.

mod flux;
mod model;
mod promises;
mod workloads;

use std::thread;

use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use self::model::{Model, Place};

const FOLDERS: [Place; 4] = [
    Place::Folder("."),
    Place::Folder("fleet"),
    Place::Folder("fleet/configs"),
    Place::Folder("fleet/capi"),
];

/// Each step is an edit, its argument, and the places of the render and of the one after it.
fn explore(places: &[Place], seed: u8, runs: u32, steps: usize) {
    let config = Config {
        cases: runs,
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let result = runner.run(&vec(any::<[u8; 4]>(), steps / 2..=steps), |steps| {
        let mut model = Model::new();
        for [edit, argument, first, second] in steps.into_iter().map(|step| step.map(usize::from)) {
            model.step(edit, argument, places[first % places.len()], places[second % places.len()]);
        }
        Ok(())
    });
    result.unwrap();
}

#[test]
fn the_promises_hold_from_every_folder() {
    // The longest test of the fast run, so it uses more than one core.
    thread::scope(|scope| {
        for seed in 0..4 {
            scope.spawn(move || explore(&FOLDERS, seed, 3, 24));
        }
    });
}

mod with_tools {
    use super::*;

    #[test]
    fn the_promises_hold_when_kpt_and_render_take_turns() {
        explore(&[Place::Kpt, FOLDERS[0], Place::Kpt, FOLDERS[2]], 0, 3, 16);
    }
}
