//! The objects that Pods need, and of whose kinds the check knows nothing.
//!
//! They may well be in files that it was not given, so they share one warning.

use super::Judged;
use crate::check::Finding;
use crate::document::hash::HashSet;
use crate::preview::WarningCode;

const MOST_NAMED: usize = 5;

pub(super) fn compare(judged: &mut Judged<'_, '_>) {
    let all = judged.steps().flat_map(|step| {
        judged.judgements[step].needed_from_elsewhere.iter().map(move |needed| (step, needed))
    });
    let mut seen = HashSet::default();
    let distinct = Vec::from_iter(all.filter(|(_, (_, subject))| seen.insert(subject)));
    let Some(&(step, (path, _))) = distinct.first() else { return };
    let named = distinct.iter().take(MOST_NAMED).map(|(_, (_, subject))| subject.as_str());
    let mut named = Vec::from_iter(named).join(", ");
    if distinct.len() > MOST_NAMED {
        named += &format!(" and {} more", distinct.len() - MOST_NAMED);
    }
    let problem = format!("this deploy's Pods need what is not among the known objects: {named}");
    let warning = Finding::warning(WarningCode::MissingReference, path.clone(), problem);
    judged.add(step, warning.with_cure("add what is missing, or name it with --snapshot"));
}
