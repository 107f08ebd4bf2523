//! Which releases serve a built-in resource or subresource.

use std::sync::LazyLock;

use kubepatch_schemas::APIS;

use super::{Release, Span, letter_of};
use crate::document::hash::HashMap;

/// An `apiVersion`, and a kind or `Kind/subresource`.
type ApiName<'a> = (&'a str, &'a str);

/// A resource or a subresource that not every release serves by default.
#[derive(Clone, Copy)]
pub(crate) struct Api {
    states: &'static [u8],
    /// The words that follow its name.
    notes: &'static str,
}

impl Api {
    /// `name` is a kind, or `Kind/subresource`.
    pub(crate) fn find(api_version: &str, name: &str) -> Option<Self> {
        // Every preview asks.
        static BY_NAME: LazyLock<HashMap<ApiName<'static>, Api>> =
            LazyLock::new(|| Api::all().collect());
        let by_name: &HashMap<ApiName<'_>, Api> = &BY_NAME;
        by_name.get(&(api_version, name)).copied()
    }

    fn all() -> impl Iterator<Item = (ApiName<'static>, Self)> {
        APIS.lines().skip(1).filter_map(|line| {
            let mut words = line.splitn(4, ' ');
            let states = words.next()?.as_bytes();
            let name = (words.next()?, words.next()?);
            Some((name, Self { states, notes: words.next().unwrap_or_default() }))
        })
    }

    /// Those that only other known releases have.
    pub(crate) fn missing_from(release: &Release) -> impl Iterator<Item = ApiName<'static>> {
        let is_missing = |api: Self| !api.is_in(release) && api.states.iter().any(|&it| it != b'.');
        Self::all().filter(move |&(_, api)| is_missing(api)).map(|(name, _)| name)
    }

    pub(crate) fn is_in(self, release: &Release) -> bool {
        letter_of(self.states, release.minor) != b'.'
    }

    /// The release serves it only when `--runtime-config` asks.
    pub(crate) fn is_off_by_default(self, release: &Release) -> bool {
        letter_of(self.states, release.minor) == b'-'
    }

    /// Says which releases have it, for one that does not.
    pub(crate) fn whereabouts(self) -> String {
        match Span::of(self.states, |letter| letter != b'.') {
            Some(span) => format!("it is in {span}"),
            None => format!("it was removed in {}", self.note("removed=").unwrap_or_default()),
        }
    }

    /// The `apiVersion` that Kubernetes names as its successor.
    pub(crate) fn replacement(self) -> Option<&'static str> {
        self.note("use=")
    }

    /// The minor version from which a server warns of an alpha or beta API that it still has.
    pub(crate) fn deprecated_since(self) -> Option<u8> {
        self.note("deprecated=1.")?.parse().ok()
    }

    /// The minor version in which that warning says that it will go.
    pub(crate) fn unavailable_from(self) -> Option<u8> {
        self.note("unavailable=1.")?.parse().ok()
    }

    fn note(self, name: &str) -> Option<&'static str> {
        self.notes.split(' ').find_map(|word| word.strip_prefix(name))
    }
}
