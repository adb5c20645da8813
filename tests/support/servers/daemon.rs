//! A background process that cannot outlive the test that started it.

use std::fs::File;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::support::command::Cmd;
use crate::support::files;
use crate::support::tools::{locate, tool};

/// The script execs the program, and leaves a child that kills that pid when stdin closes.
/// The kernel closes it even if the test process is killed. The child then removes the folder.
const WATCHDOG: &str =
    r#"exec 3<&0; (read -r _ <&3; kill -KILL $$; rm -rf "$PWD") & exec "$@" </dev/null 3<&-"#;

const START_TIMEOUT: Duration = Duration::from_secs(180);

pub struct Daemon {
    child: Child,
    log: PathBuf,
}

impl Daemon {
    pub fn start(program: &str, folder: &Path, args: &[String]) -> Self {
        Self::start_from(tool("sh"), program, folder, args)
    }

    /// The program, which may be a path, gets the environment of `shell`.
    pub fn start_from(shell: Cmd, program: &str, folder: &Path, args: &[String]) -> Self {
        let log = folder.join(Path::new(program).file_name().unwrap()).with_extension("log");
        let log_file = File::create(&log).unwrap();
        let child = shell
            .args(["-c", WATCHDOG, "sh"])
            .arg(locate(program))
            .args(args)
            .cwd(folder)
            .env("HOME", folder)
            // Trades memory for a faster start.
            .env("GOGC", "400")
            .into_command()
            .stdin(Stdio::piped())
            .stdout(log_file.try_clone().unwrap())
            .stderr(log_file)
            .spawn()
            .unwrap();
        Self { child, log }
    }

    /// In user and kernel mode, which Linux counts in hundredths of a second.
    pub fn cpu_seconds(&self) -> f64 {
        let stat = files::read(Path::new(&format!("/proc/{}/stat", self.child.id())));
        let fields = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
        fields.map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
    }

    pub fn log(&self) -> String {
        files::read(&self.log)
    }

    pub fn wait_until(&mut self, is_ready: impl Fn() -> bool) {
        let started = Instant::now();
        while !is_ready() {
            let is_hopeless =
                self.child.try_wait().unwrap().is_some() || started.elapsed() > START_TIMEOUT;
            assert!(
                !is_hopeless,
                "{} shows why it did not start:\n{}",
                self.log.display(),
                self.log()
            );
            thread::sleep(Duration::from_millis(200));
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.child.wait().ok();
    }
}

/// From below Linux's ephemeral range, or an outgoing connection could take it before the server.
pub fn free_port() -> u16 {
    static HANDED_OUT: AtomicU32 = AtomicU32::new(0);
    const FIRST: u32 = 12_000;
    const COUNT: u32 = 20_000;
    // Test binaries that run side by side start far apart.
    let start = process::id() % 100 * (COUNT / 100);
    (0..COUNT)
        .map(|_| (FIRST + (start + HANDED_OUT.fetch_add(1, Ordering::Relaxed)) % COUNT) as u16)
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .expect("no free port on loopback")
}
