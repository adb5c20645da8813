//! `init --hub DIR`: what a new package takes from that of its hub, and what it adds there.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use super::origin::Origin;
use super::text::GIT_SECRET;
use crate::api::names::slug;
use crate::api::source::CA_KEY;
use crate::api::views::SourceView;
use crate::diagnostic::{Diagnostic, has_error};
use crate::krm::{Identity, ObjectExt, path};
use crate::layout::Layout;
use crate::ops::load::{Loader, PlannedPackage};
use crate::ops::{Context, render};
use crate::package::Invocation;
use crate::plan::{Generated, PlannedCluster};
use crate::secrets::{Draft, Keyring};
use crate::workspace::Workspace;
use crate::yaml::Node;

pub struct Hub {
    pub dir: PathBuf,
    pub name: String,
    /// Whether it gets the change to its package only from `apply`.
    pub needs_apply: bool,
    /// The package's keys, and the hub's own.
    pub(super) recipients: Vec<String>,
    /// The file of its generated key, from the repository's root.
    pub(super) key_file: Option<String>,
    pub(super) key_secret: String,
    /// Its source of the fleet repository.
    pub(super) source: Identity,
    /// The field `fleet` for its clusters, without `path`.
    pub(super) fleet: Node,
    /// A login that the hub cannot copy, and that the new package therefore seals too.
    pub(super) login: Option<Draft>,
    /// An entry of `secrets` that gives the hub a login which it can copy.
    login_entry: Option<Node>,
}

