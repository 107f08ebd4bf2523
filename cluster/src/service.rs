//! A cluster as a tower service: request bodies are read up to the limit, and watches get their timers.

use std::convert::Infallible;
use std::fmt::{self, Display};
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use http::{Request, Response};
use http_body::{Frame, SizeHint};
use kubepatch::internal::server::User;
use tokio::time::{Instant, Interval, MissedTickBehavior, Sleep, interval_at, sleep};

use crate::{Body, Cluster, MAX_BODY_BYTES, Status, Watch, access};

const BOOKMARK_PERIOD: Duration = Duration::from_secs(60);
/// A real server marks a Pod as deleted and removes it in two writes, and controllers count on
/// finding the marked one in their cache. So the removal waits this long, but holds up no later
/// event: a cache that lags behind the client's next write would make a controller undo it.
const REMOVAL_PAUSE: Duration = Duration::from_millis(50);

/// Watches need a tokio runtime with timers.
impl<B> tower_service::Service<Request<B>> for Cluster
where
    B: http_body::Body<Error: Display> + Send + 'static,
{
    type Response = Response<ResponseBody>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let cluster = self.clone();
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let response = match read_body(pin!(body)).await {
                Ok(body) => {
                    answer(&cluster, Request::from_parts(head, body), access::administrator()).await
                }
                Err(status) => status.into_response(),
            };
            Ok(response.map(ResponseBody::new))
        })
    }
}

#[cfg(feature = "kube")]
impl Cluster {
    /// A client of this cluster that uses no socket. Its namespace is `default`.
    ///
    /// # Panics
    ///
    /// Outside a tokio runtime, as `kube::Client::new` does.
    pub fn client(&self) -> kube::Client {
        kube::Client::new(self.clone(), "default")
    }
}

pub(crate) async fn read_body<B>(mut body: Pin<&mut B>) -> Result<Bytes, Status>
where
    B: http_body::Body<Error: Display>,
{
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if announced > MAX_BODY_BYTES {
        return Err(Status::body_too_large());
    }
    let mut bytes = Vec::with_capacity(announced);
    while let Some(frame) = poll_fn(|context| body.as_mut().poll_frame(context)).await {
        let frame = frame
            .map_err(|error| Status::bad_request(format!("the body cannot be read: {error}")))?;
        let Ok(data) = frame.into_data() else { continue };
        if data.remaining() > MAX_BODY_BYTES - bytes.len() {
            return Err(Status::body_too_large());
        }
        bytes.put(data);
    }
    Ok(bytes.into())
}

/// As on a real server, a panic fails its own request and no other.
pub(crate) async fn answer(
    cluster: &Cluster,
    request: Request<Bytes>,
    user: User,
) -> Response<Body> {
    let mut response = pin!(cluster.respond(request, user));
    poll_fn(|context| {
        catch_unwind(AssertUnwindSafe(|| response.as_mut().poll(context))).unwrap_or_else(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            let message = format!("Internal error occurred: this is a bug in kubepatch: {cause}");
            Poll::Ready(Status::new(500, message).into_response())
        })
    })
    .await
}

/// The body of a response of [`Cluster`] as a tower service. A watch gives one event in each frame.
pub struct ResponseBody(Content);

enum Content {
    /// What has not been read yet.
    Full(Bytes),
    Watch(TimedWatch),
}

impl ResponseBody {
    pub(crate) fn new(body: Body) -> Self {
        Self(match body {
            Body::Full(bytes) => Content::Full(bytes),
            Body::Watch(watch) => Content::Watch(TimedWatch::new(watch)),
        })
    }
}

impl fmt::Debug for ResponseBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResponseBody").finish_non_exhaustive()
    }
}

impl http_body::Body for ResponseBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let next = match &mut self.0 {
            Content::Full(bytes) => Poll::Ready((!bytes.is_empty()).then(|| std::mem::take(bytes))),
            Content::Watch(watch) => watch.poll_next(context),
        };
        next.map(|bytes| bytes.map(|bytes| Ok(Frame::data(bytes))))
    }

    fn is_end_stream(&self) -> bool {
        matches!(&self.0, Content::Full(bytes) if bytes.is_empty())
    }

    fn size_hint(&self) -> SizeHint {
        match &self.0 {
            Content::Full(bytes) => SizeHint::with_exact(bytes.len() as u64),
            Content::Watch(_) => SizeHint::new(),
        }
    }
}

/// A watch that ends at its timeout, and has a bookmark each minute until then.
pub(crate) struct TimedWatch {
    watch: Watch,
    timeout: Option<Pin<Box<Sleep>>>,
    bookmarks: Interval,
    pause: Option<Pin<Box<Sleep>>>,
}

impl TimedWatch {
    pub(crate) fn new(watch: Watch) -> Self {
        let timeout = watch.timeout().map(|timeout| Box::pin(sleep(timeout)));
        let mut bookmarks = interval_at(Instant::now() + BOOKMARK_PERIOD, BOOKMARK_PERIOD);
        bookmarks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { watch, timeout, bookmarks, pause: None }
    }

    pub(crate) fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<Bytes>> {
        if self.timeout.take_if(|timeout| timeout.as_mut().poll(context).is_ready()).is_some() {
            self.watch.end();
        }
        while self.bookmarks.poll_tick(context).is_ready() {
            self.watch.bookmark();
        }
        if self.watch.has_only_removal(context) {
            let pause = self.pause.get_or_insert_with(|| Box::pin(sleep(REMOVAL_PAUSE)));
            ready!(pause.as_mut().poll(context));
        }
        self.pause = None;
        self.watch.poll_next(context)
    }
}

#[cfg(test)]
mod tests {
    use std::task::Waker;

    use super::*;

    const PODS: &str = "/api/v1/namespaces/default/pods";

    fn send(cluster: &Cluster, method: &str, path: String) -> Body {
        let request = Request::builder().method(method).uri(path).body(Bytes::new());
        cluster.handle(request.expect("a request")).into_body()
    }

    fn ready_events(watch: &mut TimedWatch) -> Vec<String> {
        let mut events = Vec::new();
        while let Poll::Ready(Some(line)) = watch.poll_next(&mut Context::from_waker(Waker::noop()))
        {
            let event: serde_json::Value = serde_json::from_slice(&line).expect("JSON");
            let words = format!("{} {}", event["type"], event["object"]["metadata"]["name"]);
            events.push(words.replace('"', ""));
        }
        events
    }

    #[test]
    fn the_removal_of_a_marked_pod_waits_but_holds_up_no_later_event() {
        // Nothing drives this runtime, so no pause ends by itself.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
        let runtime = runtime.expect("a runtime");
        let _entered = runtime.enter();
        let cluster = Cluster::new();
        for name in ["a", "b"] {
            let spec = "{containers: [{name: app, image: app}]}";
            let pod =
                format!("{{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, spec: {spec}}}");
            cluster.seed(pod).expect("a Pod");
        }
        let Body::Watch(watch) = send(&cluster, "GET", format!("{PODS}?watch=1")) else {
            panic!("not a watch");
        };
        let mut watch = TimedWatch::new(watch);
        assert_eq!(ready_events(&mut watch), ["ADDED a", "ADDED b"]);

        send(&cluster, "DELETE", format!("{PODS}/a"));
        assert_eq!(ready_events(&mut watch), ["MODIFIED a"]);
        send(&cluster, "DELETE", format!("{PODS}/b"));
        assert_eq!(ready_events(&mut watch), ["DELETED a", "MODIFIED b"]);
    }
}
