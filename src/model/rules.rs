//! The rules for names, paths, durations and keys.

use super::checked::{Flaw, flaw};
use crate::krm::path;

fn require(
    holds: bool,
    text: &str,
    cause: &'static str,
    remedy: &'static str,
) -> Result<String, Flaw> {
    if holds { Ok(text.to_owned()) } else { flaw(cause, remedy) }
}

fn is_word(text: &str, is_letter: fn(&u8) -> bool, inner: &[u8]) -> bool {
    let is_edge = |b: &u8| is_letter(b) || b.is_ascii_digit();
    let bytes = text.as_bytes();
    bytes.first().is_some_and(is_edge)
        && bytes.last().is_some_and(is_edge)
        && bytes.iter().all(|b| is_edge(b) || inner.contains(b))
}

fn is_subdomain(text: &str, longest: usize) -> bool {
    text.len() <= longest && text.split('.').all(|part| is_word(part, u8::is_ascii_lowercase, b"-"))
}

pub fn name(text: &str) -> Result<String, Flaw> {
    require(
        is_subdomain(text, 253),
        text,
        "this is no Kubernetes name",
        "use at most 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
    )
}

pub fn cluster_name(text: &str) -> Result<String, Flaw> {
    require(
        is_subdomain(text, 63),
        text,
        "this is no valid cluster name",
        "use at most 63 lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
    )
}

pub fn short_name(text: &str) -> Result<String, Flaw> {
    require(
        is_subdomain(text, 63) && !text.contains('.'),
        text,
        "this is no valid name",
        "use at most 63 lower-case letters, digits and `-`, with a letter or digit at each end",
    )
}

pub fn data_key(text: &str) -> Result<String, Flaw> {
    let is_allowed = |b: u8| b.is_ascii_alphanumeric() || b"-._".contains(&b);
    require(
        (1..=253).contains(&text.len())
            && text.bytes().all(is_allowed)
            && text != "."
            && !text.starts_with(".."),
        text,
        "this is no key of a Secret or ConfigMap",
        "use letters, digits, `-`, `.` and `_`",
    )
}

fn is_label_text(text: &str) -> bool {
    text.len() <= 63 && is_word(text, u8::is_ascii_alphabetic, b"-._")
}

pub fn label_key(text: &str) -> Result<String, Flaw> {
    let is_valid = match text.split_once('/') {
        Some((prefix, name)) => is_subdomain(prefix, 253) && is_label_text(name),
        None => is_label_text(text),
    };
    require(is_valid, text, "this is no label key", "write it like `tier` or `example.com/tier`")
}

pub fn label_value(text: &str) -> Result<String, Flaw> {
    require(
        text.is_empty() || is_label_text(text),
        text,
        "this is no label value",
        "use at most 63 letters, digits, `-`, `.` and `_`, with a letter or digit at each end",
    )
}

pub fn line(text: &str) -> Result<String, Flaw> {
    if text.contains(['“', '”', '‘', '’', '\u{a0}']) {
        return flaw(
            "this has a curly quote or a no-break space, as pasted text does",
            "type it again",
        );
    }
    if text.contains("${") {
        return flaw(
            "Flux could take the `${` in this value for a variable",
            "write the value out",
        );
    }
    require(
        !text.is_empty() && !text.chars().any(char::is_control),
        text,
        "this is empty or has a line break or control character",
        "write one line of text",
    )
}

