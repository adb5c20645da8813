//! A package just below the limit on its size.

use crate::config::limits::MOST_BYTES;
use crate::support::fleet::Fleet;
use crate::support::fleet::text::config;

#[test]
fn a_render_writes_nothing_that_the_next_could_not_read() {
    let fleet = Fleet::from_text(config());
    let filler = format!("#{}\n", "-".repeat(MOST_BYTES as usize - 2000));
    let output = fleet.write("fleet/notes.json", filler).command().fails();
    output.assert_stderr_has("the next run could not read it");
    assert!(!fleet.exists("fleet/hub"));
}
