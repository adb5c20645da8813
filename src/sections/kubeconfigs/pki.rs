//! Checks that certificates are certificates, and that a private key is its certificate's.

use std::borrow::Cow;

use pem::Pem;
use pkcs8::DecodePrivateKey;
use x509_cert::Certificate;
use x509_cert::der::Decode;

use crate::diagnostic::Problem;

pub type Checked = Result<(), Problem>;

const PASTE_PEM: &str = "put the whole PEM text there, from `-----BEGIN` to `-----END ...-----`";

fn is_certificate(block: &Pem) -> bool {
    block.tag() == "CERTIFICATE"
}

/// Removes everything but the certificates from a file that also has a private key.
pub fn certificates_only(text: &[u8]) -> Cow<'_, [u8]> {
    let mut blocks = pem::parse_many(text).unwrap_or_default();
    if blocks.iter().all(is_certificate) {
        return text.into();
    }
    blocks.retain(is_certificate);
    pem::encode_many(&blocks).into_bytes().into()
}

/// The public key of the first certificate, if all in the text are valid.
fn public_key(text: &[u8]) -> Option<Vec<u8>> {
    let blocks = pem::parse_many(text).ok()?;
    let certificates = blocks
        .iter()
        .filter(|block| is_certificate(block))
        .map(|block| Certificate::from_der(block.contents()).ok());
    let certificates: Vec<Certificate> = certificates.collect::<Option<_>>()?;
    let key = &certificates.first()?.tbs_certificate().subject_public_key_info().subject_public_key;
    Some(key.raw_bytes().to_vec())
}

pub fn check_authority(text: &[u8]) -> Checked {
    let problem = Problem { cause: "the CA's certificate is not valid PEM", remedy: PASTE_PEM };
    public_key(text).map(drop).ok_or(problem)
}

pub fn check_pair(certificate: &[u8], key: &[u8]) -> Checked {
    let public = public_key(certificate)
        .ok_or(Problem { cause: "`tls.crt` is not a valid PEM certificate", remedy: PASTE_PEM })?;
    let blocks = pem::parse_many(key).unwrap_or_default();
    let block = blocks.iter().find(|block| block.tag().ends_with("PRIVATE KEY"));
    match block.and_then(|block| is_pair(block.contents(), &public)) {
        Some(true) => Ok(()),
        Some(false) => Err(Problem {
            cause: "`tls.key` is not the key of the certificate in `tls.crt`",
            remedy: "use the key that the certificate was issued for",
        }),
        None => Err(Problem {
            cause: "`tls.key` must be an RSA, ECDSA or Ed25519 private key in PEM, without a passphrase",
            remedy: PASTE_PEM,
        }),
    }
}

/// `None` if `private` is not a kind of key that Kubernetes accepts.
fn is_pair(private: &[u8], public: &[u8]) -> Option<bool> {
    macro_rules! on_curve {
        ($curve:ident) => {
            if let Ok(key) = $curve::SecretKey::from_der(private) {
                return Some(
                    $curve::PublicKey::from_sec1_bytes(public).ok() == Some(key.public_key()),
                );
            }
        };
    }
    on_curve!(p256);
    on_curve!(p384);
    on_curve!(p521);
    if let Ok(key) = ed25519_dalek::SigningKey::from_pkcs8_der(private) {
        return Some(key.verifying_key().as_bytes() == public);
    }
    let wrapped = pkcs8::PrivateKeyInfoRef::from_der(private).ok();
    let key = pkcs1::RsaPrivateKeyRef::from_der(
        wrapped.as_ref().map_or(private, |info| info.private_key.as_bytes()),
    )
    .ok()?;
    let public = pkcs1::RsaPublicKeyRef::from_der(public);
    Some(public.is_ok_and(|public| {
        (public.modulus, public.public_exponent) == (key.modulus, key.public_exponent)
    }))
}