/// The length of a Go duration such as `1h30m`.
pub fn seconds(text: &str) -> Option<f64> {
    let mut total = 0.0;
    let mut rest = text;
    while !rest.is_empty() {
        let (number, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
        let (unit, length) = units.into_iter().find(|(unit, _)| tail.starts_with(unit))?;
        if number.starts_with('.') || number.ends_with('.') {
            return None;
        }
        total += number.parse::<f64>().ok()? * length;
        rest = &tail[unit.len()..];
    }
    Some(total)
}

pub fn duration(text: &str) -> Result<String, Flaw> {
    // Go counts nanoseconds in 63 bits.
    let is_valid = seconds(text).is_some_and(|seconds| seconds > 0.0 && seconds < 9e9);
    require(
        is_valid,
        text,
        "this is no duration above zero",
        "write it like `90s`, `10m` or `1h30m`",
    )
}

pub fn relative_path(text: &str) -> Result<String, Flaw> {
    let normal = path::join("", &line(text)?);
    if text.starts_with(['/', '~']) || normal.split('/').next() == Some("..") {
        return flaw(
            "this path leaves the folder that it starts from",
            "write a relative path without a leading `/`, `~` or `..`",
        );
    }
    if normal.contains('\\') {
        return flaw("this path has a backslash", "separate folders with `/`");
    }
    if normal.replace("{cluster}", "").replace("{package}", "").contains(['{', '}']) {
        return flaw("this path has an unknown placeholder", "use `{cluster}` or `{package}`");
    }
    Ok(if normal.is_empty() { ".".to_owned() } else { normal })
}

pub fn semver(text: &str) -> Result<String, Flaw> {
    let is_range = line(text)?.contains(|c: char| c.is_ascii_digit() || c == '*') || text == "x";
    require(is_range, text, "this is no range of versions", "write it like `1.x` or `>=1.2.0`")
}

pub fn git_ref(text: &str) -> Result<String, Flaw> {
    if text.starts_with("refs/") {
        return flaw(
            "Flux puts `refs/heads/` or `refs/tags/` in front by itself",
            "leave that out",
        );
    }
    let is_part =
        |part: &str| !part.is_empty() && !part.starts_with('.') && !part.ends_with(".lock");
    require(
        line(text)?.split('/').all(is_part)
            && !text.contains([' ', '~', '^', ':', '?', '*', '[', '\\'])
            && !["..", "@{"].iter().any(|banned| text.contains(banned))
            && !text.starts_with('-')
            && !text.ends_with('.'),
        text,
        "Git allows no branch or tag of this name",
        "write a name such as `main` or `v1.2.0`",
    )
}

pub fn commit(text: &str) -> Result<String, Flaw> {
    require(
        [40, 64].contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit()),
        &text.to_ascii_lowercase(),
        "this is no full commit hash",
        "paste the output of `git rev-parse HEAD`",
    )
}

/// The tag of a Flux release, whose `v` people leave out.
pub fn tag(text: &str) -> Result<String, Flaw> {
    let is_valid = text.len() <= 127 && is_word(text, u8::is_ascii_alphabetic, b"-._");
    let prefix = if text.starts_with(|c: char| c.is_ascii_digit()) { "v" } else { "" };
    require(
        is_valid,
        &format!("{prefix}{text}"),
        "this is no release tag",
        "write it like `v2.8.8`",
    )
}

#[expect(deprecated, reason = "X25519 is what most hubs have")]
pub fn parse_recipient(text: &str) -> Option<Box<dyn age::Recipient>> {
    match text.parse::<age::x25519::Recipient>() {
        Ok(recipient) => Some(Box::new(recipient)),
        Err(_) => Some(Box::new(text.parse::<age::pq::Recipient>().ok()?)),
    }
}

/// Takes the key out of whatever was pasted around it, such as `# public key:`.
pub fn recipient(text: &str) -> Result<String, Flaw> {
    let mut keys = text.split_whitespace().filter(|word| word.starts_with("age1"));
    match (keys.next(), keys.next()) {
        (Some(_), Some(_)) => {
            flaw("this holds more than one key", "give each key its own list entry")
        }
        (Some(key), None) if parse_recipient(key).is_some() => Ok(key.to_owned()),
        _ => flaw(
            "this is no age public key (X25519 or post-quantum), or it has a typo",
            "paste the `age1...` line that `age-keygen -y KEYFILE` prints",
        ),
    }
}

pub fn part(text: &str) -> Result<String, Flaw> {
    let is_step = text.strip_prefix("step/").is_some_and(|step| is_subdomain(step, 253));
    require(
        is_step || ["all", "hub", "cluster"].contains(&text),
        text,
        "there is no such part",
        "use `all`, `hub`, `cluster` or `step/<name>`",
    )
}

pub fn arn(text: &str) -> Result<String, Flaw> {
    let is_valid = match line(text)?.splitn(6, ':').collect::<Vec<_>>()[..] {
        ["arn", _, "iam" | "sts", "", account, resource] => {
            account.len() == 12
                && account.bytes().all(|b| b.is_ascii_digit())
                && !resource.contains(' ')
                && !resource.ends_with('/')
        }
        _ => false,
    };
    require(
        is_valid,
        text,
        "this is no IAM ARN",
        "write it like `arn:aws:iam::111122223333:role/NAME`",
    )
}

pub fn arm_id(text: &str) -> Result<String, Flaw> {
    let lower = line(text)?.to_ascii_lowercase();
    let parts: Vec<&str> = lower.split('/').collect();
    require(
        matches!(parts[..], ["", "subscriptions", _, "resourcegroups", _, "providers", _, _, _])
            && !parts[1..].contains(&""),
        text,
        "this is no Azure resource ID of a cluster",
        "paste the output of `az aks show -g GROUP -n NAME --query id -o tsv`",
    )
}
