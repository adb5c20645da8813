//! The commands, on a fleet on disk.

use crate::bench::Bench;
use crate::measure::medians;
use crate::table::{row, time};

pub fn run(bench: &Bench) {
    bench.render("old", bench.config(1000));
    bench.job(&["bash", "-c", "rm -rf new && cp -r old new && echo '  flux: {version: v2.8.7}' >> new/fleet/bootstrap.yaml"]).output();
    bench.command(&["render", "new/fleet"]).output();
    let check = bench.command(&["render", "--check", "old/fleet"]);
    let diff = bench.command(&["diff", "old/fleet", "new/fleet"]);
    assert_eq!(diff.output(), "1000 clusters (all): Flux v2.8.8 to v2.8.7\n");
    let read = bench.job(&["bash", "-c", "find old/fleet -type f | xargs cat"]);
    let [check, read, diff] = medians(15, [&check, &read, &diff]);
    row("`render --check` of 1,000 clusters", "`find` into `xargs cat`", [check, read], time, None);
    row("`diff` of two fleets of 1,000", "`render --check` of one", [diff, check], time, None);
}
