//! Finds passwords and tokens that are written out in Helm values, and so would be in Git.
//!
//! A chart does not say which of its values are secret, so this goes by the words of a key, and
//! passes whatever looks like the name of a secret or a way to get it.

use crate::diagnostic::{FieldPath, Segment};
use crate::krm::ObjectExt;
use crate::yaml::Node;

/// The words before `secret` that make it a value. Otherwise it is mostly the name of a Secret.
const KINDS_OF_SECRET: [&str; 11] = [
    "api", "app", "client", "consumer", "cookie", "hmac", "jwt", "oauth", "session", "shared",
    "signing",
];
const KINDS_OF_KEY: [&str; 10] = [
    "access secret",
    "account",
    "api",
    "auth",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "secret access",
];
/// The last words of a map whose values name the keys of a Secret, or are encrypted.
const MAPS_OF_NAMES: [&str; 7] =
    ["ref", "keys", "key names", "mapping", "mappings", "selector", "encrypted data"];
/// A map with one of these refers to a Secret, so its `secretKey` is the name of a key.
const NAMES_OF_SECRET: [&str; 4] = ["name", "secret", "secretName", "remoteRef"];
const SWITCHES: [&str; 11] =
    ["true", "false", "yes", "no", "on", "off", "none", "null", "auto", "enabled", "disabled"];
/// How other tools' references to a secret start.
const REFERENCES: [&str; 9] =
    ["<", "%", "ENC[", "arn:", "env:", "file:", "os.environ/", "ref+", "vault:"];

/// The path of each such value.
pub fn find(values: &Node) -> Vec<FieldPath> {
    let mut search = Search { path: Vec::new(), found: Vec::new() };
    search.visit(values, Kind::Other, "");
    search.found
}

/// What a key says about its value.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Any text or number.
    Password,
    /// One word, and no short number.
    Token,
    Other,
}

struct Search {
    path: Vec<Segment>,
    found: Vec<FieldPath>,
}

impl Search {
    /// `words` are those of the key that `node` is under.
    fn visit(&mut self, node: &Node, kind: Kind, words: &str) {
        if let Some(text) = node.as_str()
            && (is_literal(text, kind) || has_login_in_url(text) || has_assignment(text))
        {
            self.found.push(FieldPath::default().join(&self.path));
        }
        for (index, item) in node.items().iter().enumerate() {
            self.path.push(Segment::Index(index));
            self.visit(item, Kind::Other, words);
            self.path.pop();
        }
        for (key, value) in node.entries() {
            let own_words = words_of(key);
            self.path.push(Segment::Key(key.to_string().into()));
            if node.kind() == "Secret" && ["data", "stringData"].contains(&key.as_str()) {
                self.visit(value, Kind::Other, "secret");
            } else {
                self.visit(value, kind_in_map(key, &own_words, node, words), &own_words);
            }
            self.path.pop();
        }
    }
}

/// The kind of the value under `key` in `map`, which is itself under the words `parent`.
fn kind_in_map(key: &str, words: &str, map: &Node, parent: &str) -> Kind {
    // An entry of `env`, or a Helm parameter.
    if key == "value" && map["name"].as_str().is_some() {
        return kind_of(&words_of(map["name"].text()));
    }
    let is_map_of_names =
        parent.contains("existing") || MAPS_OF_NAMES.iter().any(|ending| ends_with(parent, ending));
    let names_key = ends_with(words, "secret key")
        && NAMES_OF_SECRET.iter().any(|name| !map[name].text().is_empty() || map[name].is_map());
    if is_map_of_names || names_key || key.contains('/') {
        return Kind::Other;
    }
    match key {
        // As in `password: {value: ...}`.
        "value" => kind_of(parent),
        _ if parent == "secret" && words.ends_with(" secret") && !words.contains("existing") => {
            Kind::Token
        }
        _ => kind_of(words),
    }
}

fn kind_of(words: &str) -> Kind {
    let follows = |last: &str, kinds: &[&str]| {
        let before = words.strip_suffix(last).map(str::trim_end);
        before.is_some_and(|before| kinds.iter().any(|kind| ends_with(before, kind)))
    };
    if words.contains("existing") {
        return Kind::Other;
    }
    if ["password", "passwd", "passphrase", "requirepass"].iter().any(|end| words.ends_with(end))
        || (ends_with(words, "pass") && !ends_with(words, "proxy pass"))
    {
        return Kind::Password;
    }
    if words.ends_with("token")
        || follows("secret", &KINDS_OF_SECRET)
        || follows("key", &KINDS_OF_KEY)
    {
        return Kind::Token;
    }
    Kind::Other
}

/// `adminPassword`, `ADMIN_PASSWORD` and `admin-password` all become `admin password`.
fn words_of(key: &str) -> String {
    let mut words = String::new();
    let mut previous = ' ';
    for character in key.chars() {
        if character.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            words.push(' ');
        }
        words.push(if character.is_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        previous = character;
    }
    words
}

/// Whether the last whole words are `ending`.
fn ends_with(words: &str, ending: &str) -> bool {
    words.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with(' '))
}

fn is_literal(text: &str, kind: Kind) -> bool {
    let text = text.trim();
    let may_be_secret = match kind {
        Kind::Password => true,
        Kind::Token => {
            !text.contains(char::is_whitespace) && (text.len() > 7 || text.parse::<f64>().is_err())
        }
        Kind::Other => false,
    };
    may_be_secret
        && !text.is_empty()
        && !SWITCHES.iter().any(|word| word.eq_ignore_ascii_case(text))
        && !is_reference(text)
}

