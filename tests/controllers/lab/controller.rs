//! One of Flux's controllers, as a process that listens and connects only on loopback.

use std::net::TcpListener;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, thread};

use tempfile::TempDir;

use crate::support::files;
use crate::support::servers::daemon::{Daemon, free_port};
use crate::support::servers::forge::FORGE;
use crate::support::tools::tool;

pub const CONTROLLERS: [&str; 3] = ["source-controller", "kustomize-controller", "helm-controller"];

/// The flags of a Deployment that only work in a pod.
const POD_FLAGS: [&str; 3] = ["--events-addr", "--enable-leader-election", "--storage-"];

const LOG_LINES: usize = 30;

/// A proxy that hangs up on everyone. Go sends all requests there but those for loopback.
static DEAD_END: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(drop));
    url
});

/// How long things take in a lab.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Pods start at once, and the controllers hardly wait.
    Quick,
    /// Pods start in ten seconds, and the controllers have only their own flags.
    #[allow(dead_code)]
    Real,
}

pub fn start(name: &str, kubeconfig: &str, deployment_args: &[&str], pace: Pace) -> Daemon {
    let programs = env::var_os("FLUX_CONTROLLERS").expect("run scripts/test-controllers DIR");
    let program = Path::new(&programs).join(name);
    let folder = TempDir::new().unwrap().keep();
    files::write(&folder.join("kubeconfig"), kubeconfig);

    let mut args = Vec::new();
    for arg in deployment_args {
        if !POD_FLAGS.iter().any(|flag| arg.starts_with(flag)) {
            args.push(arg.to_string());
        }
    }
    args.extend(["--metrics-addr=0", "--health-addr=0"].map(String::from));
    // These only shorten waits. The order of events is up to `Lab::deliver`.
    if pace == Pace::Quick {
        args.extend(["--requeue-dependency=1s", "--max-retry-delay=2s"].map(String::from));
    }
    if name == "source-controller" {
        let address = format!("127.0.0.1:{}", free_port());
        args.push(format!("--storage-path={}", folder.join("artifacts").display()));
        args.push(format!("--storage-addr={address}"));
        args.push(format!("--storage-adv-addr={address}"));
        files::write(&folder.join("artifacts/.keep"), "");
    }

    let shell = FORGE
        .trusted_by(tool("sh").env_clear())
        .env("PATH", env::var_os("PATH").unwrap())
        .env("KUBECONFIG", folder.join("kubeconfig"))
        .env("RUNTIME_NAMESPACE", "flux-system")
        .env("TMPDIR", &folder)
        .env("HTTP_PROXY", &*DEAD_END)
        .env("HTTPS_PROXY", &*DEAD_END);
    Daemon::start_from(shell, program.to_str().unwrap(), &folder, &args)
}

/// Prints the end of the log if the test is failing, without the lines of each poll.
pub fn print_log_on_failure(title: &str, controller: &Daemon) {
    if !thread::panicking() {
        return;
    }
    let log = controller.log();
    let lines: Vec<_> = log.lines().filter(|line| !line.contains("Dependencies do not")).collect();
    eprintln!("--- {title}\n{}", lines[lines.len().saturating_sub(LOG_LINES)..].join("\n"));
}
