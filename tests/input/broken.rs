//! Broken input and output end with a non-zero exit, so that kpt writes nothing.

use std::io::{self, Write};
use std::process::Stdio;

use crate::sample::*;
use crate::support::tools::{bootstrap_cluster, function};
use crate::support::yaml;

fn list() -> String {
    resource_list("\n- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: 'mine'}", &config())
}

#[test]
fn a_list_cut_anywhere_before_its_config_is_whole_is_refused() {
    let list = list();
    // From the URL on, a cut can leave block YAML that is a valid config.
    for end in (0..list.find(URL).unwrap()).step_by(7).chain([list.len() - 2]) {
        assert_stops(function(&list[..end]), "error: ");
    }
}

#[test]
fn json_cut_anywhere_is_refused() {
    let json = yaml::document(&list()).to_string();
    for end in (1..json.len()).rev().step_by(13) {
        assert_stops(function(&json[..end]), "error: stdin ");
    }
}

#[test]
fn text_in_another_encoding_is_refused() {
    let latin1 = |text: String| [text.as_bytes(), b"# caf\xe9\n"].concat();
    assert_stops(function(latin1(list())), "save it as UTF-8");
    let unmarked: Vec<u8> = list().encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_stops(function(unmarked), "save it as UTF-8");
    let stderr = refusal_of(&package(latin1(config())));
    assert!(stderr.contains("bootstrap.yaml") && stderr.contains("save it as UTF-8"), "{stderr}");
}

#[test]
fn a_duplicate_key_is_refused_with_its_line() {
    assert_stops(function(list() + "items: []\n"), "line 23: a key stands twice");
    let in_item = list().replace("name: 'mine'", "name: a, name: b");
    assert_stops(function(in_item), "line 6: a key stands twice");
    assert_stops(package(with_fleet("path: b")).render("fleet"), "line 16: a key stands twice");
}

#[test]
fn indentation_that_only_looks_like_spaces_is_named() {
    for (indentation, words) in [("\t", "tab"), ("\u{a0}\u{a0}\u{a0}\u{a0}", "no-break space")] {
        let stderr = refusal_of(&package(edited("    path:", &format!("{indentation}path:"))));
        assert!(stderr.contains("bootstrap.yaml") && stderr.contains(words), "{stderr}");
    }
}

#[test]
fn a_second_list_is_not_dropped_in_silence() {
    assert_stops(function(format!("{0}---\n{0}", list())), "a second document");
}

#[test]
fn a_closed_or_full_stdout_is_a_failure() {
    assert_stops(in_shell(r#""$0" >&-"#).stdin(list()), "stdout is closed");
    assert_stops(in_shell(r#""$0" schema >&-"#), "stdout is closed");
    assert_stops(in_shell(r#""$0" >/dev/full"#).stdin(list()), "cannot write the output");
}

#[test]
fn a_pipe_that_nobody_reads_is_a_failure() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let mut command = bootstrap_cluster().into_command();
    let mut child =
        command.stdin(Stdio::piped()).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(list().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write the output"));
}
