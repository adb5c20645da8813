//! Fuzzes the item splitter and the emitter against serde_yaml. Start it with `scripts/fuzz`.

#![cfg_attr(fuzzing, no_main)]

#[cfg(fuzzing)]
#[allow(dead_code, unused_imports, unused_macros)]
#[path = "../src/yaml/mod.rs"]
mod yaml;

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|text: &str| {
    use yaml::oracle::{check_documents, check_emitter, check_splitter};

    check_emitter(&yaml::Node::pairs([(text, yaml::Node::List(vec![text.into()]))]));
    // The command line refuses NUL, and ends every input with a line break.
    let text = format!("{}\n", text.replace('\0', ""));
    check_splitter(&text);
    check_documents(&text);
    // Deeper trees pass the limits on nesting of either reader once they are put in a list.
    if let Some(node) =
        yaml::parse(&text).ok().filter(|_| text.matches(['[', '{', '-', '?']).count() < 120)
    {
        check_emitter(&node);
    }
});

#[cfg(not(fuzzing))]
fn main() -> std::process::ExitCode {
    eprintln!("This target needs coverage instrumentation: run scripts/fuzz.");
    std::process::ExitCode::FAILURE
}
