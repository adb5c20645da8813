//! Getting started, the hub and the runbook, typed as they stand, while the driver plays Flux.

use crate::manual::page::Page;
use crate::support::files;
use crate::support::tools::checkout;

/// Each continues where the one before ends.
pub const PAGES: [&str; 3] = ["docs/getting-started.md", "docs/hub.md", "docs/runbook.md"];

/// The part of a page under this heading, or before the first one.
fn section(path: &str, heading: &str) -> Page {
    let text = files::read(&checkout(path));
    let found = text.split("\n## ").find(|part| part.starts_with(heading));
    Page::parse(path, found.unwrap_or_else(|| panic!("{path} has no {heading}")))
}

/// For each block.
fn commands(page: &Page) -> Vec<Vec<&str>> {
    page.blocks("sh")
        .map(|block| block.text.lines().flat_map(|line| line.split(" && ")).collect())
        .collect()
}

#[test]
fn a_cluster_and_a_hub_take_five_commands_each_and_a_job_two_besides_git() {
    for page in [section(PAGES[0], "Bring"), section(PAGES[1], "#")] {
        assert_eq!(commands(&page).concat().len(), 5);
    }
    let runbook = Page::read(PAGES[2]);
    assert_eq!(commands(&runbook).len(), 9);
    for job in commands(&runbook) {
        assert!(job.iter().filter(|command| !command.starts_with("git ")).count() <= 2, "{job:?}");
    }
}

mod with_tools {
    use std::thread;
    use std::time::Duration;

    use super::*;
    use crate::manual::shell::Shell;
    use crate::support::driver::Driver;
    use crate::support::fleet::URL;
    use crate::support::keys::AgeKey;
    use crate::support::objects::password;
    use crate::support::servers::forge::{FORGE, PUBLIC};
    use crate::support::servers::{ApiServer, Servers};
    use crate::support::tools::locate;

    const FLUX: &str = "flux-system";
    const STATUS: &str =
        "```sh\nbootstrap-cluster status sites --context mgmt --wait --timeout 3m\n```";

