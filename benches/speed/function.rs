//! The function, from stdin to stdout.

use std::env;
use std::path::Path;

use crate::bench::Bench;
use crate::inputs;
use crate::measure::{Job, medians};
use crate::table::{row, size, time};

pub fn run(bench: &Bench) {
    let script = bench.job(&["bash", "-c", &inputs::script(&bench.recipient)]);
    let new = |file, clusters| {
        bench.function_on(file, &inputs::resource_list("", &bench.config(clusters)))
    };
    let one = new("one.yaml", 1);
    let thousand = new("thousand.yaml", 1000);
    let most = new("most.yaml", 10_000);
    let again = bench.function_on("again.yaml", &thousand.output());

    let [one_time, cat] = medians(1000, [&one, &bench.job(&["/bin/cat"]).reading("one.yaml")]);
    let [script, thousand_time, again] = medians(15, [&script, &thousand, &again]);
    row("One new cluster, key included", "the script", [one_time, script], time, None);
    row("One new cluster", "`cat`", [one_time, cat], time, Some(3.0));
    row("1,000 new clusters", "the script, for one", [thousand_time, script], time, Some(1.0));
    row("1,000 clusters, second render", "the script, for one", [again, script], time, Some(1.0));
    row("10,000 new clusters", "1,000", medians(7, [&most, &thousand]), time, Some(12.0));
    let memory = [&most, &thousand].map(Job::peak_memory);
    row("10,000 new clusters, peak memory", "1,000", memory, size, Some(12.0));
    row("10,000 new clusters, peak memory", "1 GB", [memory[0], 1e9], size, Some(1.0));

    let packages = env::var("BENCH_PACKAGES").ok().filter(|folder| !folder.is_empty());
    let items = inputs::real_items(packages.as_deref().map(Path::new), &bench.folder);
    let list = inputs::resource_list(&items, &bench.config(1));
    let ours = bench.function_on("packages.yaml", &list);
    let yq = bench.job(&["yq", "."]).reading("packages.yaml");
    assert!(ours.output().contains(&items), "the items did not pass byte for byte");
    row("Passing 20 MB of packages", "Go `yq .`", medians(5, [&ours, &yq]), time, None);
    row(
        "Passing 20 MB, peak memory",
        "the input",
        [ours.peak_memory(), list.len() as f64],
        size,
        None,
    );
}
