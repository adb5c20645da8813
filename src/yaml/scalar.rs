//! Which strings can be written without quotes. Kubernetes tools read YAML 1.1, where `no` is a boolean.

fn is_keyword(text: &str) -> bool {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_duration(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.ends_with(['s', 'm', 'h'])
        && (text.bytes()).all(|b| b.is_ascii_digit() || b"smh".contains(&b))
}

/// Whether every reader takes the unquoted `text` for that string.
pub fn is_safe_unquoted(text: &str) -> bool {
    if !text.starts_with(|c: char| c.is_ascii_alphabetic()) && !text.starts_with("./") {
        return is_duration(text);
    }
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '/' | ':' | '@' | '_'))
        && !text.ends_with(':')
        && !is_keyword(text)
}

/// Whether some reader may take the unquoted `text` for a number, a boolean or a date.
pub fn may_be_typed(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return is_keyword(text);
    }
    (unsigned.bytes()).all(|b| b.is_ascii_alphanumeric() || b"._:+-".contains(&b))
        && !text.ends_with(':')
        && !text.starts_with("...")
        && !is_duration(text)
}

/// The boolean that Kubernetes, Flux and Helm take the unquoted `text` for.
pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => {
            Some(true)
        }
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => {
            Some(false)
        }
        _ => None,
    }
}

/// Whether they take the unquoted `text` for a number. A date, a version or an address is text.
pub fn is_number(text: &str) -> bool {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return false;
    }
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text).replace('_', "").to_lowercase();
    let has_base = |(prefix, radix): (&str, u32)| {
        digits.strip_prefix(prefix).is_some_and(|rest| u64::from_str_radix(rest, radix).is_ok())
    };
    [".inf", ".nan"].contains(&digits.as_str())
        || [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().any(has_base)
        || (!digits.starts_with(['+', '-']) && digits.parse().is_ok_and(f64::is_finite))
}

/// Whether `text` is a number that is still written the same after it has been read.
pub fn is_exact_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(|number| number.is_finite() && number.to_string() == text)
}

/// Characters that a reader rejects, drops or takes for a line break.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether a `|` block can hold `text` without an indentation or keep indicator.
pub fn fits_literal_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\n'])
        && !text.ends_with("\n\n")
        && !text.ends_with(' ')
        && !text.contains(" \n")
        && !text.chars().any(|c| c != '\n' && needs_escape(c))
}

/// Writes a double-quoted string that is valid in both YAML and JSON.
pub fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if needs_escape(character) => {
                out.push_str(&format!("\\u{:04x}", u32::from(character)))
            }
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// Whether `text` is a finite number as JSON writes one.
pub fn is_json_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let mantissa = unsigned.split(['e', 'E']).next().unwrap_or_default();
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
    is_digits(whole)
        && is_digits(fraction)
        && (whole == "0" || !whole.starts_with('0'))
        && text.parse().is_ok_and(f64::is_finite)
}