    struct Site<'s> {
        shell: Shell,
        servers: &'s Servers,
        driver: Driver<'s>,
        teammate: AgeKey,
        /// What the user types at a prompt.
        token: String,
    }

    impl<'s> Site<'s> {
        /// The repository's URL leads to a folder, and Flux's artifact to the forge.
        fn new(servers: &'s Servers) -> Site<'s> {
            let shell = Shell::new();
            let Shell { work, home } = &shell;
            work.tool("git").args(["init", "--bare", "--initial-branch=main", "origin"]).succeeds();
            work.tool("git").args(["clone", "origin", "pushed"]).succeeds();
            let rewrite =
                format!("[url \"{}\"]\ninsteadOf = {URL}\n", work.path("origin").display());
            home.write(".gitconfig", home.read(".gitconfig") + &rewrite).write("ca.crt", &FORGE.ca);
            let mirror = FORGE.push_flux(PUBLIC, "v2.8.8");
            let flux = locate("flux");
            shell.put_program("flux", &format!("#!/bin/bash\nSSL_CERT_FILE=~/ca.crt exec {} \"${{@/oci:*flux-manifests/{mirror}}}\"", flux.display()));

            home.write("kubeconfig", servers.contexts(&[("mgmt", &servers.hub)]));
            work.write("edge-01.kubeconfig", &servers.cluster.kubeconfig);
            work.write("edge-02.kubeconfig", &servers.named("spare").kubeconfig);
            shell.command(&section(PAGES[0], "#")).succeeds();
            let driver = Driver::new(servers).with_git(URL, &work.path("pushed"));
            Site { shell, servers, driver, teammate: AgeKey::generate(), token: password() }
        }

        #[track_caller]
        fn run(&mut self, page: &Page) {
            let command = self.shell.command(page).cwd(self.shell.work.path("repo"));
            let command = command
                .env("THEIR_KEY", &self.teammate.recipient)
                .stdin(format!("{}\n", self.token));
            let output = thread::scope(|scope| {
                let running = scope.spawn(|| command.run());
                while !running.is_finished() {
                    self.play_flux();
                    thread::sleep(Duration::from_millis(300));
                }
                running.join().unwrap()
            });
            assert!(output.success(), "{}\n{}", output.stdout, output.stderr);
            self.play_flux();
        }

        #[track_caller]
        fn job(&mut self, heading: &str) {
            self.run(&section(PAGES[2], heading));
            self.run(&Page::parse("status", STATUS));
        }

        /// It sees only what has been pushed.
        fn play_flux(&mut self) {
            self.shell.work.tool("git").args(["-C", "pushed", "pull", "origin", "main"]).run();
            let report = self.driver.reconcile();
            for server in self.servers.all() {
                server.start_pods();
                server.show_report(&report);
            }
        }

        fn rebuild(&mut self, server: &ApiServer) {
            self.servers.empty(server);
            self.driver = Driver::new(self.servers).with_git(URL, &self.shell.work.path("pushed"));
        }

        fn teammate_can_read(&self, file: &str) -> bool {
            self.teammate.can_decrypt(&self.shell.work.read(&format!("pushed/{file}")))
        }
    }

    fn flux_version(server: &ApiServer) -> String {
        server.get("deployment", FLUX, "source-controller")["metadata"]["labels"]["app.kubernetes.io/version"].to_string()
    }

    #[test]
    fn every_job_does_what_it_says() {
        let servers = Servers::start().with_spare();
        let [hub, first, second] = servers.all()[..] else { unreachable!() };
        let login = |server: &ApiServer| server.secret_text(FLUX, "fleet-auth", "password");
        let key = |server: &ApiServer| server.secret(FLUX, "fleet-age");
        let mut site = Site::new(&servers);

        site.run(&section(PAGES[0], "Bring"));
        site.run(&section(PAGES[0], "Add a workload"));
        assert_eq!(hub.secret_text("hello", "greeting", "text"), "hello");
        site.run(&section(PAGES[1], "#"));
        assert!(first.has("configmap", FLUX, "fleet-apps") && !first.has("namespace", "", "hello"));

        site.job("Add a cluster");
        assert!(second.has("configmap", FLUX, "fleet-apps") && key(first) != key(second));

        let sealed =
            ["fleet/profiles/mgmt/apps/greeting.yaml", "sites/secrets/edge-02-kubeconfig.yaml"];
        site.job("Add a teammate");
        assert_eq!(sealed.map(|file| site.teammate_can_read(file)), [true; 2]);
        let exposed = AgeKey::parse(&hub.secret_text(FLUX, "fleet-age", "age.agekey"));
        site.job("A colleague leaves");
        for file in sealed {
            assert!(
                !site.teammate_can_read(file)
                    && !exposed.can_decrypt(&site.shell.work.read(&format!("pushed/{file}")))
            );
        }
        assert_eq!([hub, first, second].map(|server| key(server).len()), [2; 3]);

        site.token = password();
        site.job("Rotate a token");
        assert_eq!([hub, first, second].map(login), [site.token.as_str(); 3]);

        site.job("Upgrade in waves");
        assert_eq!([first, second].map(flux_version), ["\"v2.9.0\""; 2]);

        let keys = [hub, first].map(key);
        site.rebuild(first);
        site.job("Rebuild a cluster");
        site.rebuild(hub);
        site.job("Recover the hub");
        assert_eq!([hub, first].map(key), keys);
        assert!(
            hub.has("secret", FLUX, "edge-02-kubeconfig") && hub.has("secret", "hello", "greeting")
        );

        site.job("Retire a cluster");
        assert!(
            !hub.has("kustomization", FLUX, "edge-02-sync")
                && second.has("configmap", FLUX, "fleet-apps")
        );
    }
}
