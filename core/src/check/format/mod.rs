//! A report as text, a comment, annotations or data.

mod data;
mod definition;
mod excerpt;
mod github;
mod junit;
mod markdown;
mod news;
mod sarif;
mod text;

use std::str::FromStr;

pub(super) use self::data::{entry, report};
pub(super) use self::text::lines;
use super::CheckReport;
use crate::document::{Arena, json, yaml};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;

/// How a [`CheckReport`] is printed. It parses from its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Each object that has news, and then the summary.
    Text,
    /// A list with an entry for each outcome.
    Json,
    /// The same list.
    Yaml,
    /// A pull-request comment.
    Markdown,
    /// An annotation of GitHub Actions for each finding.
    Github,
    /// SARIF 2.1.0, with a result for each finding.
    Sarif,
    /// JUnit's XML, with a test case for each object.
    Junit,
}

impl Format {
    pub(crate) const ALL: &[Self] = &[
        Self::Text,
        Self::Json,
        Self::Yaml,
        Self::Markdown,
        Self::Github,
        Self::Sarif,
        Self::Junit,
    ];

    /// The name that every language and the command use.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Json => "json",
            Self::Yaml => "yaml",
            Self::Markdown => "markdown",
            Self::Github => "github",
            Self::Sarif => "sarif",
            Self::Junit => "junit",
        }
    }

    pub(super) fn render(self, report: &CheckReport) -> String {
        match self {
            Self::Text => lines(report).map(|(_, text)| text + "\n").collect(),
            Self::Json => json::write(data::entries(&Arena::new(), report)) + "\n",
            Self::Yaml => yaml::write(data::entries(&Arena::new(), report)),
            Self::Markdown => markdown::comment(report),
            Self::Github => github::annotations(report),
            Self::Sarif => sarif::log(report),
            Self::Junit => junit::suites(report),
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|format| format.as_str() == name).ok_or_else(|| {
            let names = Vec::from_iter(Self::ALL.iter().map(|format| format.as_str())).join(", ");
            Error::new(ErrorKind::InvalidValue, format!("unknown format {}", Quoted(name)))
                .with_cure(format!("use one of {names}"))
        })
    }
}
