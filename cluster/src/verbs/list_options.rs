//! Kubernetes' `ListOptions`, which lists, watches and deletions of collections share.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use kubepatch::internal::server::StatusCause;

use super::Routed;
use crate::query::Query;
use crate::route::Verb;
use crate::selector::Selector;
use crate::status::{Result, Status, cause};

const MATCH: &str = "resourceVersionMatch";
const INITIAL_EVENTS: &str = "sendInitialEvents";

pub(super) struct ListOptions {
    pub(super) selector: Selector,
    /// `Some(0)` is any.
    pub(super) resource_version: Option<u64>,
    /// The list is wanted as it was at `resource_version`.
    pub(super) is_exact: bool,
    pub(super) limit: Option<usize>,
    pub(super) resume: Option<Continue>,
    pub(super) send_initial_events: Option<bool>,
    pub(super) timeout_seconds: Option<i64>,
}

impl ListOptions {
    pub(super) fn of(Routed { verb, query, target, .. }: Routed<'_>) -> Result<Self> {
        let is_watch = verb == Verb::Watch;
        let limit =
            query.number("limit")?.and_then(|it| usize::try_from(it).ok()).filter(|&it| it > 0);
        let timeout_seconds = query.number("timeoutSeconds")?.filter(|&seconds| seconds > 0);
        Status::check_options("ListOptions", causes(query, is_watch))?;
        let selector = Selector::of(target, query)?;
        let resource_version = resource_version(query)?;
        let token = Some(query.text("continue")).filter(|token| !token.is_empty() && !is_watch);
        let resume = token.map(Continue::decode).transpose()?;
        let is_chosen = resource_version.is_some_and(|version| version > 0);
        if resume.is_some() && is_chosen {
            let message = "specifying resource version is not allowed when using continue";
            return Err(Status::bad_request(message));
        }
        let is_exact = match query.text(MATCH) {
            // A list of one name is read as a single key, which has no pages to keep consistent.
            "" => is_chosen && limit.is_some() && !selector.names_one(target),
            given => given == "Exact",
        };
        // A server answers a list at any version from its cache, in one piece.
        let limit = limit.filter(|_| resource_version != Some(0) || resume.is_some());
        let send_initial_events = query.flag(INITIAL_EVENTS);
        Ok(Self {
            selector,
            resource_version,
            is_exact,
            limit,
            resume,
            send_initial_events,
            timeout_seconds,
        })
    }
}

pub(super) fn resource_version(query: &Query) -> Result<Option<u64>> {
    let text = Some(query.text("resourceVersion")).filter(|text| !text.is_empty());
    let refuse = |text| Status::bad_request(format!("invalid resource version: {text:?}"));
    text.map(|text| text.parse().map_err(|_| refuse(text))).transpose()
}

fn causes(query: &Query, is_watch: bool) -> Vec<StatusCause> {
    let matching = query.text(MATCH);
    let version = query.text("resourceVersion");
    let matches = !matching.is_empty();
    let has_initial = query.get(INITIAL_EVENTS).is_some();
    let forbid = |applies: bool, detail| applies.then(|| cause::forbidden(MATCH, detail));
    let only = |supported: &[&str]| {
        (matches && !supported.contains(&matching))
            .then(|| cause::unsupported(MATCH, matching.into(), supported))
    };
    let with_continue = forbid(
        matches && !query.text("continue").is_empty(),
        "resourceVersionMatch is forbidden when continue is provided",
    );
    let causes = match is_watch {
        true => vec![
            forbid(
                has_initial && matching != "NotOlderThan",
                "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan",
            ),
            forbid(
                matches && !has_initial,
                "resourceVersionMatch is forbidden for watch unless sendInitialEvents is provided",
            ),
            only(&["NotOlderThan"]),
            with_continue,
        ],
        false => vec![
            forbid(
                matches && version.is_empty(),
                "resourceVersionMatch is forbidden unless resourceVersion is provided",
            ),
            with_continue,
            only(&["Exact", "NotOlderThan", ""]),
            forbid(
                matching == "Exact" && version == "0",
                "resourceVersionMatch \"exact\" is forbidden for resourceVersion \"0\"",
            ),
            has_initial.then(|| {
                cause::forbidden(INITIAL_EVENTS, "sendInitialEvents is forbidden for list")
            }),
        ],
    };
    causes.into_iter().flatten().collect()
}

/// Where the next page of a list begins.
pub(super) struct Continue {
    pub(super) revision: u64,
    /// The key of the last object so far.
    pub(super) after: String,
}

impl Continue {
    pub(super) fn encode(&self) -> String {
        URL_SAFE_NO_PAD.encode(format!("{} {}", self.revision, self.after))
    }

    fn decode(token: &str) -> Result<Self> {
        let decode = || {
            let text = String::from_utf8(URL_SAFE_NO_PAD.decode(token).ok()?).ok()?;
            let (revision, after) = text.split_once(' ')?;
            Some(Self { revision: revision.parse().ok()?, after: after.to_owned() })
        };
        decode().ok_or_else(|| {
            Status::bad_request("invalid continue token: this server did not issue it")
        })
    }
}
