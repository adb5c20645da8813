//! The sops commands with which users change the keys of a file themselves.

use crate::diagnostic::shell_word;

/// Stands for the file in a command. It is also the variable of a loop over files.
const FILE: &str = "\"$file\"";
/// With more files, a loop is easier to read than a command for each.
const MAX_REPEATED: usize = 5;

/// Shell commands for one file, of which each runs only if the last has succeeded.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Script(Vec<String>);

impl Script {
    /// Changes the age recipients, with a fresh data key. `None` if they are right already.
    pub fn rotate(present: &[&str], wanted: &[&str]) -> Option<Script> {
        let mut flags = String::new();
        for (flag, these, without) in [("add-age", wanted, present), ("rm-age", present, wanted)] {
            let keys: Vec<&str> =
                these.iter().copied().filter(|key| !without.contains(key)).collect();
            if !keys.is_empty() {
                flags += &format!(" --{flag} {}", shell_word(&keys.join(",")));
            }
        }
        if flags.is_empty() {
            return None;
        }
        Some(Script(vec![format!("sops rotate -i{flags} {FILE}")]))
    }

    /// For a file whose name does not tell sops its format.
    pub fn with_format(self, format: &str) -> Script {
        let typed = format!("--input-type {format} --output-type {format} {FILE}");
        Script(self.0.iter().map(|command| command.replace(FILE, &typed)).collect())
    }

    pub(super) fn annotate(&mut self, key: &str, value: &str) {
        self.0.push(format!("sops set {FILE} {} '\"{value}\"'", annotation_path(key)));
    }

    /// Adds a new age key as `entry`, and its public key as `annotation`. The key passes only through pipes.
    pub(super) fn add_key(&mut self, entry: &str, annotation: &str) {
        let entry = format!("'[\"stringData\"][\"{entry}\"]'");
        let new_key = r#"age-keygen 2>/dev/null | sed -n 's/^AGE.*/"&"/p'"#;
        self.0.push(format!("sops set --value-stdin {FILE} {entry} < <({new_key})"));
        let public_key = format!("sops decrypt --extract {entry} {FILE} | age-keygen -y");
        self.0.push(format!(
            r#"sops set {FILE} {} "\"$({public_key})\"""#,
            annotation_path(annotation)
        ));
    }

    pub(super) fn append(&mut self, next: Script) {
        self.0.extend(next.0);
    }

    pub fn for_file(&self, file: &str) -> String {
        self.0.join(" && ").replace(FILE, &shell_word(file))
    }

    /// The commands for all `files`, each in backticks.
    pub fn for_files(&self, files: &[&str]) -> Vec<String> {
        if files.len() <= MAX_REPEATED {
            return files.iter().map(|file| format!("`{}`", self.for_file(file))).collect();
        }
        let words: Vec<String> = files.iter().map(|file| shell_word(file)).collect();
        vec![format!("`for file in {}; do {}; done`", words.join(" "), self.0.join(" && "))]
    }
}

fn annotation_path(key: &str) -> String {
    format!("'[\"metadata\"][\"annotations\"][\"{key}\"]'")
}