impl Hub {
    /// `None` if it has added errors. `own_key` is the public key of a hub whose config does not say it.
    pub(super) fn read(
        dir: &Path,
        new_cluster: &str,
        own_key: Option<&str>,
        origin: &Origin,
        context: &Context,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Option<Hub>> {
        let workspace = Workspace::open(dir)?;
        let mut configs = Vec::new();
        for package in &workspace.packages {
            configs.extend(workspace.configs_of(&workspace.read(package)?));
        }
        let [config] = &configs[..] else {
            bail!(
                "--hub needs a folder with the hub's config, and {} has {}",
                dir.display(),
                configs.len()
            );
        };
        let fleet = &config.object["spec"]["fleet"];
        let root = workspace.checkout().map(|checkout| &checkout.root);
        ensure!(root == origin.checkout.as_ref(), "--hub needs a package of the same repository");

        let keyring = context.keyring_with_command();
        let loader = Loader {
            workspace: &workspace,
            invocation: &Invocation::inspect(dir),
            keyring: Some(&keyring),
            kustomize: None,
            progress: &context.progress,
        };
        let loaded = loader.load(|planned| {
            check_name(new_cluster, &planned)?;
            Hub::of(dir, &planned, fleet.clone(), own_key, &keyring)
        })?;
        diagnostics.extend(loaded.errors());
        if has_error(diagnostics) {
            return Ok(None);
        }
        loaded.planned.and_then(|mut hubs| hubs.pop()).transpose()
    }

    fn of(
        dir: &Path,
        planned: &PlannedPackage<'_>,
        mut fleet: Node,
        own_key: Option<&str>,
        keyring: &Keyring,
    ) -> Result<Hub> {
        let package = planned.package;
        let [hub] =
            Vec::from_iter(planned.clusters.iter().filter(|each| !each.cluster().is_absent()))[..]
        else {
            bail!(
                "--hub needs a package whose only cluster is the hub; use `--delivery folders`, and set `hub` yourself"
            );
        };
        ensure!(!planned.is_stale(), "the hub's package is not rendered; render it first");
        let cluster = hub.cluster();
        let source = fleet_source(hub).context(
            "the hub has no Flux source of this repository; set `fleet.url` in its config",
        )?;
        let newest = cluster
            .public_keys(package, hub.pending.has_generated_key)
            .pop()
            .or(own_key.map(str::to_owned));
        let newest = newest.context("the hub's config has no key; give it one with `cluster.key`, or give its public key with --recipient")?;
        let key = if hub.pending.has_generated_key {
            package.generated_key_of(&cluster.name)
        } else {
            None
        };

        let view = SourceView::of(&source);
        if fleet["url"].is_null() {
            fleet.set("url", view.url.unwrap_or_default());
            fleet.merge(&Node::pairs(view.branch.map(|branch| ("branch", branch))));
        }
        fleet.remove("path");
        let mut found = Hub {
            dir: dir.to_owned(),
            name: cluster.name.clone(),
            needs_apply: hub.plan.root_folder.is_some() || !hub.plan.has_root(),
            recipients: [&cluster.hub.recipients[..], &[newest]].concat(),
            key_file: key.map(|key| cluster.layout.in_repository(&key.path)),
            key_secret: cluster.layout.key_secret().to_owned(),
            source: Identity::of(&source),
            fleet,
            login: None,
            login_entry: None,
        };
        if let Some(secret) = view.secret {
            found.pass_login_on(secret, hub, planned, keyring)?;
        }
        found.needs_apply &= !cluster.layout.delivery.has_hub;
        Ok(found)
    }

    /// A copy follows the hub's own login, so that a token is rotated in one place.
    fn pass_login_on(
        &mut self,
        secret: &str,
        hub: &PlannedCluster,
        planned: &PlannedPackage<'_>,
        keyring: &Keyring,
    ) -> Result<()> {
        let auth = self.fleet.remove("auth");
        let has_ca = !self.fleet["caBundle"].is_null();
        let identity = Identity {
            group: "".into(),
            kind: "Secret".into(),
            name: secret.into(),
            ..self.source.clone()
        };
        let is_https = self.fleet["url"].text().starts_with("http");
        let guess = || {
            if is_https { vec!["username".to_owned(), "password".to_owned()] } else { Vec::new() }
        };
        let mut keys = hub.plan.keys_of(&identity, planned.package).unwrap_or_else(guess);
        keys.retain(|key| !has_ca || key != CA_KEY);
        keys.sort();
        let mut copy = Node::pairs([("copy", secret)]);
        match (Vec::from_iter(keys.iter().map(String::as_str)).as_slice(), &auth) {
            ([], None) if has_ca => return Ok(()),
            (["password", "username"], _) => {}
            (["bearerToken"], _) => copy.set("keys", Node::of(&keys)),
            (_, Some(auth)) if !auth["seal"].is_null() => {
                let sealed = hub
                    .cluster()
                    .find_secret_source(auth["seal"].text(), planned.package)
                    .unwrap_or_default();
                let login = Draft::open(&sealed, keyring);
                self.login = Some(login.map_err(|reason| {
                    anyhow!("cannot decrypt the hub's login for its clusters: {reason}")
                })?);
                self.fleet.set("auth", auth.clone());
                return Ok(());
            }
            _ => bail!(
                "the hub cannot copy its login to a cluster; seal it with `fleet.auth`, or use `--delivery folders` in place of --hub"
            ),
        }
        // Flux cannot copy from a Secret with the key `ca.crt`.
        if has_ca && let Some(auth) = auth {
            copy.set("copy", GIT_SECRET);
            let place = [("name", GIT_SECRET), ("namespace", self.source.namespace.as_str())];
            let mut entry = Node::pairs(place);
            entry.set("from", auth);
            self.login_entry = Some(entry);
            self.needs_apply = true;
        }
        self.fleet.set("auth", copy);
        Ok(())
    }

    /// Has the hub sync the new package, and renders its own.
    pub(super) fn add_package(
        &self,
        origin: &Origin,
        context: &Context,
    ) -> Result<Vec<Diagnostic>> {
        let mut workspace = Workspace::open(&self.dir)?;
        workspace.edit_configs(|spec| {
            let mut entry = Node::pairs([
                ("name", slug(path::file_name(&origin.path))),
                ("path", format!("/{}", origin.path)),
            ]);
            // A cluster that is down must not make the hub unready.
            entry.set("wait", false);
            if spec["flux"]["substitute"].is_true() {
                entry.set("substitute", false);
            }
            push(spec.entry("flux").entry("kustomizations"), entry);
            if let Some(entry) =
                self.login_entry.clone().filter(|entry| !spec["secrets"].items().contains(entry))
            {
                push(spec.entry("secrets"), entry);
            }
            Ok(())
        })?;
        Ok(render::write(&mut workspace, &self.dir, &context.users_keyring(), context)?.diagnostics)
    }
}

fn push(list: &mut Node, entry: Node) {
    *list = Node::List([list.items(), &[entry]].concat());
}

fn fleet_source(hub: &PlannedCluster) -> Option<Node> {
    let name = &hub.inventory.syncs.iter().find(|sync| sync.repository.is_fleet)?.repository.source;
    let generated = Generated::planned(&hub.pending.items).into_iter().map(|each| each.object);
    let mut objects = generated.chain(hub.plan.implied_objects.iter().cloned());
    objects.find(|object| object.name() == name && SourceView::of(object).url.is_some())
}

/// Two packages with one name would overwrite each other's steps on the hub.
fn check_name(name: &str, planned: &PlannedPackage<'_>) -> Result<()> {
    let hub_file = Layout::standard(name).hub_file();
    for folder in planned.clusters.iter().flat_map(|each| &each.pending.synced_folders) {
        let file = path::join(&folder.path, &hub_file);
        ensure!(
            !planned.package.is_file(&file),
            "the hub has a cluster named {name} already, in its {file}; choose another name"
        );
    }
    Ok(())
}
