//! Checks that certificates are certificates, and that a private key is its certificate's.

use pkcs8::DecodePrivateKey;
use x509_cert::Certificate;
use x509_cert::der::Decode;

use crate::model::checked::Flaw;

pub type Checked = Result<(), Flaw>;

const PASTE_PEM: &str = "put the whole PEM text there, from `-----BEGIN` to `-----END ...-----`";

/// The public key of the first certificate, if all in the text are sound.
fn public_key(text: &[u8]) -> Option<Vec<u8>> {
    let blocks = pem::parse_many(text).ok()?;
    let certificates = blocks.iter().map(|block| {
        Certificate::from_der(block.contents()).ok().filter(|_| block.tag() == "CERTIFICATE")
    });
    let certificates: Vec<Certificate> = certificates.collect::<Option<_>>()?;
    let key = &certificates.first()?.tbs_certificate().subject_public_key_info().subject_public_key;
    Some(key.raw_bytes().to_vec())
}

pub fn check_authority(text: &[u8]) -> Checked {
    let flaw =
        Flaw { cause: "the CA's certificate is not made of PEM certificates", remedy: PASTE_PEM };
    public_key(text).map(drop).ok_or(flaw)
}

pub fn check_pair(certificate: &[u8], key: &[u8]) -> Checked {
    let public = public_key(certificate)
        .ok_or(Flaw { cause: "`tls.crt` is not made of PEM certificates", remedy: PASTE_PEM })?;
    let blocks = pem::parse_many(key).unwrap_or_default();
    let block = blocks.iter().find(|block| block.tag().ends_with("PRIVATE KEY"));
    match block.and_then(|block| is_pair(block.contents(), &public)) {
        Some(true) => Ok(()),
        Some(false) => Err(Flaw {
            cause: "`tls.key` is not the key of the certificate in `tls.crt`",
            remedy: "use the key that the certificate was issued for",
        }),
        None => Err(Flaw {
            cause: "`tls.key` is no RSA, ECDSA or Ed25519 private key in PEM, or it has a passphrase",
            remedy: PASTE_PEM,
        }),
    }
}

/// `None` if `private` is no key that Kubernetes takes.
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
