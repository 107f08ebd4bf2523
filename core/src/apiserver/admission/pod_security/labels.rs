//! The `pod-security.kubernetes.io/` labels of a namespace.

use std::fmt;

use crate::document::{Decoded, Map};
use crate::error::{FieldError, Reason};
use crate::path::Quoted;

const PREFIX: &str = "pod-security.kubernetes.io/";

/// From the laxest to the strictest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    #[default]
    Privileged,
    Baseline,
    Restricted,
}

/// A level, as some release defined it. It prints as `restricted:v1.30`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Standard {
    pub(super) level: Level,
    /// `None` for `latest`.
    pub(super) minor: Option<i64>,
}

/// What a namespace asks for. The mode `audit` only writes to a log, so it is merely validated.
pub(super) struct Standards {
    pub(super) enforce: Standard,
    pub(super) warn: Standard,
    /// The labels that cannot be read.
    pub(super) errors: Vec<FieldError>,
}

/// The two labels of one mode, where they are set and readable.
struct Mode {
    level: Option<Level>,
    version: Option<Option<i64>>,
}

impl Standards {
    pub(super) fn of(namespace: Map<'_>) -> Self {
        let labels = namespace.part(&["metadata", "labels"]);
        let mut errors = Vec::new();
        let mut read = |mode: &str| Mode {
            level: read_label(labels, mode, "", parse_level, &mut errors),
            version: read_label(labels, mode, "-version", parse_version, &mut errors),
        };
        let enforce = read("enforce");
        read("audit");
        let warn = read("warn");

        let enforce =
            Standard { level: enforce.level.unwrap_or_default(), minor: enforce.version.flatten() };
        let warn = match warn.level {
            Some(level) => Standard { level, minor: warn.version.flatten() },
            // So the author of a workload hears that its Pods will be refused.
            None => Standard { minor: warn.version.unwrap_or(enforce.minor), ..enforce },
        };
        Self { enforce, warn, errors }
    }
}

fn read_label<T>(
    labels: Map<'_>,
    mode: &str,
    suffix: &str,
    parse: fn(&str) -> Result<T, &'static str>,
    errors: &mut Vec<FieldError>,
) -> Option<T> {
    let is_wanted = |key: &str| {
        key.strip_prefix(PREFIX).and_then(|name| name.strip_prefix(mode)) == Some(suffix)
    };
    let label = labels.iter().find(|label| is_wanted(label.key))?;
    let value = label.value.as_str().unwrap_or_default();
    let report = |problem| {
        errors.push(FieldError {
            field: format!("metadata.labels[{}]", label.key),
            message: Reason::Invalid.message(|| Quoted(value).to_string(), problem),
            ..FieldError::at(
                ["metadata", "labels", label.key].into_iter().collect(),
                Reason::Invalid,
                "",
            )
        });
    };
    parse(value).map_err(report).ok()
}

fn parse_level(text: &str) -> Result<Level, &'static str> {
    match text {
        "privileged" => Ok(Level::Privileged),
        "baseline" => Ok(Level::Baseline),
        "restricted" => Ok(Level::Restricted),
        _ => Err("a level is privileged, baseline or restricted"),
    }
}

fn parse_version(text: &str) -> Result<Option<i64>, &'static str> {
    if text == "latest" {
        return Ok(None);
    }
    let is_plain = |digits: &&str| *digits == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
    let minor = text.strip_prefix("v1.").filter(is_plain).and_then(|digits| digits.parse().ok());
    minor.map(Some).ok_or("a version is \"latest\", or is written like \"v1.36\"")
}

impl fmt::Display for Standard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.level {
            Level::Privileged => "privileged",
            Level::Baseline => "baseline",
            Level::Restricted => "restricted",
        })?;
        match self.minor {
            Some(minor) => write!(f, ":v1.{minor}"),
            None => f.write_str(":latest"),
        }
    }
}
