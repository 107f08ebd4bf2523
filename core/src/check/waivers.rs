//! Findings that somebody has accepted, each for a reason.

use super::{Code, Finding, Outcome, Severity, Verdict};
use crate::error::Reason;
use crate::path::Printable;
use crate::preview::WarningCode;
use crate::spelling::nearest;

/// It waives the findings that fit all that it names.
#[derive(Clone, Debug, Default)]
pub struct Waiver {
    /// A finding's code, or a verdict for all the errors of an object that has it.
    pub code: Option<String>,
    /// The object's kind.
    pub kind: Option<String>,
    /// The object's name, alone or as `NAMESPACE/NAME`.
    pub name: Option<String>,
    /// A field, such as `.spec.selector`, or else a pattern that `files` fit.
    pub path: Option<String>,
    /// The names of the files that `path` stands for.
    pub files: Vec<String>,
    /// Why the finding is acceptable.
    pub reason: String,
    /// Where the waiver is written.
    pub place: String,
}

impl Waiver {
    /// `Err` has the nearest code, if `code` is none.
    pub fn check_code(code: &str) -> Result<(), Option<&'static str>> {
        let warnings = WarningCode::ALL.iter().map(|it| it.as_str());
        let reasons = Reason::ALL.iter().map(|it| it.as_str());
        let verdicts = Verdict::ALL.into_iter().filter(|it| it.fails()).map(Verdict::as_str);
        let all = warnings.chain(reasons).chain(verdicts).chain([Code::Conflict.as_str()]);
        if all.clone().any(|known| known == code) { Ok(()) } else { Err(nearest(code, all)) }
    }

    fn fits_object(&self, outcome: &Outcome) -> bool {
        let is_named = |name: &String| match name.split_once('/') {
            Some((namespace, name)) => namespace == outcome.namespace && name == outcome.name,
            None => *name == outcome.name,
        };
        self.kind.as_ref().is_none_or(|kind| *kind == outcome.kind)
            && self.name.as_ref().is_none_or(is_named)
    }

    fn fits_finding(&self, verdict: Verdict, finding: &Finding) -> bool {
        let has_code = |code: &String| {
            code == finding.code.as_str() || code == verdict.as_str() && finding.code.is_error()
        };
        let is_at = |path: &String| {
            let field = finding.path.to_string();
            let below = field.trim_start_matches('.').strip_prefix(path.trim_start_matches('.'));
            below.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
                || finding.file.as_ref().is_some_and(|file| self.files.contains(file))
        };
        // A file that cannot be read hides all else that it holds, so it must be excluded by name.
        finding.code != Code::Unreadable
            && self.code.as_ref().is_none_or(has_code)
            && self.path.as_ref().is_none_or(is_at)
    }

    /// Turns what it fits into notices. The result is a note, if it fits nothing.
    pub(super) fn apply(&self, outcomes: &mut [Outcome]) -> Option<String> {
        let mut is_used = false;
        for outcome in outcomes.iter_mut().filter(|outcome| self.fits_object(outcome)) {
            let verdict = outcome.verdict;
            for finding in outcome.findings.iter_mut().filter(|it| self.fits_finding(verdict, it)) {
                finding.severity = Severity::Notice;
                finding.waiver.get_or_insert_with(|| self.reason.clone());
                is_used = true;
            }
        }
        let reason = Printable(&self.reason);
        (!is_used).then(|| format!("{}: this waiver matches nothing ({reason})", self.place))
    }
}
