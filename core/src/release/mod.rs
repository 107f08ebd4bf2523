//! Which Kubernetes a schema predicts: a release, and its feature gates.

mod apis;
mod gates;
mod plugins;
mod when;

use std::fmt;
use std::ops::RangeInclusive;

pub(crate) use kubepatch_schemas::Gate;
pub(crate) use kubepatch_schemas::RELEASES;

pub(crate) use self::apis::Api;
pub(crate) use self::plugins::AdmissionPlugin;
pub use self::plugins::is_default_admission_plugin;
pub(crate) use self::when::When;
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;

/// The minor version that is predicted when none is chosen: the newest.
const DEFAULT: u8 = *RELEASES.end();

/// The version and feature gates of a cluster, for [`Schema::for_release`](crate::Schema::for_release).
///
/// The default has no version: it predicts as 1.37 does, and can still patch the kinds of 1.34 to 1.36.
///
/// ```
/// use kubepatch::{Release, Schema};
///
/// let release = Release::new("v1.33.2-eks-abc")?.feature_gate("ImageVolume", true)?;
/// assert_eq!(Schema::for_release(&release).version(), Some("1.33"));
/// # Ok::<(), kubepatch::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Release {
    /// As `1.36`. It may be later than `minor`.
    version: Option<String>,
    /// One of [`RELEASES`].
    minor: u8,
    chosen_gates: Vec<(Gate, bool)>,
    /// `AllAlpha` and `AllBeta`, which yield to a gate that is chosen by name.
    all_alpha: Option<bool>,
    all_beta: Option<bool>,
    disabled_plugins: Vec<AdmissionPlugin>,
}

impl Default for Release {
    fn default() -> Self {
        Self {
            version: None,
            minor: DEFAULT,
            chosen_gates: Vec::new(),
            all_alpha: None,
            all_beta: None,
            disabled_plugins: Vec::new(),
        }
    }
}

impl Release {
    /// A release with its default gates. `version` is like `1.36`, `v1.36.2` or `v1.36.2-eks-abc`.
    ///
    /// A release after 1.37 is predicted as 1.37, and previews warn of that.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidValue`] for any other text, and for a release before 1.31.
    pub fn new(version: &str) -> Result<Self> {
        let refuse = |problem: &str| {
            let version = Quoted(version);
            let known = Span(RELEASES);
            let message = format!("the Kubernetes version {version} {problem}; {known} are known");
            Err(Error::new(ErrorKind::InvalidValue, message))
        };
        match parse_minor(version) {
            None => refuse("is not written like \"1.36\" or \"v1.36.2\""),
            Some(minor) if minor < *RELEASES.start() => refuse("is too old"),
            Some(minor) => Ok(Self::of_minor(minor)),
        }
    }

    pub(crate) fn of_minor(minor: u8) -> Self {
        let version = Some(format!("1.{minor}"));
        Self { version, minor: minor.min(*RELEASES.end()), ..Self::default() }
    }

    pub(crate) fn version(&self) -> Option<&str> {
        self.version.as_deref()
    }

    /// The minor version whose rules apply.
    pub(crate) fn minor(&self) -> u8 {
        self.minor
    }

    /// The minor version whose kinds and fields a schema has, unless it has those of several.
    pub(crate) fn chosen_minor(&self) -> Option<u8> {
        self.version.as_ref().map(|_| self.minor)
    }

    /// The chosen version is later than any that is known.
    pub(crate) fn is_past_newest(&self) -> bool {
        self.version().and_then(parse_minor).is_some_and(|minor| minor > self.minor)
    }
}

/// Names the release whose rules apply.
impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kubernetes 1.{}", self.minor)
    }
}

fn parse_minor(version: &str) -> Option<u8> {
    let rest = version.trim().strip_prefix('v').unwrap_or(version.trim()).strip_prefix("1.")?;
    let (minor, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    // Some providers report a minor version such as `33+`.
    let patch =
        rest.strip_prefix('.').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    (patch || rest.is_empty() || rest.starts_with(['-', '+'])).then(|| minor.parse().ok())?
}

/// The letter of one release in a generated row, which has one for each, oldest first.
pub(crate) fn letter_of(row: &[u8], minor: u8) -> u8 {
    row[usize::from(minor - RELEASES.start())]
}

/// A run of releases, written as `1.31 to 1.33`.
pub(crate) struct Span(pub(crate) RangeInclusive<u8>);

impl Span {
    /// From the first to the last release whose letter in `row` passes `test`.
    fn of(row: &[u8], test: impl Fn(u8) -> bool) -> Option<Self> {
        let mut minors = RELEASES.filter(|&minor| test(letter_of(row, minor)));
        let first = minors.next()?;
        Some(Self(first..=minors.next_back().unwrap_or(first)))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.0.start(), self.0.end()) {
            (first, last) if first == last => write!(f, "1.{first}"),
            (first, last) => write!(f, "1.{first} to 1.{last}"),
        }
    }
}
