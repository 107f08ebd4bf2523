//! Where a webhook is. The server calls loopback addresses only, and looks up no name.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Uri;
use kubepatch::internal::Map;
use kubepatch::internal::server::Decoded;

use super::{MAX_REPLY_BYTES, Reply, WebhookCall, WebhookClient};
use crate::status::Status;

/// It ends the chain when a webhook's own requests call it again.
const MAX_CALLS_UNDER_WAY: usize = 256;

/// A webhook's `clientConfig`.
#[derive(Clone, Debug)]
pub(crate) struct ClientConfig {
    target: Target,
    /// As base64.
    ca_bundle: String,
}

#[derive(Clone, Debug)]
enum Target {
    Url(String),
    Service { service: Service, port: i64, path: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Service {
    namespace: String,
    name: String,
}

impl ClientConfig {
    pub(crate) fn of(config: Map<'_>) -> Self {
        let target = match config.get_map("service") {
            Some(reference) => Target::Service {
                service: Service {
                    namespace: reference.text("namespace").to_owned(),
                    name: reference.text("name").to_owned(),
                },
                port: reference.number("port"),
                path: reference.text("path").to_owned(),
            },
            None => Target::Url(config.text("url").to_owned()),
        };
        Self { target, ca_bundle: config.text("caBundle").to_owned() }
    }
}

/// An HTTPS URL on this machine.
#[derive(Clone)]
struct LoopbackUrl {
    addresses: Vec<SocketAddr>,
    /// Without the port, and without brackets.
    host: String,
    authority: String,
    path: String,
}

impl LoopbackUrl {
    fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let authority = uri.authority()?.as_str();
        let host = uri.host()?.trim_start_matches('[').trim_end_matches(']');
        let has_port = authority != uri.host()?;
        if uri.scheme_str() != Some("https") || authority.contains('@') || uri.query().is_some() {
            return None;
        }
        let port = if has_port { uri.port_u16()? } else { 443 };
        let ips = if host.eq_ignore_ascii_case("localhost") {
            vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        } else {
            vec![host.parse().ok().filter(IpAddr::is_loopback)?]
        };
        Some(Self {
            addresses: ips.into_iter().map(|ip| SocketAddr::new(ip, port)).collect(),
            host: host.to_owned(),
            authority: authority.to_owned(),
            path: uri.path().to_owned(),
        })
    }
}

/// The body of a webhook's answer, or why there is none.
pub(super) type Outcome = Result<Vec<u8>, String>;

/// A cluster's way out.
pub(crate) struct Outbound {
    client: Option<Arc<dyn WebhookClient>>,
    routes: Mutex<HashMap<Service, LoopbackUrl>>,
    under_way: AtomicUsize,
}

impl Outbound {
    pub(crate) fn new(client: Option<Arc<dyn WebhookClient>>) -> Self {
        Self { client, routes: Mutex::default(), under_way: AtomicUsize::new(0) }
    }

    pub(crate) fn route_service(
        &self,
        namespace: &str,
        name: &str,
        url: &str,
    ) -> Result<(), Status> {
        if namespace.is_empty() || name.is_empty() {
            return Err(Status::bad_request("a route needs the service's namespace and name"));
        }
        let url = LoopbackUrl::parse(url).ok_or_else(|| {
            Status::bad_request(format!(
                "a route must be HTTPS on loopback, as in \"https://127.0.0.1:9443\", not {url:?}"
            ))
        })?;
        let service = Service { namespace: namespace.to_owned(), name: name.to_owned() };
        self.routes.lock().unwrap_or_else(PoisonError::into_inner).insert(service, url);
        Ok(())
    }

    /// A call that lacks only its body, or why it cannot be made.
    pub(super) fn prepare(
        &self,
        config: &ClientConfig,
        timeout: Duration,
    ) -> Result<WebhookCall, String> {
        let mut call = match &config.target {
            Target::Url(url) => direct(url, timeout)?,
            Target::Service { service, port, path } => {
                self.routed(service, *port, path, timeout)?
            }
        };
        let ca_bundle = BASE64_STANDARD.decode(&config.ca_bundle).unwrap_or_default();
        call.ca_bundle = String::from_utf8_lossy(&ca_bundle).into_owned();
        if self.client.is_none() {
            return Err(failure(&call, "kubepatch-cluster needs its feature `webhooks` for this"));
        }
        if self.under_way.load(Ordering::Relaxed) >= MAX_CALLS_UNDER_WAY {
            let cause = format!("{MAX_CALLS_UNDER_WAY} webhook calls are under way already");
            return Err(failure(&call, &cause));
        }
        Ok(call)
    }