/// A template, a variable, a file, a URL or a hash.
fn is_reference(text: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_-.:/".contains(c));
    let is_file = text.starts_with('/') && is_name(text) && !text.contains(char::is_uppercase);
    ["{{", "${", "$(", "$__", "://"].iter().any(|mark| text.contains(mark))
        || text.strip_prefix('$').is_some_and(is_name)
        || ["$2a$", "$2b$", "$2y$", "$argon2"].iter().any(|hash| text.starts_with(hash))
        || REFERENCES.iter().any(|start| text.starts_with(start))
        || is_file
}

/// As in `postgres://user:password@host`.
fn has_login_in_url(text: &str) -> bool {
    text.split("://").skip(1).any(|rest| {
        let is_end = |c: char| c.is_whitespace() || "/?#\"',".contains(c);
        let authority = rest.split(is_end).next().unwrap_or_default();
        let login = authority.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
        login.is_some_and(|(_, password)| is_literal(password, Kind::Password))
    })
}

/// As in `--password=x`, a connection string, or a line of a file inside the values.
fn has_assignment(text: &str) -> bool {
    if !text.contains(['=', '\n']) && !text.starts_with("Bearer ") {
        return false;
    }
    let is_assigned = |key: &str, value: &str| {
        let value = value.trim().trim_end_matches(',').trim_matches(['"', '\'']);
        let words = words_of(key.trim().trim_matches(['"', '\'']));
        // In a script or a config language, these start an expression or a block.
        let is_code = value.contains(['(', '[', '{', '`', '|', '>', '$', '*', '&', ' ', '\\']);
        // Text does not show what a `secretKey` is next to.
        !is_code && !ends_with(&words, "secret key") && is_literal(value, kind_of(&words))
    };
    text.lines().map(str::trim).filter(|line| !line.starts_with('#')).any(|line| {
        let mut pairs =
            line.split([' ', ';', '&', '?', ',']).filter_map(|word| word.split_once('='));
        let setting = line.trim_start_matches("- ").split_once(": ").or(line.split_once(" = \""));
        line.strip_prefix("Bearer ").is_some_and(|token| is_assigned("token", token))
            || pairs.any(|(key, value)| is_assigned(key, value))
            || setting.is_some_and(|(key, value)| !key.contains(' ') && is_assigned(key, value))
    })
}

#[cfg(test)]
mod tests {
    use super::find;
    use crate::yaml::parse;

    fn found(values: &str) -> Vec<String> {
        find(&parse(values).unwrap()).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn a_literal_is_found_wherever_charts_take_one() {
        for (values, path) in [
            ("auth: {password: x}", "auth.password"),
            ("grafana: {adminPassword: 123456}", "grafana.adminPassword"),
            ("PGPASSWORD: two words", "PGPASSWORD"),
            ("db_pass: x", "db_pass"),
            ("cloudflare: {apiToken: abc}", "cloudflare.apiToken"),
            ("datadog: {apiKey: abc}", "datadog.apiKey"),
            ("oidc: {clientSecret: abc}", "oidc.clientSecret"),
            ("minio: {accessKey: a, secretKey: b}", "minio.secretKey"),
            ("AWS_SECRET_ACCESS_KEY: /aB+c", "AWS_SECRET_ACCESS_KEY"),
            ("configs: {secret: {githubSecret: abc}}", "configs.secret.githubSecret"),
            ("password: {value: x}", "password.value"),
            ("env: [{name: A, value: a}, {name: DB_PASSWORD, value: x}]", "env[1].value"),
            ("url: 'postgres://shop:x@db/shop'", "url"),
            ("urls: ['redis://:x@cache']", "urls[0]"),
            ("url: 'jdbc:postgresql://db/shop?user=a&password=x'", "url"),
            ("args: [--token=abc]", "args[0]"),
            ("headers: {Authorization: Bearer abc}", "headers.Authorization"),
            ("config: \"connectors:\\n- clientSecret: abc\\n\"", "config"),
            ("extra: [{kind: Secret, stringData: {password: x}}]", "extra[0].stringData.password"),
        ] {
            assert_eq!(found(values), [path], "{values}");
        }
    }

    #[test]
    fn names_switches_and_references_pass() {
        for values in [
            "{existingSecret: db, passwordKey: password, secretName: db, secret: db}",
            "{tls: {imagePullSecret: pull}, existingClientSecret: oidc, tokenUrl: abc}",
            "{automountServiceAccountToken: true, usePassword: 'false', maxToken: 4096}",
            "{password: '', token: null, apiKey: {name: a, key: b}}",
            "{password: '{{ .Values.a }}', token: $TOKEN, apiKey: '${KEY}', pass: $(PASS)}",
            "{clientSecret: '$oidc.clientSecret', password: '$__file{/etc/a}'}",
            "{token: /var/run/secrets/token, password: 'vault:secret/db#password'}",
            "{existingSecret: {password: db-password}, secretKeys: {token: token}}",
            "{data: [{secretKey: password, remoteRef: {key: db}}], a: {name: db, secretKey: b}}",
            "env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: a, key: password}}}]",
            "env: [{name: PASSWORD_FILE, value: password.txt}]",
            "{a: 'postgres://shop:$(PASSWORD)@db', b: 'ssh://git@host:22/a', c: 'http://a:80/b@c'}",
            "script: \"TOKEN=$(cat a)\\n# password: x\\necho the password: is wrong\\n\"",
            "annotations: {vault.hashicorp.com/agent-inject-secret-password: secret/db}",
        ] {
            assert_eq!(found(values), [""; 0], "{values}");
        }
    }
}
