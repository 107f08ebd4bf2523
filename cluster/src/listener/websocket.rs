//! Watches over WebSocket, as fabric8 asks for them: one event in each text message.

use std::future::poll_fn;
use std::pin::pin;

use bytes::Bytes;
use futures_util::future::{Either, select};
use futures_util::{SinkExt, StreamExt};
use http::header::{CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, UPGRADE};
use http::request::Parts;
use http::{HeaderValue, Response, StatusCode};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::AsyncWriteExt;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Message, Result};

use crate::service::{ResponseBody, TimedWatch};
use crate::{Body, Watch};

/// A watcher has nothing to send but pings and its goodbye.
const MOST_READ_BYTES: usize = 4 << 10;

/// A client's wish to switch to WebSocket.
pub(super) struct Handshake {
    accept: HeaderValue,
    upgrade: OnUpgrade,
}

impl Handshake {
    pub fn take_from(request: &mut Parts) -> Option<Self> {
        let protocol = request.headers.get(UPGRADE)?;
        if !protocol.as_bytes().eq_ignore_ascii_case(b"websocket") {
            return None;
        }
        let accept = derive_accept_key(request.headers.get(SEC_WEBSOCKET_KEY)?.as_bytes());
        Some(Self { accept: accept.try_into().ok()?, upgrade: request.extensions.remove()? })
    }

    /// The response that switches protocols. The events follow once it is sent.
    pub fn accept(self, watch: Watch) -> Response<ResponseBody> {
        let Self { accept, upgrade } = self;
        tokio::spawn(async move {
            let abandoned = watch.abandoned();
            select(pin!(send_events(upgrade, TimedWatch::new(watch))), pin!(abandoned)).await;
        });
        let mut response = Response::new(ResponseBody::new(Body::Full(Bytes::new())));
        *response.status_mut() = StatusCode::SWITCHING_PROTOCOLS;
        response.headers_mut().extend([
            (CONNECTION, HeaderValue::from_static("Upgrade")),
            (UPGRADE, HeaderValue::from_static("websocket")),
            (SEC_WEBSOCKET_ACCEPT, accept),
        ]);
        response
    }
}

async fn send_events(upgrade: OnUpgrade, mut watch: TimedWatch) -> Result<()> {
    let stream = TokioIo::new(upgrade.await.map_err(std::io::Error::other)?);
    let config = WebSocketConfig::default()
        .read_buffer_size(MOST_READ_BYTES)
        .max_frame_size(Some(MOST_READ_BYTES))
        .max_message_size(Some(MOST_READ_BYTES));
    let mut socket = WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await;
    loop {
        // Reading is what answers pings, and a goodbye.
        match select(socket.next(), poll_fn(|context| watch.poll_next(context))).await {
            Either::Left((Some(message), _)) => drop(message?),
            Either::Left((None, _)) => break,
            Either::Right((Some(event), _)) => {
                socket.send(Message::Text(event.try_into()?)).await?
            }
            Either::Right((None, _)) => {
                socket
                    .close(Some(CloseFrame { code: CloseCode::Normal, reason: "".into() }))
                    .await?;
                while socket.next().await.transpose()?.is_some() {}
                break;
            }
        }
    }
    // Without TLS's own goodbye, a client takes the end for a broken connection.
    Ok(socket.get_mut().shutdown().await?)
}
