//! The parameters of a URL.

use kubepatch::internal::server::StatusCause;

use crate::status::{Result, Status, cause};
use crate::verbs::Run;

pub(crate) struct Query(Vec<(String, String)>);

impl Query {
    pub(crate) fn of(uri: &http::Uri) -> Self {
        let text = uri.query().unwrap_or_default();
        Self(form_urlencoded::parse(text.as_bytes()).into_owned().collect())
    }

    pub(crate) fn all<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(name, _)| name == key).map(|(_, value)| &**value)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next()
    }

    /// Empty when it is absent.
    pub(crate) fn text(&self, key: &str) -> &str {
        self.get(key).unwrap_or_default()
    }

    /// A server takes every other word for true, such as Python's `True`.
    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        self.get(key).map(|value| value != "0" && !value.eq_ignore_ascii_case("false"))
    }

    pub(crate) fn number(&self, key: &str) -> Result<Option<i64>> {
        let refuse = |text| Status::bad_request(format!("{key} must be an integer, not {text:?}"));
        self.get(key).map(|text| text.parse().map_err(|_| refuse(text))).transpose()
    }
}

/// What these values of `dryRun` ask for.
pub(crate) fn dry_run(values: Vec<&str>, causes: &mut Vec<StatusCause>) -> Run {
    let run = if values.is_empty() { Run::Real } else { Run::Dry };
    if values.iter().any(|&value| value != "All") {
        causes.push(cause::unsupported("dryRun", values.into(), &["All"]));
    }
    run
}
