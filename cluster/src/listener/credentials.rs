//! The certificates and the token of one server. The keys never leave memory.
//!
//! The libraries prefer the curve P-384, which would be three quarters of a server's start.

use std::io;
use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use rcgen::{KeyPair, PKCS_ECDSA_P256_SHA256};
use ring::rand::{SecureRandom, SystemRandom};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::client_certificates::ClientAuthority;

use crate::access::TOKEN_PREFIX;
use crate::certificates::issue_certificates;

const TOKEN_BYTES: usize = 32;

/// What somebody else has made for a server, each as PEM.
pub struct Certificates {
    /// The server's certificate, and those that lead from it to what clients trust.
    pub chain: Vec<u8>,
    /// The server's private key.
    pub key: Vec<u8>,
    /// The certificates that sign those of users.
    pub client_authority: Option<Vec<u8>>,
}

pub(super) struct Credentials {
    /// The certificate that clients trust, as PEM.
    pub authority: String,
    pub tls: TlsAcceptor,
    pub token: String,
    pub client_authority: Option<Arc<ClientAuthority>>,
}

impl Credentials {
    pub fn generate() -> io::Result<Self> {
        let new_key = || KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(io::Error::other);
        let key = new_key()?;
        let issued = issue_certificates(&new_key()?, &key).map_err(io::Error::other)?;
        let certificate = CertificateDer::from_pem_slice(issued.server.as_bytes());
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        Self::new(issued.authority, vec![certificate.map_err(io::Error::other)?], key, None)
    }

    pub fn given(certificates: &Certificates) -> io::Result<Self> {
        let unreadable = |what, error| io::Error::other(format!("the server's {what}: {error}"));
        let chain: Result<_, _> = CertificateDer::pem_slice_iter(&certificates.chain).collect();
        let chain = chain.map_err(|error| unreadable("certificate", error))?;
        let key = PrivateKeyDer::from_pem_slice(&certificates.key);
        let key = key.map_err(|error| unreadable("key", error))?;
        let clients = certificates.client_authority.as_deref().map(ClientAuthority::from_pem);
        let authority = String::from_utf8_lossy(&certificates.chain).into_owned();
        Self::new(authority, chain, key, clients.transpose()?.map(Arc::new))
    }

    fn new(
        authority: String,
        chain: Vec<CertificateDer<'static>>,
        key: PrivateKeyDer<'static>,
        client_authority: Option<Arc<ClientAuthority>>,
    ) -> io::Result<Self> {
        let config = ServerConfig::builder_with_provider(crate::tls::provider())
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?;
        let config = match client_authority.clone() {
            Some(verifier) => config.with_client_cert_verifier(verifier),
            None => config.with_no_client_auth(),
        };
        let config = config.with_single_cert(chain, key).map_err(io::Error::other)?;
        Ok(Self { authority, tls: Arc::new(config).into(), token: new_token()?, client_authority })
    }
}

fn new_token() -> io::Result<String> {
    let mut token = [0; TOKEN_BYTES];
    SystemRandom::new()
        .fill(&mut token)
        .map_err(|_| io::Error::other("the system gives no random numbers"))?;
    Ok(format!("{TOKEN_PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(token)))
}
