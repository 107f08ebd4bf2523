//! A server with envtest's certificates, whose users have certificates too.

use std::io::BufReader;
use std::sync::Arc;

use kubepatch_cluster::call::Certificates;
use kubepatch_cluster::{Cluster, Server};
use rcgen::{CertificateParams, DnType};
use tokio_rustls::rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::client::{Client, socket};
use crate::hook::{Authority, Identity, for_host, provider};

const SECRETS: &str = "GET /api/v1/namespaces/default/secrets";

fn listen(authority: &Authority) -> Server {
    let identity = authority.sign(for_host("localhost"));
    let certificates = Certificates {
        chain: identity.certificate.pem().into(),
        key: identity.key.serialize_pem().into(),
        client_authority: Some(authority.pem.clone().into()),
    };
    Cluster::new().listen_with(([127, 0, 0, 1], 0).into(), &certificates).unwrap()
}

fn user(name: &str, group: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, name);
    params.distinguished_name.push(DnType::OrganizationName, group);
    params
}

fn connect(server: &Server, authority: &Authority, identity: Option<Identity>) -> Client {
    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_slice(authority.pem.as_bytes()).unwrap()).unwrap();
    let config = ClientConfig::builder_with_provider(provider());
    let config =
        config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots);
    let config = match identity {
        Some(it) => {
            config.with_client_auth_cert(vec![it.certificate.der().clone()], it.key_der()).unwrap()
        }
        None => config.with_no_client_auth(),
    };
    let session = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
    let stream = BufReader::new(StreamOwned::new(session, socket(server)));
    Client { stream, authorization: String::new() }
}

#[test]
fn a_certificate_names_the_user_and_the_groups() {
    let authority = Authority::new();
    let server = listen(&authority);
    let client = |params| connect(&server, &authority, Some(authority.sign(params)));
    assert_eq!(client(user("admin", "system:masters")).request(SECRETS, "").0, 200);
    let (code, status) = client(user("jane", "shop")).request(SECRETS, "");
    let message = r#"secrets is forbidden: User "jane" cannot list resource "secrets" in API group "" in the namespace "default""#;
    assert_eq!((code, status["message"].as_str().unwrap()), (403, message));
}

#[test]
fn a_certificate_of_another_authority_or_an_expired_one_gets_401() {
    let authority = Authority::new();
    let server = listen(&authority);
    let mut expired = user("admin", "system:masters");
    expired.not_after = rcgen::date_time_ymd(2000, 1, 1);
    for identity in
        [Authority::new().sign(user("admin", "system:masters")), authority.sign(expired)]
    {
        let mut client = connect(&server, &authority, Some(identity));
        assert_eq!(client.request(SECRETS, "").0, 401);
        assert_eq!(client.request("GET /healthz", "").0, 401);
    }
}

#[test]
fn with_no_credentials_only_the_health_checks_answer() {
    let authority = Authority::new();
    let server = listen(&authority);
    assert_eq!(connect(&server, &authority, None).request(SECRETS, "").0, 401);
    for path in ["/healthz", "/livez", "/readyz?verbose"] {
        let mut client = connect(&server, &authority, None);
        client.send_head(&format!("GET {path}"), "");
        assert_eq!(client.head().0, 200);
    }
}
