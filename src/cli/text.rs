//! From bytes, as people's editors and shells save them, to text.

use std::borrow::Cow;
use std::io::{self, Read};

pub const MOST_BYTES: u64 = 256 << 20;
pub const TOO_LARGE: &str = "is larger than the limit of 256 MiB";

/// All of `source`, or `None` if that is more than `most` bytes.
pub fn read_up_to(source: impl Read, most: u64, expected: u64) -> io::Result<Option<Vec<u8>>> {
    if expected > most {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(expected as usize + 2);
    source.take(most + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= most).then_some(bytes))
}

/// UTF-8, or UTF-16 with its byte order mark. The result has no such mark and ends in a line break.
pub fn decode(bytes: Vec<u8>) -> Result<String, &'static str> {
    let (decoded, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || decoded.contains('\0') {
        return Err("is neither UTF-8 text nor UTF-16 with a byte order mark");
    }
    let mut text = match decoded {
        Cow::Borrowed(all) if all.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        other => other.into_owned(),
    };
    if !text.is_empty() && !text.ends_with('\n') {
        text.reserve_exact(1);
        text.push('\n');
    }
    Ok(text)
}
