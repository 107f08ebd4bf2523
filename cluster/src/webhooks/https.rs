//! The webhook client for hosts that have threads and sockets.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::{Arc, mpsc};
use std::thread;

use http::Request;
use http::header::{ACCEPT, CONTENT_TYPE, HOST, USER_AGENT};
use hyper::body::Body as _;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{
    self, CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme,
};

use super::{MAX_REPLY_BYTES, OnReply, Reply, WebhookCall, WebhookClient};
use crate::{STACK_BYTES, tls};

/// Each call has a thread and a runtime of its own. So it needs nothing of the caller's executor,
/// which may have no I/O or a paused clock, and a cluster that calls no webhook pays nothing.
pub(super) struct HttpsClient;

impl WebhookClient for HttpsClient {
    fn start(&self, call: WebhookCall, on_reply: OnReply) {
        // The thread gets `on_reply` only once it runs, as a failed spawn would drop it.
        let (sender, receiver) = mpsc::channel::<OnReply>();
        let thread = thread::Builder::new().name("kubepatch-webhook".into());
        let spawned = thread.stack_size(STACK_BYTES).spawn(move || {
            let reply = make(call).unwrap_or_else(|error| match error.kind() {
                ErrorKind::ConnectionRefused => Reply::Refused,
                _ => Reply::Failed(error.to_string()),
            });
            if let Ok(on_reply) = receiver.recv() {
                on_reply(reply);
            }
        });
        match spawned {
            Ok(_) => drop(sender.send(on_reply)),
            Err(error) => on_reply(Reply::Failed(error.to_string())),
        }
    }
}

fn make(call: WebhookCall) -> io::Result<Reply> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let posted = runtime.block_on(async { tokio::time::timeout(call.timeout, post(call)).await });
    posted.unwrap_or(Ok(Reply::TimedOut))
}

async fn post(call: WebhookCall) -> io::Result<Reply> {
    let socket = connect(&call.addresses).await?;
    socket.set_nodelay(true)?;
    let verifier = Verifier::new(&call)?;
    let server_name = verifier.server_names[0].clone();
    let config = rustls::ClientConfig::builder_with_provider(tls::provider())
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    let stream = TlsConnector::from(Arc::new(config)).connect(server_name, socket).await;
    let stream = stream.map_err(|error| io::Error::other(format!("tls: {error}")))?;

    let handshake = hyper::client::conn::http1::Builder::new()
        // Some small servers look headers up by Go's spelling.
        .title_case_headers(true)
        .handshake(TokioIo::new(stream));
    let (mut sender, connection) = handshake.await.map_err(io::Error::other)?;
    tokio::spawn(connection);
    let request = Request::post(call.path)
        .header(HOST, call.host)
        .header(USER_AGENT, "kube-apiserver-admission")
        .header(ACCEPT, "application/json, */*")
        .header(CONTENT_TYPE, "application/json")
        .body(call.body)
        .map_err(io::Error::other)?;
    let response = sender.send_request(request).await.map_err(io::Error::other)?;
    let code = response.status().as_u16();
    Ok(match read(pin!(response.into_body())).await? {
        Some(body) => Reply::Answer { code, body },
        None => Reply::TooLong,
    })
}

/// The error is that of the first address.
async fn connect(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut first_error = None;
    for address in addresses {
        match TcpStream::connect(address).await {
            Ok(socket) => return Ok(socket),
            Err(error) => first_error.get_or_insert(error),
        };
    }
    Err(first_error.unwrap_or_else(|| ErrorKind::AddrNotAvailable.into()))
}

/// `None` as soon as it is too long.
async fn read(mut body: Pin<&mut hyper::body::Incoming>) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    while let Some(frame) = poll_fn(|context| body.as_mut().poll_frame(context)).await {
        match frame.map(|frame| frame.into_data()) {
            Ok(Ok(data)) if bytes.len() + data.len() > MAX_REPLY_BYTES => return Ok(None),
            Ok(Ok(data)) => bytes.extend(data),
            Ok(Err(_trailers)) => {}
            // A body of no stated length ends with the connection, which many servers close without
            // TLS's goodbye. One that is cut short is not JSON.
            Err(error) if is_abrupt_end(&error) => break,
            Err(error) => return Err(io::Error::other(error)),
        }
    }
    Ok(Some(bytes))
}

fn is_abrupt_end(error: &hyper::Error) -> bool {
    let cause = std::error::Error::source(error).and_then(|it| it.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.kind() == ErrorKind::UnexpectedEof)
}

/// Trusts the `caBundle` alone, as Go does: a chain to one of its certificates, or one of them itself.
#[derive(Debug)]
struct Verifier {
    bundle: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    server_names: Vec<ServerName<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn new(call: &WebhookCall) -> io::Result<Self> {
        let bundle: Vec<_> =
            CertificateDer::pem_slice_iter(call.ca_bundle.as_bytes()).flatten().collect();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(bundle.iter().cloned());
        if roots.is_empty() {
            return Err(io::Error::other(
                "tls: the caBundle holds no certificate, so none is trusted",
            ));
        }
        let names = call.server_names.iter().map(|name| ServerName::try_from(name.clone()));
        Ok(Self {
            bundle,
            roots,
            server_names: names.collect::<Result<_, _>>().map_err(io::Error::other)?,
            algorithms: tls::provider().signature_verification_algorithms,
        })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let certificate = &ParsedCertificate::try_from(end_entity)?;
        let chain = verify_server_cert_signed_by_trust_anchor(
            certificate,
            &self.roots,
            intermediates,
            now,
            self.algorithms.all,
        );
        match chain {
            // envtest's bundle is the server's own certificate, and `openssl req -x509` makes one
            // that is also a CA. The dates are checked before either of these two errors arises.
            Err(rustls::Error::InvalidCertificate(
                CertificateError::UnknownIssuer | CertificateError::Other(_),
            )) if self.bundle.iter().any(|trusted| trusted == end_entity) => {}
            other => other?,
        }
        if !self.server_names.iter().any(|name| verify_server_name(certificate, name).is_ok()) {
            verify_server_name(certificate, server_name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
