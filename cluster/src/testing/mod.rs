//! What a test does to a cluster and a client cannot: seed it, read its requests, and make them fail.

mod failures;
mod requests;
mod seed;

use bytes::Bytes;
use http::{Method, Request, Response};
use serde_json::Value;

pub use self::failures::Failure;
pub(crate) use self::failures::Failures;
pub(crate) use self::requests::RequestLog;
pub use self::requests::SeenRequest;
pub(crate) use self::seed::read_manifests;
use crate::body;
use crate::response::{self, Body};
use crate::route::{Route, Verb};
use crate::state::State;
use crate::status::{self, Result, Status};

impl State {
    pub(crate) fn injected_failure(
        &mut self,
        request: &Request<Bytes>,
        route: Route<'_>,
    ) -> Option<Status> {
        if route.verb != Some(Verb::Create) || !route.name.is_empty() || self.failures.is_empty() {
            return self.failures.take(&route);
        }
        let body = requests::decoded(
            &self.registry.schema,
            body::media_type(request.headers()),
            request.body(),
        );
        self.failures.take(&Route { name: requests::name_in(&body), ..route })
    }

    pub(crate) fn requests_json(&self) -> String {
        let requests = self.log.requests(&self.registry.schema);
        Value::from_iter(requests.iter().map(SeenRequest::to_json)).to_string()
    }

    /// `route` has the service's `namespace` and `name`, and the `url`.
    pub(crate) fn route_service_from_json(&mut self, route: &[u8]) -> Result<()> {
        let route: Value = serde_json::from_slice(route)
            .map_err(|error| Status::bad_request(format!("a route is a JSON object: {error}")))?;
        let text = |key: &str| route[key].as_str().unwrap_or_default();
        self.route_service(text("namespace"), text("name"), text("url"))
    }

    /// The paths under `/kubepatch`, for tests in another process or language.
    pub(crate) fn control(
        &mut self,
        name: &str,
        request: &Request<Bytes>,
    ) -> Result<Response<Body>> {
        match (name, request.method()) {
            ("seed", &Method::POST) => self.seed(request.body())?,
            ("requests", &Method::GET) => return Ok(response::json(200, self.requests_json())),
            ("requests", &Method::DELETE) => self.log = RequestLog::default(),
            ("failures", &Method::POST) => {
                self.failures.add(Failure::from_json(request.body())?, &self.registry)?
            }
            ("failures", &Method::DELETE) => self.failures = Failures::default(),
            ("routes", &Method::POST) => self.route_service_from_json(request.body())?,
            ("seed" | "requests" | "failures" | "routes", _) => {
                return Err(Status::method_not_allowed());
            }
            _ => return Err(Status::no_such_resource()),
        }
        Ok(status::success(None))
    }
}
