//! One connection: TLS, then HTTP/1.1 requests from the user of a token or of its certificate.

use std::convert::Infallible;
use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures_util::future::select;
use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{Request, Response};
use http_body::Body as _;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use kubepatch::internal::server::User;
use subtle::ConstantTimeEq;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use super::client_certificates::ClientAuthority;
use super::websocket::Handshake;
use crate::service::{ResponseBody, answer, read_body};
use crate::{Body, Cluster, Status, access};

/// How long a client may go on sending what has been refused.
const LINGER: Duration = Duration::from_secs(30);
/// The first byte of every TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;
const NOT_HTTPS: &[u8] =
    b"HTTP/1.0 400 Bad Request\r\n\r\nClient sent an HTTP request to an HTTPS server.\n";

pub(super) struct Endpoint {
    pub cluster: Cluster,
    pub tls: TlsAcceptor,
    pub token: String,
    pub client_authority: Option<Arc<ClientAuthority>>,
}

/// What a connection's handshake says of its client.
enum Peer {
    Unnamed,
    Certified(User),
    /// Its certificate is not one of the client authority's.
    Untrusted,
}

/// Ready when a watch's reader has fallen too far behind.
type Abandoned = Pin<Box<dyn Future<Output = ()> + Send>>;

/// An error ends this connection alone, and its client is the one to report it.
pub(super) async fn serve(socket: TcpStream, endpoint: Arc<Endpoint>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut first = [0];
    socket.peek(&mut first).await?;
    if first != [TLS_HANDSHAKE] {
        return refuse_plain_http(socket).await;
    }
    let stream = endpoint.tls.accept(socket).await?;
    let (_, session) = stream.get_ref();
    let peer = match endpoint.client_authority.as_ref().zip(session.peer_certificates()) {
        Some((authority, chain)) => {
            authority.user_of(chain).map_or(Peer::Untrusted, Peer::Certified)
        }
        None => Peer::Unnamed,
    };
    let stream = TokioIo::new(stream);
    let (watches, started) = mpsc::unbounded_channel();
    let service = service_fn(|request| endpoint.respond(request, &peer, &watches));
    let requests = http1::Builder::new().serve_connection(stream, service).with_upgrades();
    // hyper does not poll a body while the socket is full, so the body cannot end the connection.
    select(pin!(requests), pin!(latest_is_abandoned(started))).await;
    Ok(())
}

/// A connection has one watch at a time, so each one takes the place of the last.
async fn latest_is_abandoned(mut watches: mpsc::UnboundedReceiver<Abandoned>) {
    let mut latest: Abandoned = Box::pin(std::future::pending());
    poll_fn(|context| {
        while let Poll::Ready(Some(next)) = watches.poll_recv(context) {
            latest = next;
        }
        latest.as_mut().poll(context)
    })
    .await;
}

async fn refuse_plain_http(mut socket: TcpStream) -> io::Result<()> {
    socket.write_all(NOT_HTTPS).await?;
    socket.shutdown().await?;
    // Closing with the request unread would reset the connection, and lose the answer.
    timeout(LINGER, tokio::io::copy(&mut socket, &mut tokio::io::sink())).await?.map(drop)
}

impl Endpoint {
    async fn respond(
        &self,
        request: Request<Incoming>,
        peer: &Peer,
        watches: &mpsc::UnboundedSender<Abandoned>,
    ) -> Result<Response<ResponseBody>, Infallible> {
        let (mut head, mut incoming) = request.into_parts();
        let accepted = async {
            let user = self.authenticate(&head, peer)?;
            Ok::<_, Status>((user, read_body(Pin::new(&mut incoming)).await?))
        };
        let accepted = accepted.await;
        let handshake = Handshake::take_from(&mut head);
        let is_write = !head.method.is_safe();
        let response = match accepted {
            Ok((user, body)) => {
                let response = answer(&self.cluster, Request::from_parts(head, body), user).await;
                // The watches send their events first. A controller that acts on the answer then
                // has the best chance of finding its own write in its cache.
                if is_write {
                    tokio::task::yield_now().await;
                }
                response
            }
            // This answer must not wait, or reading the body would send `100 Continue` first.
            Err(status) => {
                tokio::spawn(timeout(LINGER, discard(incoming)));
                status.into_response()
            }
        };
        let (head, body) = response.into_parts();
        let body = match (body, handshake) {
            (Body::Watch(watch), Some(handshake)) => return Ok(handshake.accept(watch)),
            (Body::Watch(watch), None) => {
                let _ = watches.send(Box::pin(watch.abandoned()));
                Body::Watch(watch)
            }
            (full, _) => full,
        };
        Ok(Response::from_parts(head, ResponseBody::new(body)))
    }

    fn authenticate(&self, head: &Parts, peer: &Peer) -> Result<User, Status> {
        if let Peer::Certified(user) = peer {
            return Ok(user.clone());
        }
        let header = head.headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
        match header.and_then(|header| header.split_once(' ')) {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                let is_ours = bool::from(token.as_bytes().ct_eq(self.token.as_bytes()));
                if is_ours { Ok(access::administrator()) } else { self.cluster.user_of(token) }
            }
            _ if matches!(peer, Peer::Untrusted) => Err(Status::unauthorized()),
            _ => access::anonymous(head.uri.path()),
        }
    }
}

/// Many clients send a whole body before they read, and would see a broken pipe and not the answer.
async fn discard(mut body: Incoming) {
    while let Some(Ok(_)) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {}
}
