//! From bytes, as people's editors and shells save them, to text.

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
    let utf16 = |units: &[u8], read: fn([u8; 2]) -> u16| match units.as_chunks() {
        (units, []) => {
            char::decode_utf16(units.iter().copied().map(read)).collect::<Result<_, _>>().ok()
        }
        _ => None,
    };
    let text = match &bytes[..] {
        [0xff, 0xfe, units @ ..] => utf16(units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => utf16(units, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8(rest.to_vec()).ok(),
        _ => String::from_utf8(bytes).ok(),
    };
    let mut text: String = text
        .filter(|text| !text.contains('\0'))
        .ok_or("is neither UTF-8 text nor UTF-16 with a byte order mark")?;
    if !text.is_empty() && !text.ends_with('\n') {
        text.reserve_exact(1);
        text.push('\n');
    }
    Ok(text)
}
