//! The rules for names, paths, durations and keys.

use std::time::Duration;

use x509_cert::Certificate;
use x509_cert::der::Decode;

use crate::api::names::{self, MAX_LABEL_LENGTH, MAX_NAME_LENGTH, is_subdomain};
use crate::api::version::VersionRange;
use crate::diagnostic::Problem;
use crate::krm::path;
use crate::layout::Part;
use crate::plan::{is_post_quantum, is_variable_name, parse_recipient};

/// The value in its normal form, or what is wrong with it.
pub type Checked = Result<String, Problem>;

#[derive(Clone, Copy)]
pub enum Rule {
    Text(fn(&str) -> Checked),
    /// One line, in which braces may be more than placeholders.
    FreeText,
    /// Any text, such as a regular expression.
    Pattern,
    /// YAML as text, in whose strings only variables are filled in.
    Yaml,
    /// Git allows braces in the name of a branch or tag.
    GitRef,
    /// The name of a Secret that is to be sealed.
    SecretSourceName,
    /// The name of a ConfigMap that is read.
    ConfigMapName,
    /// An age public key.
    Recipient,
    /// From 1 to `max`.
    Number {
        max: u32,
    },
}

pub fn invalid(cause: &'static str, remedy: &'static str) -> Checked {
    Err(Problem { cause, remedy })
}

pub fn require(is_valid: bool, text: &str, cause: &'static str, remedy: &'static str) -> Checked {
    if is_valid { Ok(text.to_owned()) } else { invalid(cause, remedy) }
}

pub fn name(text: &str) -> Checked {
    require(
        is_subdomain(text, MAX_NAME_LENGTH),
        text,
        "invalid Kubernetes name",
        "use at most 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
    )
}

pub fn cluster_name(text: &str) -> Checked {
    require(
        is_subdomain(text, MAX_LABEL_LENGTH),
        text,
        "invalid cluster name",
        "use at most 63 lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
    )
}

pub fn short_name(text: &str) -> Checked {
    require(
        is_subdomain(text, MAX_LABEL_LENGTH) && !text.contains('.'),
        text,
        "invalid name",
        "use at most 63 lower-case letters, digits and `-`, with a letter or digit at each end",
    )
}

pub fn data_key(text: &str) -> Checked {
    require(
        names::is_data_key(text),
        text,
        "invalid key for a Secret or ConfigMap",
        "use letters, digits, `-`, `.` and `_`",
    )
}

/// Only upper case is accepted, so that a token is not taken for a name.
pub fn environment_variable(text: &str) -> Checked {
    require(
        is_variable_name(text) && !text.contains(|c: char| c.is_ascii_lowercase()),
        text,
        "must be the name of an environment variable, and not its value",
        "write it like `GITHUB_TOKEN`, in upper case and without `$`",
    )
}

pub fn domain(text: &str) -> Checked {
    let text = text.strip_suffix('.').unwrap_or(text);
    require(
        is_subdomain(text, MAX_NAME_LENGTH),
        text,
        "invalid domain",
        "write it like `cluster.local`",
    )
}

pub fn label_key(text: &str) -> Checked {
    let remedy = "write it like `tier` or `example.com/tier`";
    require(names::is_label_key(text), text, "invalid label key", remedy)
}

pub fn label_value(text: &str) -> Checked {
    require(
        names::is_label_value(text),
        text,
        "invalid label value",
        "use at most 63 letters, digits, `-`, `.` and `_`, with a letter or digit at each end",
    )
}

