//! Times whole processes in alternation, so that both sides of a comparison see the same load.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::support::tools::{search_path, tool};

/// A command, and what has to be done before each run of it.
pub struct Job {
    words: Vec<String>,
    folder: PathBuf,
    input: Option<&'static str>,
    prepare: Box<dyn Fn()>,
    code: i32,
}

impl Job {
    pub fn new(folder: &Path, words: &[&str]) -> Job {
        let words = words.iter().map(ToString::to_string).collect();
        Job { words, folder: folder.to_owned(), input: None, prepare: Box::new(|| {}), code: 0 }
    }

    /// Reads stdin from a file of the job's folder.
    pub fn reading(self, file: &'static str) -> Job {
        Job { input: Some(file), ..self }
    }

    pub fn exiting_with(self, code: i32) -> Job {
        Job { code, ..self }
    }

    pub fn after(self, prepare: impl Fn() + 'static) -> Job {
        Job { prepare: Box::new(prepare), ..self }
    }

    fn command(&self, wrapper: &[&str]) -> Command {
        (self.prepare)();
        let words: Vec<&str> =
            wrapper.iter().copied().chain(self.words.iter().map(String::as_str)).collect();
        let mut command = if words[0].starts_with('/') {
            let mut command = Command::new(words[0]);
            command.env("PATH", search_path(&[]));
            command
        } else {
            tool(words[0]).into_command()
        };
        let input = self
            .input
            .map_or(Stdio::null(), |file| File::open(self.folder.join(file)).unwrap().into());
        let create = |file| File::create(self.folder.join(file)).unwrap();
        // cargo sets it, and it would slow down only the programs that are not static.
        command.args(&words[1..]).current_dir(&self.folder).env_remove("LD_LIBRARY_PATH");
        command.stdin(input).stdout(create("stdout")).stderr(create("stderr"));
        command
    }

    fn finish(&self, mut command: Command) -> f64 {
        let start = Instant::now();
        let status = command.status().unwrap();
        let seconds = start.elapsed().as_secs_f64();
        assert!(status.code() == Some(self.code), "{:?}: {}", self.words, self.read("stderr"));
        seconds
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    /// Runs once, and returns stdout.
    pub fn output(&self) -> String {
        self.finish(self.command(&[]));
        self.read("stdout")
    }

    /// Peak resident memory in bytes, by GNU time.
    pub fn peak_memory(&self) -> f64 {
        self.finish(self.command(&["time", "--quiet", "--format=%M", "--output=memory"]));
        self.read("memory").trim().parse::<f64>().unwrap() * 1024.0
    }
}

/// The median seconds of each job over `rounds` rounds, after one round to warm the caches.
pub fn medians<const N: usize>(rounds: usize, jobs: [&Job; N]) -> [f64; N] {
    let mut times = jobs.map(|_| Vec::new());
    for _ in 0..=rounds {
        for (job, times) in jobs.iter().zip(&mut times) {
            times.push(job.finish(job.command(&[])));
        }
    }
    times.map(|mut times| {
        times.remove(0);
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    })
}
