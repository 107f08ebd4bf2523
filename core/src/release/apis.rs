//! Which releases serve a built-in resource or subresource.

use kubepatch_schemas::APIS;

use super::{RELEASES, Release, Span, letter_of};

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
        // Every preview asks, so the table is not walked line by line.
        let needle = [" ", api_version, " ", name].concat();
        memchr::memmem::find_iter(APIS.as_bytes(), &needle).find_map(|at| {
            let (before, rest) = APIS.split_at(at);
            let states = before.rsplit('\n').next().filter(|it| it.len() == RELEASES.len())?;
            let notes = rest[needle.len()..].lines().next().unwrap_or_default();
            (notes.is_empty() || notes.starts_with(' '))
                .then_some(Self { states: states.as_bytes(), notes })
        })
    }

    /// The `apiVersion` and name of each API that only other known releases have.
    pub(crate) fn missing_from(
        release: &Release,
    ) -> impl Iterator<Item = (&'static str, &'static str)> {
        APIS.lines().skip(1).filter_map(|line| {
            let mut words = line.split(' ');
            let states = words.next()?.as_bytes();
            let is_missing =
                letter_of(states, release.minor) == b'.' && states.iter().any(|&it| it != b'.');
            is_missing.then_some((words.next()?, words.next()?))
        })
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