pub fn line(text: &str) -> Checked {
    if text.contains(['“', '”', '‘', '’', '\u{a0}']) {
        return invalid(
            "contains a curly quote or a no-break space, as pasted text often does",
            "type it again",
        );
    }
    if text.contains("${") {
        return invalid(
            "Flux could mistake the `${` in this value for a variable",
            "write the value out",
        );
    }
    require(
        !text.is_empty() && !text.chars().any(char::is_control),
        text,
        "must not be empty or contain a line break or control character",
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

pub fn duration(text: &str) -> Checked {
    // Go counts nanoseconds in 63 bits.
    let is_valid = seconds(text).is_some_and(|seconds| seconds > 0.0 && seconds < 9e9);
    require(is_valid, text, "must be a positive duration", "write it like `90s`, `10m` or `1h30m`")
}

pub fn relative_path(text: &str) -> Checked {
    let normal = path::join("", &line(text)?);
    if text.starts_with(['/', '~']) || path::is_outside(&normal) {
        return invalid(
            "the path leaves the folder that it is relative to",
            "write a relative path without a leading `/`, `~` or `..`",
        );
    }
    if normal.contains('\\') {
        return invalid("the path contains a backslash", "separate folders with `/`");
    }
    Ok(if normal.is_empty() { ".".to_owned() } else { normal })
}

/// A relative path, or one that starts with `/` at the repository's root.
pub fn repository_path(text: &str) -> Checked {
    match text.strip_prefix('/') {
        Some(rest) => Ok(format!("/{}", path::join("", &relative_path(&format!("./{rest}"))?))),
        None if text.starts_with('~') || path::is_outside(&path::join("", text)) => invalid(
            "the path leaves the folder that it is relative to",
            "start it with `/` and write it from the repository's root",
        ),
        None => relative_path(text),
    }
}

pub fn digest(text: &str) -> Checked {
    let is_hash = |hash: &str| hash.len() == 64 && hash.bytes().all(|b| b.is_ascii_hexdigit());
    require(
        text.strip_prefix("sha256:").is_some_and(is_hash),
        text,
        "invalid digest",
        "write `sha256:` and 64 hexadecimal digits",
    )
}

pub fn certificates(text: &str) -> Checked {
    let blocks = pem::parse_many(text).unwrap_or_default();
    require(
        !blocks.is_empty()
            && blocks.iter().all(|block| {
                block.tag() == "CERTIFICATE" && Certificate::from_der(block.contents()).is_ok()
            })
            && text.contains('\n'),
        &format!("{}\n", text.replace("\r\n", "\n")),
        "must be certificates in PEM",
        "paste the whole text after `|`, from `-----BEGIN CERTIFICATE-----` to its end",
    )
}

pub fn public_key(text: &str) -> Checked {
    let has_label = |label: &&str| {
        text.starts_with(&format!("-----BEGIN {label}-----"))
            && text.ends_with(&format!("\n-----END {label}-----"))
    };
    require(
        ["PUBLIC KEY", "PGP PUBLIC KEY BLOCK"].iter().any(has_label),
        &format!("{}\n", text.replace("\r\n", "\n")),
        "must be a cosign or PGP public key",
        "paste the whole text after `|`, from `-----BEGIN` to `-----END ...-----`",
    )
}

pub fn semver(text: &str) -> Checked {
    let is_range = VersionRange::parse(&line(text)?).is_some();
    require(
        is_range,
        text,
        "invalid version range",
        "write it like `1.x` or `>=1.2.0`; Flux cannot follow a pattern of other tags",
    )
}

pub fn git_ref(text: &str) -> Checked {
    if text.starts_with("refs/") {
        return invalid("Flux adds `refs/heads/` or `refs/tags/` itself", "remove that prefix");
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
        "invalid Git branch or tag name",
        "write a name such as `main` or `v1.2.0`",
    )
}

pub fn commit(text: &str) -> Checked {
    require(
        [40, 64].contains(&text.len()) && text.bytes().all(|b| b.is_ascii_hexdigit()),
        &text.to_ascii_lowercase(),
        "must be a full commit hash",
        "paste the output of `git rev-parse HEAD`",
    )
}

/// Extracts the key from whatever was pasted around it, such as `# public key:`.
pub fn recipient(text: &str) -> Checked {
    let mut keys =
        text.split(|c: char| c.is_whitespace() || c == ',').filter(|word| word.starts_with("age1"));
    match (keys.next(), keys.next()) {
        (Some(_), Some(_)) => {
            invalid("contains more than one key", "give each key its own list entry")
        }
        (Some(key), None) if parse_recipient(key).is_some() => Ok(key.to_owned()),
        (key, _) => invalid(
            unsupported_recipient(text, key)
                .unwrap_or("invalid age public key (X25519 or post-quantum)"),
            "paste the `age1...` line that `age-keygen -y KEYFILE` prints",
        ),
    }
}

/// The other kinds of key that sops accepts.
fn unsupported_recipient(text: &str, age_key: Option<&str>) -> Option<&'static str> {
    let digits = text.replace(' ', "");
    Some(if text.contains("AGE-SECRET-KEY-") {
        "this is a private key, which must not be in a config"
    } else if text.starts_with("ssh-") || text.starts_with("ecdsa-") {
        "SSH keys are not supported, since Flux cannot decrypt with them"
    } else if age_key.is_some_and(|key| key["age1".len()..].contains('1') && !is_post_quantum(key))
    {
        "age plugin keys are not supported, since Flux cannot run a plugin"
    } else if digits.len() == 40 && digits.bytes().all(|b| b.is_ascii_hexdigit()) {
        "PGP keys are not supported"
    } else if ["arn:", "projects/", "https://"].iter().any(|start| text.starts_with(start)) {
        "KMS and Vault keys are not supported"
    } else {
        return None;
    })
}

pub fn part(text: &str) -> Checked {
    let is_valid = match Part::parse(text) {
        Some(Part::Step(step)) => is_subdomain(&step, MAX_NAME_LENGTH),
        other => other.is_some(),
    };
    require(is_valid, text, "unknown part", "use `all`, `hub`, `cluster` or `step/<name>`")
}

/// How long a valid duration is.
pub fn length_of(text: &str) -> Duration {
    Duration::try_from_secs_f64(seconds(text).unwrap_or_default()).unwrap_or(Duration::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_go_reads_them() {
        assert_eq!(seconds("1h30m"), Some(5400.0));
        assert_eq!(seconds("1.5s500ms"), Some(2.0));
        for text in ["", "10", "0s", "1d", "-1m", ".5s", "1 m", "9999999h"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn paths_are_normalised_and_stay_inside() {
        assert_eq!(relative_path("./a//b/").unwrap(), "a/b");
        assert_eq!(relative_path("a/..").unwrap(), ".");
        for text in ["a/../..", "/a", "~/a", "a\\b"] {
            assert!(relative_path(text).is_err(), "{text}");
        }
    }

    #[test]
    fn git_refs_follow_gits_rules() {
        assert!(git_ref("release/1.2").is_ok());
        for text in ["refs/heads/main", "a..b", "a b", "-a", "a/", "a.lock", "a/.b", "a@{1}"] {
            assert!(git_ref(text).is_err(), "{text}");
        }
    }
}
