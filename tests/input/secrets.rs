//! A secret in the wrong place is pointed out, and never repeated.

use crate::sample::*;
use crate::support::tools::{BINARY, function};

const PASSWORD: &str = "hunter2";
const SYNCED: &str = "profiles/edge-01/apps/token.yaml";

fn clear_secret() -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: token\nstringData:\n  password: {PASSWORD}\n"
    )
}

/// Through the function, `render` and `explain`, on either stream and in any case.
#[track_caller]
fn assert_never_repeated(config: &str, secret: &str) {
    let repo = package(config);
    let explain = repo.tool(BINARY).args(["explain", FILE]);
    for command in [function(resource_list(" []", config)), repo.render("fleet"), explain] {
        let output = assert_stops(command, "error: ");
        let printed = (output.stdout + &output.stderr).to_lowercase();
        assert!(!printed.contains(&secret.to_lowercase()), "{printed}");
    }
}

#[test]
fn a_private_key_is_refused_and_not_repeated_wherever_it_is_pasted() {
    let key = &HUB.identity;
    assert_refused(&with_recipients(key), "spec.hub.recipients[0]", "age-keygen -y");
    for config in [
        with_recipients(key),
        with_recipients(&format!("|\n      # public key: {}\n      {key}", HUB.recipient)),
        edited("key: none", &format!("key: {key}")),
        edited("edge-01", key),
        with_fleet(&format!("branch: {key}")),
        with_spec(&format!("{key}: 1")),
        with_cluster(&format!("labels: {{{key}: a}}")),
    ] {
        assert_never_repeated(&config, &key["AGE-SECRET-KEY-".len()..]);
    }
}

#[test]
fn a_password_where_a_source_belongs_is_refused_and_not_repeated() {
    assert_refused(&edited(AUTH, PASSWORD), "spec.fleet.auth", "`{seal: NAME}`");
    for auth in
        ["@", "[@]", "{@}", "{me:@}", "{username: me, password: @}", "{copy: '@!'}", "*@", "\"@"]
    {
        assert_never_repeated(&edited(AUTH, &auth.replace('@', PASSWORD)), PASSWORD);
    }
}

#[test]
fn a_password_in_a_url_is_refused_and_not_repeated() {
    for url in [
        format!("https://me:{PASSWORD}@git.example.com/fleet.git"),
        format!("https://{PASSWORD}@git.example.com/fleet.git"),
        format!("{URL}?token={PASSWORD}"),
    ] {
        assert_refused(&edited(URL, &url), "spec.fleet.url", "`auth: {copy: NAME}`");
        assert_never_repeated(&edited(URL, &url), PASSWORD);
    }
}

#[test]
fn a_secret_in_clear_in_a_synced_folder_gets_a_sops_command_that_works() {
    let repo = package(with_generated_key());
    let file = format!("fleet/{SYNCED}");
    let warning = repo.write(&file, clear_secret()).render("fleet").succeeds().stderr;
    assert!(warning.starts_with(&format!("warning: {SYNCED}: ")), "{warning}");
    assert!(!warning.contains(PASSWORD));

    let command = warning.split('`').find(|part| part.starts_with("sops ")).expect(&warning);
    in_shell(command).cwd(repo.path("fleet")).succeeds();
    assert_eq!(HUB.decrypt(&repo.read(&file))["stringData"]["password"], PASSWORD);
    assert_eq!(repo.render("fleet").succeeds().stderr, "");
}

#[test]
fn the_warning_covers_attached_folders_lists_and_files_that_do_not_parse() {
    let list = format!("apiVersion: v1\nkind: List\nitems:\n-\n{}", indented(&clear_secret()));
    let unclosed = clear_secret().replace(PASSWORD, &format!("\"{PASSWORD}"));
    for (file, content) in [("base/deep/a.yml", clear_secret()), (SYNCED, list), (SYNCED, unclosed)]
    {
        let repo = package(with_spec("flux: {kustomizations: [{name: base, path: base}]}"));
        let output = repo.write(&format!("fleet/{file}"), content).render("fleet").succeeds();
        output.assert_stderr_has(&format!("warning: {file}: "));
        assert!(!output.stderr.contains(PASSWORD));
    }
}

#[test]
fn a_misspelt_source_gets_a_suggestion_and_the_secret_stays_out_of_it() {
    let repo = package(edited(AUTH, "{seal: tokne}"));
    let stderr = refusal_of(repo.write("fleet/token.yaml", clear_secret()));
    assert!(stderr.contains("did you mean `token`?") && !stderr.contains(PASSWORD), "{stderr}");
}
