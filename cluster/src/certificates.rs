//! The certificates of a server on loopback. The keys stay with whoever has made them.

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer,
    KeyIdMethod, KeyUsagePurpose, PKCS_ECDSA_P256_SHA256, PublicKeyData, SerialNumber,
    SignatureAlgorithm, SigningKey,
};

/// A key is random, so this much of it serves as its identifier and as a serial number.
const IDENTIFIER_BYTES: usize = 16;

/// Each is PEM.
pub struct Issued {
    /// What clients trust.
    pub authority: String,
    /// For 127.0.0.1 and `localhost`.
    pub server: String,
}

/// A P-256 key of a host that has the cryptography, as Node does for WebAssembly.
pub struct HostKey<'a> {
    /// The uncompressed point.
    pub public: &'a [u8],
    /// ECDSA with SHA-256, as DER.
    pub sign: &'a dyn Fn(&[u8]) -> Vec<u8>,
}

impl PublicKeyData for HostKey<'_> {
    fn der_bytes(&self) -> &[u8] {
        self.public
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        &PKCS_ECDSA_P256_SHA256
    }
}

impl SigningKey for HostKey<'_> {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        Ok((self.sign)(message))
    }
}

/// Strict verifiers want the authority and the server apart, with key usages and identifiers. Both
/// are valid from 1975 to 4096, which suits tests with a fake clock.
pub fn issue_certificates<K: SigningKey>(
    authority_key: &K,
    server_key: &K,
) -> Result<Issued, rcgen::Error> {
    let mut authority = CertificateParams::default();
    identify(&mut authority, "kubepatch-ca", authority_key);
    authority.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];

    let mut server = CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()])?;
    identify(&mut server, "kubepatch", server_key);
    server.is_ca = IsCa::ExplicitNoCa;
    server.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    server.use_authority_key_identifier_extension = true;

    let issuer = Issuer::from_params(&authority, authority_key);
    Ok(Issued {
        authority: authority.self_signed(authority_key)?.pem(),
        server: server.signed_by(server_key, &issuer)?.pem(),
    })
}

/// rcgen would hash the key, which it cannot do in WebAssembly.
fn identify(params: &mut CertificateParams, name: &str, key: &impl PublicKeyData) {
    let identifier = key.der_bytes().rchunks(IDENTIFIER_BYTES).next().unwrap_or_default();
    params.distinguished_name.push(DnType::CommonName, name);
    params.serial_number = Some(SerialNumber::from_slice(identifier));
    params.key_identifier_method = KeyIdMethod::PreSpecified(identifier.to_vec());
}
