//! For seeded texts with `${`, the render and `check` agree with `flux build`.

use std::collections::BTreeSet;

use serde_json::json;

use crate::builds::plain_build;
use crate::support::command::Output;
use crate::support::fleet::Fleet;
use crate::support::objects::workload;
use crate::support::random;

const TEXTS: usize = 48;
/// `a` is set, and `b` is not. Flux 2.8 takes `${b^^}` and the like for empty, so they are left out.
const PIECES: [&str; 36] = [
    "${a}",
    "${a}",
    "${b}",
    "$${b}",
    "$$${a}",
    "$$",
    "$",
    "$a",
    "x",
    " ",
    "}",
    "{",
    "\n",
    "\\",
    "${b:=d}",
    "${b:-d e}",
    "${b=d}",
    "${b:+d}",
    "${b:?d}",
    "${b:=${a}}",
    "${a:=${b}}",
    "${b:=$${a}}",
    "${a^^}",
    "${#a}",
    "${a//e/x}",
    "${a/e/\\}}",
    "${a:1:2}",
    "${a%%t}",
    "${é:=d}",
    "${a.b}",
    "${a-b}",
    "${ a }",
    "${{ a }}",
    "${}",
    "${a",
    "${b:=",
];

/// The numbers of the folders in which Flux is said to fail.
fn refused(output: &Output) -> BTreeSet<usize> {
    let mut errors = output.errors();
    errors.retain(|error| ["broken-folder", "unknown-variable"].contains(&&*error.code));
    errors.iter().map(|error| error.file.split('/').nth(1).unwrap().parse().unwrap()).collect()
}

#[test]
fn the_render_fails_only_what_flux_fails_and_check_fails_all_of_that() {
    let entries = (0..TEXTS)
        .map(|number| json!({"name": format!("t{number}"), "path": format!("texts/{number}")}));
    let fleet = Fleet::new(
        json!({"vars": {"a": "text"}, "flux": {"substitute": true, "kustomizations": Vec::from_iter(entries)}}),
    );
    let mut texts = Vec::new();
    let mut failing = BTreeSet::new();
    for (number, [length, pieces @ ..]) in random::rows::<4>(TEXTS).into_iter().enumerate() {
        let text: String =
            pieces[..=length % 3].iter().map(|piece| PIECES[piece % PIECES.len()]).collect();
        let mut object = workload(&format!("t{number}"));
        object["data"] = json!({"k": text});
        let folder = format!("fleet/texts/{number}");
        fleet.put(&format!("{folder}/a.yaml"), &object);
        if !plain_build(&fleet, &folder, json!({"postBuild": {"substitute": {"a": "text"}}}))
            .run()
            .success()
        {
            failing.insert(number);
        }
        texts.push(text);
    }
    assert!((10..TEXTS - 10).contains(&failing.len()), "{failing:?}");
    let show = |numbers: BTreeSet<usize>| {
        Vec::from_iter(numbers.into_iter().map(|number| &*texts[number]))
    };

    let by_render = refused(&fleet.command().fails());
    assert_eq!(show(&by_render - &failing), [""; 0]);

    // With a kustomization that changes objects, the render leaves the folder to `check`.
    for number in 0..TEXTS {
        fleet.write(
            &format!("fleet/texts/{number}/kustomization.yaml"),
            "{resources: [a.yaml], namespace: default}",
        );
    }
    let by_check = refused(&fleet.after_render().check().fails());
    assert_eq!(show(&by_check ^ &failing), [""; 0]);
}
