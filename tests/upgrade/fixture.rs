//! A frozen repository: unpacks it, and renders it with the current code.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::support::files::{self, Snapshot};
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::tools::checkout;

/// The folder of each frozen format, with the SHA-256 digest of its files. Never change a line.
pub const FORMATS: [(&str, &str); 2] = [
    ("format-1", "67ed1c842cd32d55000447cd279d62751c5c8c0101df55d17896a051b03fc8df"),
    ("format-2", "672a7ff636e710394861f548213e0596862d1ec430ece0ddeeaea089e3baa74d"),
];

/// The hub's key in every fixture.
pub static HUB_KEY: LazyLock<AgeKey> =
    LazyLock::new(|| AgeKey::parse(&files::read(&folder("format-1/throw-away-hub.agekey"))));

pub fn folder(path: &str) -> PathBuf {
    checkout("tests/upgrade").join(path)
}

/// What runs the current code.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Host {
    Render,
    Kpt,
    Kustomize,
}

/// The YAML before an archive's first file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub about: String,
    /// The folder that is rendered, and that the hub syncs.
    pub package: String,
    #[serde(default = "render_and_kpt")]
    pub hosts: Vec<Host>,
    /// Under kustomize: each overlay, and the file that its output is saved in.
    #[serde(default)]
    builds: BTreeMap<String, String>,
}

fn render_and_kpt() -> Vec<Host> {
    vec![Host::Render, Host::Kpt]
}

pub struct Fixture {
    /// As in `format-1/testdata-flux`.
    pub name: String,
    pub header: Header,
    pub files: Snapshot,
}

impl Fixture {
    pub fn all() -> Vec<Self> {
        FORMATS.iter().flat_map(|(format, _)| Self::of_format(format)).collect()
    }

    pub fn of_format(format: &str) -> Vec<Self> {
        let files = Snapshot::of(&folder(format));
        let names = files.0.keys().filter_map(|file| file.strip_suffix(".txtar"));
        names.map(|name| Self::named(&format!("{format}/{name}"))).collect()
    }

    pub fn named(name: &str) -> Self {
        let archive = files::read(&folder(&format!("{name}.txtar")));
        let mut header = Vec::new();
        let mut files = Snapshot::default();
        let mut current = &mut header;
        for line in archive.split_inclusive('\n') {
            match line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --\n")) {
                Some(path) => current = files.0.entry(path.to_owned()).or_default(),
                None => current.extend(line.as_bytes()),
            }
        }
        Self { name: name.to_owned(), header: serde_yaml::from_slice(&header).unwrap(), files }
    }

    /// A Git checkout, as users have. For kpt, a package without a Kptfile gets one.
    pub fn check_out(&self, host: Host) -> Repo {
        let repo = Repo::empty();
        let package = &self.header.package;
        self.files.write_to(repo.root());
        if host == Host::Kpt && !repo.exists(&format!("{package}/Kptfile")) {
            repo.write_kptfile(package, Some("bootstrap.yaml"));
        }
        repo.commit();
        repo
    }

    /// Runs without the hub's private key, as in CI or under Porch. An error holds stderr.
    pub fn render(&self, repo: &Repo, host: Host) -> anyhow::Result<()> {
        let Header { package, builds, .. } = &self.header;
        match host {
            Host::Render => repo.render(package).try_stdout().map(drop),
            Host::Kpt => repo.kpt_render(package).try_stdout().map(drop),
            Host::Kustomize => builds.iter().try_for_each(|(overlay, file)| {
                repo.write(file, repo.kustomize_build(overlay).try_stdout()?);
                Ok(())
            }),
        }
    }
}
