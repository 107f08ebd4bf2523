//! Looks for damage: one walk over the object, and one rule for each kind of damage.

mod content;
mod lists;
mod removals;
mod spelling;
mod writers;

use writers::Claims;
pub(super) use writers::Writers;

use super::spot::{Spot, items};
use super::{Via, Warning, WarningCode};
use crate::document::Node;
use crate::document::hash::HashSet;
use crate::patch::strategic::directive;

/// What the rules know of the write as a whole.
pub(super) struct Scene<'a> {
    pub(super) via: Via,
    pub(super) custom_resource: bool,
    pub(super) writers: Writers<'a>,
    /// The request is refused, so there is no stored object to look at.
    pub(super) refused: bool,
    /// Where the items are of each list that a JSON patch's `add` brings.
    pub(super) added_lists: HashSet<usize>,
}

/// A place, and who owns it.
struct Site<'s, 'a> {
    scene: &'s Scene<'a>,
    spot: &'s Spot<'s, 'a>,
    claims: &'s Claims<'a>,
    /// `$patch: replace` stands here or above.
    replaced: bool,
}

/// Gives the message of its warning, if the site deserves one.
type Rule = fn(&Site<'_, '_>) -> Option<String>;

const RULES: [(WarningCode, Rule); 8] = [
    (WarningCode::DuplicateMergeKey, lists::duplicate_merge_key),
    (WarningCode::UnknownField, spelling::unknown_field),
    (WarningCode::ForeignFieldLost, writers::foreign_field_lost),
    (WarningCode::ListReplaced, lists::list_replaced),
    (WarningCode::RemovalHasNoEffect, removals::dropped_but_kept),
    (WarningCode::RemovalHasNoEffect, removals::emptied_but_kept),
    (WarningCode::NullNotStored, content::null_not_stored),
    (WarningCode::OneOf, content::one_of),
];
/// The first rules need only the request, so they can also explain a refusal.
const REQUEST_RULES: usize = 2;

pub(super) fn find<'a>(scene: &Scene<'a>, root: &Spot<'_, 'a>) -> Vec<Warning> {
    let (claims, replaced) = (&scene.writers.claims(), says_replace(root.values.strategic));
    let site = Site { scene, spot: root, claims, replaced };
    let mut findings = Findings::default();
    findings.visit(&site, [false; RULES.len()]);
    findings.warnings.extend(removals::string_data_kept(&site));
    findings.warnings.extend(findings.omissions.warning(&site));
    findings.warnings
}

#[derive(Default)]
struct Findings {
    warnings: Vec<Warning>,
    omissions: removals::Omissions,
}

impl Findings {
    /// A rule that has spoken is `silenced` for everything below that place.
    fn visit(&mut self, site: &Site<'_, '_>, mut silenced: [bool; RULES.len()]) {
        let Site { scene, spot, claims, replaced } = *site;
        let count = if scene.refused { REQUEST_RULES } else { RULES.len() };
        for (&(code, rule), silenced) in RULES.iter().zip(&mut silenced).take(count) {
            if let Some(message) = if *silenced { None } else { rule(site) } {
                self.warnings.push(Warning { code, path: spot.path(), message });
                // A list or object of the wrong content may hold another.
                *silenced = !matches!(code, WarningCode::OneOf | WarningCode::DuplicateMergeKey);
            }
        }
        self.omissions.count(site);
        content::env_order(spot, &mut self.warnings);

        let children = spot.children();
        let mut claims_below = claims.below(spot.arena);
        for child in children.iter() {
            let is_instruction = scene.via == Via::Strategic
                && (child.step.name().is_some_and(directive::is_directive)
                    || child.values.before.is_none()
                        && child.values.body.is_some_and(directive::is_deletion));
            if !is_instruction {
                let claims = &claims_below.take(spot.arena, child.step);
                let replaced = replaced || says_replace(child.values.strategic);
                self.visit(&Site { scene, spot: &spot.enter(&child), claims, replaced }, silenced);
            }
        }
    }
}

/// Whether a strategic patch asks in so many words to replace this list or object.
fn says_replace(patch: Option<Node<'_>>) -> bool {
    items(patch).iter().copied().chain(patch).any(directive::is_replacement)
}

/// `1 item`, `2 items`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
