//! Tells the secret values of a Secret from the public ones and the placeholders. What is not known
//! to be harmless is secret.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::api::sops::CIPHERTEXT_PREFIX;

/// Keys whose values are public, by their last words: `host` also stands for `DB_HOST`.
const PUBLIC_KEYS: &str = "(?i)(^|[-_.])(\
    user|user[-_]?name|e?mail|name|(db|host)name|namespace|database|db|host|port|region|bucket|\
    type|project|provider|known_hosts|ca[-_]?file|crt|pub|asc|no[-_]?proxy|tlsClientCertData|\
    (client|tenant|subscription|project)[-_]?id|githubApp(Installation)?(ID|Owner)\
    )$";
/// Keys whose values say where something is. A webhook's URL is a secret all the same.
const ADDRESS_KEYS: &str = "(?i)(url|uri|address|server|endpoint|proxy|repo|repository)$";
/// What Flux, Helm, a shell or a secret manager's plugin replaces.
const PLACEHOLDER: &str = concat!(
    r"\$\{[A-Za-z_]\w*([:=/#%^,][^\n]*)?\}|\{\{[^\n]*\}\}|\$\([A-Za-z_][\w.]*\)|",
    r"^\$[A-Z][A-Z_]*$|^<[^<>\n]+>$|^(ref\+[a-z]+://|op://|vault:)\S+$"
);
/// A line that sets a credential to a literal.
const LITERAL_CREDENTIAL: &str =
    r#"(?im)(password|passwd|token|secret|api_?key)["']?[ \t]*[:=][ \t]*["']?[A-Za-z0-9][^${\n]*$"#;
const URL_WITH_PASSWORD: &str = r"://[^/\s:@]*:[^\s@${]+@";
/// Certificates and public keys, with the comments that bundles have between them.
const PUBLIC_BLOCK: &str = concat!(
    r"-----BEGIN (CERTIFICATE|(RSA |PGP )?PUBLIC KEY( BLOCK)?)-----[^-]*-----END [A-Z ]+-----|",
    r"(?m)^#.*$|^(\S+ )?(ssh-|ecdsa-)\S+ AAAA\S+.*$"
);
/// A shorter run of letters and digits in a URL is taken for a name.
const MIN_TOKEN_LENGTH: usize = 20;

struct Patterns {
    public_key: Regex,
    address_key: Regex,
    placeholder: Regex,
    literal_credential: Regex,
    url_with_password: Regex,
    public_block: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern: &str| Regex::new(pattern).expect("the patterns are constants");
    Patterns {
        public_key: compile(PUBLIC_KEYS),
        address_key: compile(ADDRESS_KEYS),
        placeholder: compile(PLACEHOLDER),
        literal_credential: compile(LITERAL_CREDENTIAL),
        url_with_password: compile(URL_WITH_PASSWORD),
        public_block: compile(PUBLIC_BLOCK),
    }
});

pub fn is_secret(key: &str, value: &str) -> bool {
    let value = value.trim();
    if ["", "true", "false"].contains(&value) || value.starts_with(CIPHERTEXT_PREFIX) {
        return false;
    }
    let patterns = &*PATTERNS;
    // Binary data, such as a key store, may look like a template by chance.
    let is_binary = value.contains(char::REPLACEMENT_CHARACTER);
    if value.contains("PRIVATE KEY") || patterns.url_with_password.is_match(value) {
        return true;
    }
    if patterns.public_key.is_match(key) || (!is_binary && patterns.placeholder.is_match(value)) {
        return patterns.literal_credential.is_match(value);
    }
    if patterns.address_key.is_match(key) {
        return !is_plain_address(value);
    }
    let has_block = value.contains("-----BEGIN ") || value.contains(" AAAA");
    !has_block || !patterns.public_block.replace_all(value, "").trim().is_empty()
}

/// Whether it has no login, no parameters and nothing that looks like a token.
fn is_plain_address(address: &str) -> bool {
    let is_token = |word: &str| {
        word.len() >= MIN_TOKEN_LENGTH
            && word.contains(|c: char| c.is_ascii_digit())
            && word.contains(|c: char| c.is_ascii_alphabetic())
    };
    let login = address.split_once('@').map_or("", |(login, _)| login);
    let has_password = login.trim_start_matches("ssh://").contains(':');
    !has_password
        && !address.contains(['?', '=', ' ', '\n'])
        && !address.split(|c: char| !c.is_ascii_alphanumeric()).any(is_token)
}

#[cfg(test)]
mod tests {
    use super::is_secret;

    const CERTIFICATE: &str = "-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n";

    #[test]
    fn public_values_and_placeholders_are_not_secret() {
        for (key, value) in [
            ("password", ""),
            ("enableOCI", "true"),
            ("POSTGRES_USER", "shop"),
            ("githubAppInstallationID", "12345"),
            ("url", "git@example.com:acme/kube-prometheus-stack-2024.git"),
            ("url", "ssh://git@example.com:2222/acme/a"),
            ("address", "http://proxy:3128"),
            ("bundle.pem", &format!("# Root\n{CERTIFICATE}\n{CERTIFICATE}")),
            ("authorized_keys", "ssh-ed25519 AAAAC3Nz me@example.com"),
            ("password", "${DB_PASSWORD}"),
            ("password", "${sq}${password//'/''}${sq}${if_key_is_missing:${#password}}"),
            ("password", "{{ .Values.password | quote }}"),
            ("token", "<path:secret/data/a#token>"),
            ("dsn", "postgres://shop:${PASSWORD}@db/shop"),
            ("config.yaml", "log: debug\npassword: ${PASSWORD}"),
        ] {
            assert!(!is_secret(key, value), "{key}: {value}");
        }
    }

    #[test]
    fn everything_else_is() {
        for (key, value) in [
            ("password", "example"),
            ("pin", "1234"),
            ("password", "#hunter2"),
            ("password", "$ecret"),
            ("passport", "a"),
            ("secret_id", "a"),
            ("url", "https://bot:hunter2@example.com/a"),
            ("url", "https://example.com/a?token=b"),
            ("address", "https://hooks.example.com/services/T0/B0/a1b2c3d4e5f6g7h8i9j0k1l2"),
            ("host", "postgres://shop:hunter2@${HOST}/shop"),
            ("config.yaml", "host: ${HOST}\npassword: hunter2\n"),
            ("bundle.pem", &format!("{CERTIFICATE}hunter2")),
        ] {
            assert!(is_secret(key, value), "{key}: {value}");
        }
    }
}
