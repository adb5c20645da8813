//! Renders the package under a host, and checks what the run changed.

use super::{Fleet, Host, URL};
use crate::support::command::{Cmd, Output};
use crate::support::files::Snapshot;
use crate::support::keys::AgeKey;
use crate::support::tools::BINARY;

impl Fleet {
    /// `bootstrap-cluster render`, without any key.
    pub fn command(&self) -> Cmd {
        self.repo.render(self.folder())
    }

    /// `bootstrap-cluster render`, with the hub's key.
    pub fn command_with_key(&self) -> Cmd {
        self.command().env("SOPS_AGE_KEY", &self.hub_key.identity)
    }

    /// `bootstrap-cluster check`, without any key.
    pub fn check(&self) -> Cmd {
        self.tool(BINARY).args(["check", self.folder()])
    }

    /// `bootstrap-cluster rekey`, with the hub's key.
    pub fn rekey(&self) -> Cmd {
        self.tool(BINARY).args(["rekey", self.folder()]).env("SOPS_AGE_KEY", &self.hub_key.identity)
    }

    #[track_caller]
    pub fn under(&self, host: Host) -> Cmd {
        match host {
            Host::Kpt => self.kpt_render(self.folder()),
            Host::Folder => self.command(),
        }
    }

    /// `kpt fn eval` with the example's settings for `cluster`.
    pub fn eval(&self, cluster: &str) -> Cmd {
        let settings = [
            &format!("cluster={cluster}"),
            &format!("hub.recipients={}", self.hub_key.recipient),
            &format!("fleet.url={URL}"),
            "fleet.path=fleet",
            "fleet.auth.copy=fleet-git",
        ];
        self.kpt_eval(self.folder(), &settings)
    }

    #[track_caller]
    pub fn render(&self) -> Output {
        self.command().succeeds()
    }

    #[track_caller]
    pub fn render_with(&self, key: &AgeKey) -> Output {
        self.command().env("SOPS_AGE_KEY", &key.identity).succeeds()
    }

    /// Renders a package that has just been created.
    #[track_caller]
    pub fn rendered(self) -> Self {
        self.render();
        self
    }

    /// Renders, for a test that reads the files next and not the output.
    #[track_caller]
    pub fn after_render(&self) -> &Self {
        self.render();
        self
    }

    /// The package's files, by their path in the package.
    pub fn package(&self) -> Snapshot {
        Snapshot::of(&self.path(self.folder()))
    }

    /// Renders, and returns the files that changed.
    #[track_caller]
    pub fn changes(&self) -> Vec<String> {
        self.changes_by(self.command())
    }

    #[track_caller]
    pub fn changes_by(&self, command: Cmd) -> Vec<String> {
        let before = self.snapshot();
        command.succeeds();
        self.snapshot().changed_since(&before)
    }

    #[track_caller]
    pub fn assert_unchanged_under(&self, host: Host) {
        assert_eq!(self.changes_by(self.under(host)), [""; 0], "under {host:?}");
    }

    /// Another render, without any key, would neither change a file nor warn.
    #[track_caller]
    pub fn assert_up_to_date(&self) {
        assert_eq!(self.command().arg("--check").succeeds().stderr, "");
    }

    /// A render that must exit with 1 and change no file.
    #[track_caller]
    pub fn refusal(&self) -> Output {
        self.refusal_of(self.command())
    }

    #[track_caller]
    pub fn refusal_under(&self, host: Host) -> Output {
        self.refusal_of(self.under(host))
    }

    #[track_caller]
    pub fn refusal_of(&self, command: Cmd) -> Output {
        let before = self.snapshot();
        let output = command.fails();
        assert_eq!(self.snapshot().changed_since(&before), [""; 0], "{output:?}");
        output
    }

    /// A render fails with exactly these errors: the end of a field path, and words of the message.
    #[track_caller]
    pub fn assert_refused(&self, mistakes: &[(&str, &str)]) -> Output {
        let output = self.refusal();
        let errors = output.errors();
        for (field, words) in mistakes {
            let is_reported =
                errors.iter().any(|one| one.field.ends_with(field) && one.message.contains(words));
            assert!(is_reported, "no {words:?} at {field}:\n{}", output.stderr);
        }
        assert_eq!(errors.len(), mistakes.len(), "{}", output.stderr);
        output
    }
}
