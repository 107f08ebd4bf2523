//! Users who prove their name with a certificate: its common name is the user, and each organisation a group.

use std::io;
use std::sync::Arc;

use kubepatch::internal::server::User;
use tokio_rustls::rustls::client::danger::HandshakeSignatureValid;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, UnixTime};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use tokio_rustls::rustls::{
    self, DigitallySignedStruct, DistinguishedName, RootCertStore, SignatureScheme,
};
use yasna::{ASN1Result, BERReader};

use crate::{access, tls};

const COMMON_NAME: [u64; 4] = [2, 5, 4, 3];
const ORGANIZATION: [u64; 4] = [2, 5, 4, 10];
/// After the version, the serial number, the algorithm, the issuer and the validity.
const PLACE_OF_SUBJECT: usize = 5;

/// The authorities whose certificates name users.
///
/// The handshake takes any certificate whose key the client holds, and none. As on a real server,
/// one that is not trusted then gets a 401, which says more than a broken connection.
#[derive(Debug)]
pub(super) struct ClientAuthority(Arc<dyn ClientCertVerifier>);

impl ClientAuthority {
    pub(super) fn from_pem(pem: &[u8]) -> io::Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), tls::provider());
        verifier.build().map(Self).map_err(|_| io::Error::other("the client CA has no certificate"))
    }

    /// `None` unless the chain leads to one of the authorities, and names somebody.
    pub(super) fn user_of(&self, chain: &[CertificateDer<'_>]) -> Option<User> {
        let (certificate, intermediates) = chain.split_first()?;
        self.0.verify_client_cert(certificate, intermediates, UnixTime::now()).ok()?;
        let subject = subject(certificate)?;
        let values = |oid: [u64; 4]| {
            subject.iter().filter(move |it| it.oid == oid).map(|attribute| attribute.value.as_str())
        };
        let name = values(COMMON_NAME).next_back().filter(|name| !name.is_empty())?;
        Some(access::authenticated(name, &Vec::from_iter(values(ORGANIZATION))))
    }
}

struct Attribute {
    oid: Vec<u64>,
    value: String,
}

fn subject(certificate: &[u8]) -> Option<Vec<Attribute>> {
    let members = |der: &[u8]| {
        yasna::parse_der(der, |reader| reader.collect_sequence_of(|member| member.read_der())).ok()
    };
    let signed_part = members(members(certificate)?.first()?)?;
    let names = yasna::parse_ber(signed_part.get(PLACE_OF_SUBJECT)?, |reader| {
        reader.collect_sequence_of(|name| name.collect_set_of(attribute))
    });
    Some(names.ok()?.into_iter().flatten().collect())
}

fn attribute(reader: BERReader<'_, '_>) -> ASN1Result<Attribute> {
    reader.read_sequence(|members| {
        let oid = members.next().read_oid()?.components().clone();
        // The types of text that are in use are all subsets of UTF-8.
        let value = String::from_utf8_lossy(members.next().read_tagged_der()?.value()).into_owned();
        Ok(Attribute { oid, value })
    })
}

impl ClientCertVerifier for ClientAuthority {
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        self.0.root_hint_subjects()
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        Ok(ClientCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.0.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.0.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_verify_schemes()
    }
}
