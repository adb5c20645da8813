//! The files that Git tracks. Only the paths are read from its index, since `render` starts no
//! process. `man gitformat-index` has the format.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

/// What an entry has before its object's hash: times, owner, mode and size.
const STAT_LENGTH: usize = 40;
/// SHA-1 and SHA-256. The index does not say which it uses.
const HASH_LENGTHS: [usize; 2] = [20, 32];
const EXTENDED_FLAG: u16 = 0x4000;
const NAME_LENGTH_MASK: u16 = 0xfff;

/// It is read on first use. A missing index has no files.
pub struct GitIndex {
    file: PathBuf,
    paths: OnceLock<BTreeSet<String>>,
}

impl GitIndex {
    pub fn at(file: PathBuf) -> GitIndex {
        GitIndex { file, paths: OnceLock::new() }
    }

    pub fn has(&self, file: &str) -> bool {
        self.paths().contains(file)
    }

    pub fn has_any_below(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        self.paths().range(prefix.clone()..).next().is_some_and(|file| file.starts_with(&prefix))
    }

    fn paths(&self) -> &BTreeSet<String> {
        self.paths.get_or_init(|| {
            let index = fs::read(&self.file).unwrap_or_default();
            HASH_LENGTHS.into_iter().find_map(|length| paths_in(&index, length)).unwrap_or_default()
        })
    }
}

/// Returns `None` if it is not an index with hashes of that length.
fn paths_in(index: &[u8], hash_length: usize) -> Option<BTreeSet<String>> {
    let (version, rest) = index.strip_prefix(b"DIRC")?.split_first_chunk()?;
    let (count, mut rest) = rest.split_first_chunk()?;
    let is_compressed = u32::from_be_bytes(*version) >= 4;
    let mut paths = BTreeSet::new();
    let mut path = Vec::new();
    for _ in 0..u32::from_be_bytes(*count) {
        let mut at = STAT_LENGTH + hash_length;
        let flags = u16::from_be_bytes(*rest.get(at..)?.first_chunk()?);
        at += if flags & EXTENDED_FLAG == 0 { 2 } else { 4 };
        if is_compressed {
            // The entry says how much of the last path to drop, and has only what follows.
            let dropped = read_number(rest, &mut at)?;
            path.truncate(path.len().checked_sub(dropped)?);
        } else {
            path.clear();
        }
        let end = at + memchr::memchr(0, rest.get(at..)?)?;
        path.extend(&rest[at..end]);
        if path.len().min(NAME_LENGTH_MASK.into()) != usize::from(flags & NAME_LENGTH_MASK) {
            return None;
        }
        paths.insert(String::from_utf8_lossy(&path).into_owned());
        let length = if is_compressed { end + 1 } else { (end + 1).next_multiple_of(8) };
        rest = rest.get(length..)?;
    }
    Some(paths)
}

/// Reads a number in Git's encoding of variable length.
fn read_number(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut number = 0usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        number |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}
