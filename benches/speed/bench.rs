//! The binary and the folder that it runs in.

use std::fs;
use std::path::PathBuf;

use crate::inputs;
use crate::measure::Job;
use crate::support::files;

pub struct Bench {
    pub binary: String,
    pub folder: PathBuf,
    pub recipient: String,
}

impl Bench {
    pub fn job(&self, words: &[&str]) -> Job {
        Job::new(&self.folder, words)
    }

    pub fn command(&self, arguments: &[&str]) -> Job {
        self.job(&[&[self.binary.as_str()], arguments].concat())
    }

    /// The function on `text`, which is kept in `file`.
    pub fn function_on(&self, file: &'static str, text: &str) -> Job {
        fs::write(self.folder.join(file), text).unwrap();
        self.command(&[]).reading(file)
    }

    pub fn config(&self, clusters: usize) -> String {
        inputs::config(clusters, &self.recipient)
    }

    /// Makes `folder` a checkout with only these files.
    pub fn write(&self, folder: &str, files: impl IntoIterator<Item = (String, String)>) {
        let root = self.folder.join(folder);
        _ = fs::remove_dir_all(&root);
        files::write(&root.join(".git/config"), "");
        for (path, text) in files {
            files::write(&root.join(path), text);
        }
    }

    pub fn render(&self, folder: &str, config: String) {
        self.write(folder, [("fleet/bootstrap.yaml".to_owned(), config)]);
        self.command(&["render", &format!("{folder}/fleet")]).output();
    }
}
