//! The files that are not items, for a host that can read them.

pub enum File {
    Text(String),
    Missing,
    Link,
    /// It exists or may exist, but cannot be read as text.
    Unknown,
}

impl File {
    pub fn into_text(self) -> String {
        if let File::Text(text) = self { text } else { String::new() }
    }
}

/// Paths are relative to the package, and may start with `..`.
pub trait Disk: Sync {
    /// Whether the host could read a file at this path, if there were one.
    fn reaches(&self, path: &str) -> bool;

    fn read(&self, path: &str) -> File;

    /// The text of a file that is to be searched, with bytes that are not text replaced. `None` for
    /// a binary file, a very large one, and a link.
    fn skim(&self, path: &str) -> Option<String>;

    /// Whether a `.sourceignore` hides the file from Flux.
    fn is_source_ignored(&self, path: &str) -> bool;

    /// Whether Git ignores the file, so that it cannot be committed by accident.
    fn is_git_ignored(&self, path: &str) -> bool;

    /// Every file below a folder, if that can be known.
    fn files_below(&self, folder: &str) -> Option<Vec<String>>;

    /// The files below a folder that Git could commit, as far as that can be known.
    fn unignored_files_below(&self, folder: &str) -> Vec<String>;

    /// The same for the whole checkout.
    fn files_of_repository(&self) -> Vec<String>;

    /// Whether the package is known to be this folder of the repository at `url`.
    fn is_at(&self, url: Option<&str>, folder: &str) -> bool;
}

/// A function sees only its items.
pub struct NoDisk;

impl Disk for NoDisk {
    fn reaches(&self, _path: &str) -> bool {
        false
    }

    fn read(&self, _path: &str) -> File {
        File::Unknown
    }

    fn skim(&self, _path: &str) -> Option<String> {
        None
    }

    fn is_source_ignored(&self, _path: &str) -> bool {
        false
    }

    fn is_git_ignored(&self, _path: &str) -> bool {
        false
    }

    fn files_below(&self, _folder: &str) -> Option<Vec<String>> {
        None
    }

    fn unignored_files_below(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }

    fn files_of_repository(&self) -> Vec<String> {
        Vec::new()
    }

    fn is_at(&self, _url: Option<&str>, _folder: &str) -> bool {
        false
    }
}
