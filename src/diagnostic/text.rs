//! Parts of messages: suggestions, long lists and shell commands.

/// Stands in a message for what may be a secret.
pub const HIDDEN: &str = "<hidden>";

/// With more words, each of many mistakes would be compared with each of many names.
const MAX_COMPARED: usize = 300;
const MAX_LISTED: usize = 24;

/// The known word that `typed` is most likely a misspelling of.
pub fn nearest<'k>(typed: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.len() / 3).max(1);
    let is_comparable = |word: &&str| word.len().abs_diff(typed.len()) <= allowed;
    let distance = |word: &'k str| (strsim::osa_distance(&typed, &word.to_lowercase()), word);
    let (distance, word) =
        known.into_iter().take(MAX_COMPARED).filter(is_comparable).map(distance).min()?;
    (distance <= allowed).then_some(word)
}

/// The remedy for an unknown word: the nearest known one, or else all of them.
pub fn did_you_mean<'k>(typed: &str, known: impl IntoIterator<Item = &'k str>) -> String {
    let known: Vec<&str> = known.into_iter().take(MAX_COMPARED).collect();
    match nearest(typed, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None if known.is_empty() => "remove it, since there is nothing to choose from".to_owned(),
        None if known.len() == MAX_COMPARED => {
            format!("use one such as {}", known[..MAX_LISTED].join(", "))
        }
        None => format!("use one of {}", abbreviate(&known, MAX_LISTED).join(", ")),
    }
}

/// The first `limit` entries, followed by the number of the others.
pub fn abbreviate(entries: &[impl ToString], limit: usize) -> Vec<String> {
    let mut lines: Vec<String> = entries.iter().take(limit).map(ToString::to_string).collect();
    if entries.len() > limit {
        lines.push(format!("and {} more", entries.len() - limit));
    }
    lines
}

/// Such as `1 file` or `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The entries for use in a sentence, shortened if there are very many.
pub fn list_of(entries: &[impl ToString]) -> String {
    abbreviate(entries, 40).join(", ")
}

/// `text` with `replacement` wherever `word` is not part of a longer word.
pub fn replace_word(text: &str, word: &str, replacement: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (at, _) in text.match_indices(word) {
        let end = at + word.len();
        if !text[..at].ends_with(char::is_alphanumeric)
            && !text[end..].starts_with(char::is_alphanumeric)
        {
            result.extend([&text[copied..at], replacement]);
            copied = end;
        }
    }
    result + &text[copied..]
}

/// Quotes `text`, if necessary, so that a shell reads it as one word.
pub fn shell_word(text: &str) -> String {
    // It fails only on a null character, which no path or argument can have.
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// Another program's error with its causes, for a message.
pub fn one_line(error: &anyhow::Error) -> String {
    Vec::from_iter(format!("{error:#}").split_whitespace()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_close_word_is_suggested() {
        assert_eq!(did_you_mean("Brnach", ["branch", "tag"]), "did you mean `branch`?");
        assert_eq!(did_you_mean("revision", ["branch", "tag"]), "use one of branch, tag");
    }

    #[test]
    fn a_long_list_ends_with_a_count() {
        assert_eq!(abbreviate(&[1, 2, 3], 1), ["1", "and 2 more"]);
        assert_eq!(abbreviate(&[1], 1), ["1"]);
    }
}
