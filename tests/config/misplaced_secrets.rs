//! A secret in the wrong place is pointed out, and never repeated.

use crate::support::fleet::text::*;
use crate::support::fleet::{CONFIG, Fleet, URL, sealed_auth};
use crate::support::tools::{function, in_bash};

const PASSWORD: &str = "hunter2";
const SYNCED: &str = "profiles/edge-01/apps/token.yaml";

fn clear_secret() -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: token\nstringData:\n  password: {PASSWORD}\n"
    )
}

/// Checks stdout and stderr of the function, `render` and `explain`, ignoring case.
#[track_caller]
fn assert_never_repeated(config: &str, secret: &str) {
    let fleet = Fleet::from_text(config);
    let explain = fleet.explain(CONFIG);
    for command in [function(resource_list(" []", config)), fleet.command(), explain] {
        let output = command.fails_with("error: ");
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
fn a_password_in_place_of_a_secret_source_is_refused_and_not_repeated() {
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
fn the_error_covers_attached_folders_lists_and_files_that_do_not_parse() {
    let list = format!("apiVersion: v1\nkind: List\nitems:\n-\n{}", indented(&clear_secret()));
    let unclosed = clear_secret().replace(PASSWORD, &format!("\"{PASSWORD}"));
    for (file, content) in [("base/deep/a.yml", clear_secret()), (SYNCED, list), (SYNCED, unclosed)]
    {
        let fleet =
            Fleet::from_text(with_spec("flux: {kustomizations: [{name: base, path: base}]}"));
        let output = fleet.write(&format!("fleet/{file}"), content).refusal();
        output.finding("error", file, "");
        assert!(!output.stderr.contains(PASSWORD));
    }
}

#[test]
fn a_misspelt_secret_source_gets_a_suggestion_without_its_values() {
    let fleet = Fleet::from_text(edited(AUTH, "{seal: tokne}"));
    fleet.write("fleet/token.yaml", clear_secret());
    let stderr = fleet.refusal().stderr;
    assert!(stderr.contains("did you mean `token`?") && !stderr.contains(PASSWORD), "{stderr}");
}

#[test]
fn the_part_of_a_password_after_a_comma_is_not_shown() {
    let fleet = Fleet::example(sealed_auth());
    fleet.write("fleet/git.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: git}\nstringData: {username: u, password: abc,Def123}\n");
    let output = fleet.refusal();
    output.assert_stderr_has("key number 3 of `stringData` has no value");
    assert!(!output.stderr.contains("Def123"));
}

mod with_tools {
    use super::*;

    #[test]
    fn a_secret_in_clear_in_a_synced_folder_gets_a_sops_command_that_works() {
        let fleet = Fleet::from_text(with_generated_key());
        let file = format!("fleet/{SYNCED}");
        fleet.after_render().write(&file, clear_secret());
        let output = fleet.refusal();
        output.finding("error", SYNCED, "");
        assert!(!output.stderr.contains(PASSWORD));

        in_bash(output.sops_commands()[0]).cwd(fleet.path("fleet")).succeeds();
        assert_eq!(HUB.decrypt(&fleet.read(&file))["stringData"]["password"], PASSWORD);
        assert_eq!(fleet.render().stderr, "");
    }
}
