//! The static binary beside the tools that it replaces. Prints a Markdown table.

#[path = "../../tests/support/mod.rs"]
mod support;

mod inputs;
mod measure;

use std::path::{Path, PathBuf};
use std::{env, fs};

use measure::{Job, medians};
use support::keys::AgeKey;

const PORCH_LIMIT: usize = 6 << 20;

struct Bench {
    binary: String,
    folder: PathBuf,
    recipient: String,
}

enum Goal {
    TimesFaster(f64),
    AtMostTimes(f64),
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let bench = Bench {
        binary: env::var("BENCH_BINARY").expect("start the benchmark with scripts/bench"),
        folder: scratch.path().to_owned(),
        recipient: AgeKey::generate().recipient,
    };
    println!("| Work | Ours | Beside | Theirs | Result | Goal |\n|---|---|---|---|---|---|");
    bench.function();
    bench.pass_through();
    bench.under_kpt();
    bench.porch_limit();
}

fn time(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.1} s"),
    }
}

fn size(bytes: f64) -> String {
    format!("{:.0} MB", bytes / 1e6)
}

fn row(work: &str, beside: &str, [ours, theirs]: [f64; 2], unit: fn(f64) -> String, goal: Goal) {
    let (result, wanted, is_met) = match goal {
        Goal::TimesFaster(times) => (
            format!("{:.1}× faster", theirs / ours),
            format!("{times}× faster"),
            theirs / ours >= times,
        ),
        Goal::AtMostTimes(times) => {
            (format!("{:.2}×", ours / theirs), format!("at most {times}×"), ours / theirs <= times)
        }
    };
    let verdict = if is_met { "" } else { " (missed)" };
    println!(
        "| {work} | {} | {beside} | {} | {result} | {wanted}{verdict} |",
        unit(ours),
        unit(theirs)
    );
}

impl Bench {
    fn job(&self, words: &[&str]) -> Job {
        Job::new(&self.folder, words)
    }

    /// The function on `text`, which is kept in `file`.
    fn function_on(&self, file: &'static str, text: &str) -> Job {
        fs::write(self.folder.join(file), text).unwrap();
        self.job(&[&self.binary]).reading(file)
    }

    fn new_clusters(&self, file: &'static str, clusters: usize) -> Job {
        self.function_on(
            file,
            &inputs::resource_list("", &inputs::config(clusters, &self.recipient)),
        )
    }

    fn function(&self) {
        let script = self.job(&["bash", "-c", &inputs::script(&self.recipient)]);
        let one = self.new_clusters("one.yaml", 1);
        let thousand = self.new_clusters("thousand.yaml", 1000);
        let again = self.function_on("again.yaml", &thousand.output());
        let most = self.new_clusters("most.yaml", 10_000);

        let [one_time, cat] = medians(500, [&one, &self.job(&["/bin/cat"]).reading("one.yaml")]);
        let [script, thousand_time, again] = medians(11, [&script, &thousand, &again]);
        row(
            "One new cluster, key included",
            "today's tools",
            [one_time, script],
            time,
            Goal::TimesFaster(200.0),
        );
        row("One new cluster", "`cat`", [one_time, cat], time, Goal::AtMostTimes(3.0));
        let beside = "today's tools, for one";
        row("1,000 new clusters", beside, [thousand_time, script], time, Goal::TimesFaster(1.0));
        row("1,000 clusters, second render", beside, [again, script], time, Goal::AtMostTimes(2.0));
        row(
            "10,000 new clusters",
            "1,000",
            medians(7, [&most, &thousand]),
            time,
            Goal::AtMostTimes(12.0),
        );
        let memory = [&most, &thousand].map(Job::peak_memory);
        row("10,000 new clusters, peak memory", "1,000", memory, size, Goal::AtMostTimes(12.0));
    }

    fn pass_through(&self) {
        let packages = env::var("BENCH_PACKAGES").ok().filter(|folder| !folder.is_empty());
        let items = inputs::real_items(packages.as_deref().map(Path::new), &self.folder);
        let list = inputs::resource_list(&items, &inputs::config(1, &self.recipient));
        let ours = self.function_on("packages.yaml", &list);
        assert!(ours.output().contains(&items), "the items did not pass byte for byte");
        let yq = self.job(&["yq", "."]).reading("packages.yaml");
        row(
            "Passing 20 MB of packages",
            "Go `yq .`",
            medians(5, [&ours, &yq]),
            time,
            Goal::TimesFaster(5.0),
        );
        row(
            "Passing 20 MB, peak memory",
            "the input",
            [ours.peak_memory(), list.len() as f64],
            size,
            Goal::AtMostTimes(4.0),
        );
    }

    fn kpt_render(&self) -> Job {
        self.job(&["kpt", "fn", "render", "fleet", "--allow-exec"])
    }

    /// Gives what resets the package to its config.
    fn reset(&self, clusters: usize, exec: &str) -> impl Fn() + 'static {
        let (package, config, exec) =
            (self.folder.join("fleet"), inputs::config(clusters, &self.recipient), exec.to_owned());
        move || inputs::reset_package(&package, &config, &exec)
    }

    /// What the function sends to kpt for the package as it is, which must run `recorder`.
    fn recorded(&self) -> String {
        self.kpt_render().output();
        fs::read_to_string(self.folder.join("recorded.yaml")).unwrap()
    }

    fn recorder(&self) -> String {
        let (script, recording) =
            (self.folder.join("record.sh"), self.folder.join("recorded.yaml"));
        fs::write(&script, format!("{} | tee {}\n", self.binary, recording.display())).unwrap();
        format!("sh {}", script.display())
    }

    fn under_kpt(&self) {
        self.reset(200, &self.binary)();
        let render = self.job(&[&self.binary, "render", "fleet"]);
        render.output();
        let times = medians(3, [&render, &self.kpt_render()]);
        assert!(render.output().starts_with("No file changed"));
        row(
            "`render` of 200 clusters, unchanged",
            "`kpt fn render`",
            times,
            time,
            Goal::TimesFaster(20.0),
        );

        self.reset(1, &self.recorder())();
        self.recorded();
        let replay = format!("cat {}", self.folder.join("recorded.yaml").display());
        let [ours, replay] =
            [&self.binary, &replay].map(|exec| self.kpt_render().after(self.reset(1, exec)));
        let beside = "a function that replays our output";
        row(
            "`kpt fn render` of one cluster",
            beside,
            medians(51, [&ours, &replay]),
            time,
            Goal::AtMostTimes(1.1),
        );
    }

    /// A second render is the larger one: kpt has added its annotations to every item.
    fn porch_limit(&self) {
        let [few, more] = [10, 30].map(|clusters| {
            self.reset(clusters, &self.recorder())();
            self.recorded();
            self.recorded().len()
        });
        let each = (more - few) / 20;
        let fit = 10 + (PORCH_LIMIT - few) / each;
        println!(
            "\nA rendered cluster adds {each} bytes to a call from kpt, so {fit} fit under Porch's 6 MiB."
        );
    }
}
