//! Broken input and output end with a non-zero exit, so that kpt writes nothing.

use std::io::{self, Write};
use std::process::Stdio;

use crate::support::fleet::text::*;
use crate::support::fleet::{Fleet, URL};
use crate::support::tools::{bootstrap_cluster, function, in_bash};
use crate::support::yaml;

fn list() -> String {
    resource_list("\n- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: 'mine'}", &config())
}

#[test]
fn a_list_truncated_before_the_end_of_its_config_is_refused() {
    let list = list();
    // From the URL on, a cut can leave block YAML that is a valid config.
    for end in (0..list.find(URL).unwrap()).step_by(7).chain([list.len() - 2]) {
        function(&list[..end]).fails_with("error: ");
    }
}

#[test]
fn truncated_json_is_refused() {
    let json = yaml::document(&list()).to_string();
    for end in (1..json.len()).rev().step_by(13) {
        function(&json[..end]).fails_with("error: invalid ResourceList on stdin");
    }
}

#[test]
fn text_in_another_encoding_is_refused() {
    let latin1 = |text: String| [text.as_bytes(), b"# caf\xe9\n"].concat();
    function(latin1(list())).fails_with("save it as UTF-8");
    let unmarked: Vec<u8> = list().encode_utf16().flat_map(u16::to_le_bytes).collect();
    function(unmarked).fails_with("save it as UTF-8");
    let stderr = Fleet::from_text(latin1(config())).refusal().stderr;
    assert!(stderr.contains("bootstrap.yaml") && stderr.contains("save it as UTF-8"), "{stderr}");
}

#[test]
fn a_duplicate_key_is_refused_with_its_line() {
    function(list() + "items: []\n").fails_with("line 23: duplicate key");
    let in_item = list().replace("name: 'mine'", "name: a, name: b");
    function(in_item).fails_with("line 6: duplicate key");
    Fleet::from_text(with_fleet("path: b"))
        .command()
        .fails_with("bootstrap.yaml:16:5: invalid YAML: duplicate key");
}

#[test]
fn indentation_that_only_looks_like_spaces_is_named() {
    for (indentation, words) in [("\t", "tab"), ("\u{a0}\u{a0}\u{a0}\u{a0}", "no-break space")] {
        let stderr =
            Fleet::from_text(edited("    path:", &format!("{indentation}path:"))).refusal().stderr;
        assert!(stderr.contains("bootstrap.yaml") && stderr.contains(words), "{stderr}");
    }
}

#[test]
fn a_second_list_is_not_silently_dropped() {
    function(format!("{0}---\n{0}", list())).fails_with("expected one document");
}

#[test]
fn a_full_stdout_is_a_failure() {
    in_bash(r#""$0" >/dev/full"#).stdin(list()).fails_with("cannot write the output");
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
