//! The recipients in this project's examples. Nobody has their private keys.

use crate::api::sops;
use crate::yaml::Node;

const EXAMPLES: [&str; 5] = [
    "age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf",
    "age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma",
    "age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn",
    "age1xqxfv03fp3ym436njn09xpkz25g2ztceq233xmsv9kak9grq8upqphvtcf",
    "age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7",
];

pub fn is_example(recipient: &str) -> bool {
    EXAMPLES.contains(&recipient)
}

/// Whether nobody can decrypt what is sealed to these keys.
pub fn are_examples(recipients: &[impl AsRef<str>]) -> bool {
    !recipients.is_empty() && recipients.iter().all(|key| is_example(key.as_ref()))
}

/// Whether nobody can decrypt this sealed object.
pub fn is_sealed_to_examples(sealed: &Node) -> bool {
    sops::other_key_kinds(sealed).is_empty() && are_examples(&sops::recipients(sealed))
}
