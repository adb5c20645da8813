//! The function under kpt, and what fits into a call from Porch.

use std::fs;

use crate::bench::Bench;
use crate::inputs;
use crate::measure::{Job, medians};
use crate::table::{row, time};

const PORCH_LIMIT: usize = 6 << 20;
const RECORDING: &str = "recorded.yaml";

pub fn run(bench: &Bench) {
    reset(bench, 200, &bench.binary)();
    let render = bench.command(&["render", "fleet"]);
    render.output();
    let times = medians(3, [&render, &kpt_render(bench)]);
    assert!(render.output().starts_with("No file changed"));
    row("`render` of 200 clusters, unchanged", "`kpt fn render`", times, time, None);

    record(bench, 1, 1);
    let replay = format!("cat {}", bench.folder.join(RECORDING).display());
    let [ours, replay] =
        [&bench.binary, &replay].map(|exec| kpt_render(bench).after(reset(bench, 1, exec)));
    row(
        "`kpt fn render` of one cluster",
        "a function that replays our output",
        medians(51, [&ours, &replay]),
        time,
        None,
    );

    // A second render is the larger one: kpt has added its annotations to every item.
    let [few, more] = [10, 30].map(|clusters| record(bench, clusters, 2));
    let each = (more - few) / 20;
    println!(
        "\nA rendered cluster adds {each} bytes to a call from kpt, so {} fit under Porch's 6 MiB.",
        10 + (PORCH_LIMIT - few) / each
    );
}

fn kpt_render(bench: &Bench) -> Job {
    bench.job(&["kpt", "fn", "render", "fleet", "--allow-exec"])
}

/// Returns a function that resets the package to only its config.
fn reset(bench: &Bench, clusters: usize, exec: &str) -> impl Fn() + 'static {
    let package = bench.folder.join("fleet");
    let config = bench.config(clusters);
    let exec = exec.to_owned();
    move || inputs::reset_package(&package, &config, &exec)
}

/// Records what the function sends to kpt on the last of some renders, and returns its size.
fn record(bench: &Bench, clusters: usize, renders: usize) -> usize {
    let script = bench.folder.join("record.sh");
    let recording = bench.folder.join(RECORDING);
    fs::write(&script, format!("{} | tee {}\n", bench.binary, recording.display())).unwrap();
    reset(bench, clusters, &format!("sh {}", script.display()))();
    for _ in 0..renders {
        kpt_render(bench).output();
    }
    fs::read(recording).unwrap().len()
}
