//! The certificates and the token of one server. The keys never leave memory.
//!
//! The libraries prefer the curve P-384, which would be three quarters of a server's start.

use std::io;
use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use rcgen::{
    BasicConstraints, Certificate, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose, PKCS_ECDSA_P256_SHA256,
};
use ring::rand::{SecureRandom, SystemRandom};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::{self, ServerConfig, pki_types::PrivateKeyDer};

/// It marks a kubeconfig as ours, and makes YAML read every token as text.
pub(super) const TOKEN_PREFIX: &str = "kubepatch-";
const TOKEN_BYTES: usize = 32;

pub(super) struct Credentials {
    /// The certificate that clients trust, as PEM.
    pub authority: String,
    pub tls: TlsAcceptor,
    pub token: String,
}

impl Credentials {
    pub fn generate() -> io::Result<Self> {
        let (authority, certificate, key) = certificates().map_err(io::Error::other)?;
        let tls = acceptor(&certificate, &key).map_err(io::Error::other)?;
        let mut token = [0; TOKEN_BYTES];
        SystemRandom::new()
            .fill(&mut token)
            .map_err(|_| io::Error::other("the system gives no random numbers"))?;
        let token = format!("{TOKEN_PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(token));
        Ok(Self { authority: authority.pem(), tls, token })
    }
}

/// An authority, and the server's certificate and key. Strict verifiers want the two apart, with
/// key usages and identifiers. They are valid from 1975 to 4096, which suits tests with a fake clock.
fn certificates() -> Result<(Certificate, Certificate, KeyPair), rcgen::Error> {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "kubepatch-ca");
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];

    let mut server = CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()])?;
    server.distinguished_name.push(DnType::CommonName, "kubepatch");
    server.is_ca = IsCa::ExplicitNoCa;
    server.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    server.use_authority_key_identifier_extension = true;

    let generate = || KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256);
    let (authority_key, key) = (generate()?, generate()?);
    let certificate = server.signed_by(&key, &Issuer::from_params(&authority, &authority_key))?;
    Ok((authority.self_signed(&authority_key)?, certificate, key))
}

fn acceptor(certificate: &Certificate, key: &KeyPair) -> Result<TlsAcceptor, rustls::Error> {
    let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
    let config = ServerConfig::builder_with_provider(crate::tls::provider())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key)?;
    Ok(Arc::new(config).into())
}
