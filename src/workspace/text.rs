//! From bytes, as people's editors and shells save them, to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use crate::diagnostic::{Code, Diagnostic};

pub const MAX_BYTES: u64 = 256 << 20;
pub const TOO_LARGE: &str = "is larger than the limit of 256 MiB";

/// All of `source`, or `None` if that is more than `limit` bytes.
pub fn read_up_to(source: impl Read, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

/// Decodes UTF-8, or UTF-16 with a byte order mark. The result ends in a line break.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, &'static str> {
    let (mut text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err("is neither UTF-8 text nor UTF-16 with a byte order mark");
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text = [&text, "\n"].concat().into();
    }
    Ok(text)
}

/// A run must not write what the next one would refuse to read.
pub fn check_result_size(bytes: u64) -> Option<Diagnostic> {
    (bytes > MAX_BYTES).then(|| {
        let cause = format!("the result, with {} MiB, {TOO_LARGE}, so the next run could not read it", bytes.div_ceil(1 << 20));
        Diagnostic::new(Code::TOO_LARGE, cause, "split the clusters over packages that you render separately, or use `copy` for large Secrets")
    })
}

/// A file that the user has named.
pub fn read_file(file: &Path) -> Result<String> {
    let name = file.display();
    let bytes = File::open(file)
        .and_then(|source| read_up_to(source, MAX_BYTES))
        .with_context(|| format!("cannot read {name}"))?
        .ok_or_else(|| anyhow!("{name} {TOO_LARGE}"))?;
    decode(&bytes).map(String::from).map_err(|cause| anyhow!("{name} {cause}; save it as UTF-8"))
}