    fn routed(
        &self,
        service: &Service,
        port: i64,
        path: &str,
        timeout: Duration,
    ) -> Result<WebhookCall, String> {
        let Service { namespace, name } = service;
        let routes = self.routes.lock().unwrap_or_else(PoisonError::into_inner);
        let url = routes.get(service).ok_or_else(|| {
            format!(
                "no endpoints available for service {name:?}; say where it listens with \
                route_service({namespace:?}, {name:?}, \"https://127.0.0.1:PORT\")"
            )
        })?;
        let service_host = format!("{name}.{namespace}.svc");
        Ok(WebhookCall {
            host: format!("{service_host}:{port}"),
            // A test's certificate may be made for the cluster, or for this machine.
            server_names: vec![service_host, url.host.clone()],
            ..call_to(url, path, timeout)
        })
    }

    pub(super) fn send(
        self: &Arc<Self>,
        mut call: WebhookCall,
        on_outcome: impl FnOnce(Outcome) + Send + 'static,
    ) {
        let client = self.client.as_ref().expect("no call is prepared without a client");
        let body = std::mem::take(&mut call.body);
        let sent = WebhookCall { body, ..call.clone() };
        let outbound = self.clone();
        self.under_way.fetch_add(1, Ordering::Relaxed);
        let on_reply = move |reply| {
            outbound.under_way.fetch_sub(1, Ordering::Relaxed);
            on_outcome(outcome(&call, reply));
        };
        client.start(sent, Box::new(on_reply));
    }
}

fn direct(url: &str, timeout: Duration) -> Result<WebhookCall, String> {
    let Some(url) = LoopbackUrl::parse(url) else {
        return Err(format!(
            "Post {url:?}: the in-memory server calls loopback addresses only; \
            serve the webhook at https://127.0.0.1:PORT"
        ));
    };
    Ok(call_to(&url, "", timeout))
}

fn call_to(url: &LoopbackUrl, below: &str, timeout: Duration) -> WebhookCall {
    // A server cleans the path. envtest doubles a slash, which Go's routers would redirect.
    let segments = url.path.split('/').chain(below.split('/'));
    let segments: Vec<_> = segments.filter(|segment| !matches!(*segment, "" | ".")).collect();
    WebhookCall {
        addresses: url.addresses.clone(),
        server_names: vec![url.host.clone()],
        ca_bundle: String::new(),
        host: url.authority.clone(),
        path: format!("/{}?timeout={}s", segments.join("/"), timeout.as_secs()),
        body: String::new(),
        timeout,
    }
}

/// A refused connection and a timeout have Go's words, which tests match on.
fn outcome(call: &WebhookCall, reply: Reply) -> Outcome {
    let cause = match reply {
        Reply::Answer { code: 200..=206, body } => return Ok(body),
        Reply::Answer { code: code @ 300..=399, .. } => {
            format!("the answer is a redirect ({code}), which is not followed")
        }
        Reply::Answer { code, .. } => format!("the answer has the HTTP status {code}"),
        Reply::Refused => format!("dial tcp {}: connect: connection refused", call.addresses[0]),
        Reply::TimedOut => "context deadline exceeded".to_owned(),
        Reply::TooLong => format!("the answer is longer than {} MiB", MAX_REPLY_BYTES >> 20),
        Reply::Failed(cause) => cause,
    };
    Err(failure(call, &cause))
}

fn failure(call: &WebhookCall, cause: &str) -> String {
    format!("Post \"https://{}{}\": {cause}", call.host, call.path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_https_on_loopback_is_a_target() {
        for url in ["https://127.0.0.1:9443/a", "https://[::1]:1", "https://LocalHost"] {
            let addresses = LoopbackUrl::parse(url).unwrap().addresses;
            assert!(addresses.iter().all(|address| address.ip().is_loopback()), "{url}");
        }
        for url in [
            "http://127.0.0.1:9443",
            "https://192.0.2.1",
            "https://0.0.0.0",
            "https://localhost.example.com",
            "https://127.0.0.1@example.com",
            "https://example.com@127.0.0.1",
            "https://127.0.0.1:99999",
            "127.0.0.1:9443",
        ] {
            assert!(LoopbackUrl::parse(url).is_none(), "{url}");
        }
    }
}
