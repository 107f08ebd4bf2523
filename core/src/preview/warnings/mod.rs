//! Looks for damage: one walk over the object, and one check for each kind of damage.

mod catalogue;
mod content;
mod lists;
mod managers;
mod release;
mod removals;
mod spelling;
mod subresource;

use std::cell::LazyCell;

pub(super) use managers::Managers;
use managers::Owners;

pub(super) use self::catalogue::unlisted_fields;
pub(super) use self::release::about_release;
pub(super) use self::removals::need_decoded_body;
pub(super) use self::subresource::may_be_partly_ignored;
use super::cursor::{Child, Cursor, Sides, is_filled, items};
use super::{Via, Warning, WarningCode};
use crate::document::hash::HashSet;
use crate::document::limits::ResultBudget;
use crate::document::{Member, Node};
use crate::error::Result;
use crate::fieldmanager::FieldSet;
use crate::patch::strategic::directive;
use crate::path::Path;

/// What the checks know of the write as a whole.
pub(super) struct WriteFacts<'a> {
    pub(super) via: Via,
    pub(super) subresource: &'a str,
    pub(super) has_status_subresource: bool,
    /// An apply changes something else, and its manifest merely has a `status`, as an exported one does.
    pub(super) status_is_incidental: bool,
    pub(super) custom_resource: bool,
    pub(super) managers: Managers<'a>,
    /// The request is refused, so there is no stored object to look at.
    pub(super) refused: bool,
    pub(super) is_valid_create: bool,
    /// Each place has what kubectl's whole sequence would store there.
    pub(super) has_migration: bool,
    /// What the previous server-side apply claimed and this one does not, if that is known.
    pub(super) dropped: Option<FieldSet<'a>>,
    /// The address of the items of each list that a JSON patch's `add` brings.
    pub(super) added_lists: HashSet<usize>,
}

/// What a check looks at: the write, one place in the object, and who owns that place.
struct Context<'s, 'a> {
    write: &'s WriteFacts<'a>,
    cursor: &'s Cursor<'s, 'a>,
    owners: &'s Owners<'a>,
    /// `$patch: replace` stands here or above.
    replaced: bool,
    /// The write's `dropped` paths below this place.
    dropped: Option<FieldSet<'a>>,
    /// None of them is here or below.
    drops_nothing: bool,
}

/// What a warning says.
struct Advice {
    problem: String,
    cure: String,
}

impl Advice {
    fn new(problem: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { problem: problem.into(), cure: cure.into() }
    }

    fn at(self, code: WarningCode, path: Path) -> Warning {
        Warning::new(code, path, self.problem).with_cure(self.cure)
    }
}

/// Gives the words of its warning, if the place deserves one.
type Check = fn(&Context<'_, '_>) -> Option<Advice>;

const CHECKS: [(WarningCode, Check); 11] = [
    (WarningCode::DuplicateMergeKey, lists::duplicate_merge_key),
    (WarningCode::UnknownField, spelling::unknown_field),
    (WarningCode::ForeignFieldLost, managers::foreign_field_lost),
    (WarningCode::ListReplaced, lists::list_replaced),
    (WarningCode::RemovalHasNoEffect, removals::dropped_but_kept),
    (WarningCode::RemovalHasNoEffect, removals::emptied_but_kept),
    (WarningCode::ClientSideLeftover, removals::client_side_leftover),
    (WarningCode::FeatureGated, release::feature_gated),
    (WarningCode::NeedsSubresource, subresource::pod_field),
    (WarningCode::NullNotStored, content::null_not_stored),
    (WarningCode::OneOf, content::one_of),
];
/// The first checks need only the request, so they can also explain a refusal.
const REQUEST_CHECKS: usize = 2;

/// `root` leaves out the parts that this write cannot change, and `whole` has them if the
/// request [`may_be_partly_ignored`].
pub(super) fn find<'a>(
    write: &WriteFacts<'a>,
    root: &Cursor<'_, 'a>,
    whole: Option<&Cursor<'_, 'a>>,
    budget: &ResultBudget,
) -> Result<Vec<Warning>> {
    let (owners, replaced) = (&write.managers.owners(), says_replace(root.values.strategic));
    let dropped = write.dropped;
    let context = Context { write, cursor: root, owners, replaced, dropped, drops_nothing: false };
    let mut walk = Walk::default().through(&context, budget)?;
    // The same warnings come again, and are paid for.
    let full_walk =
        || Walk { is_full: true, ..Walk::default() }.through(&context, &ResultBudget::default());
    if walk.omissions.need_a_full_count() {
        walk = full_walk()?;
    }
    debug_assert!(full_walk().is_ok_and(|full| full.says_the_same(&walk, &context)));
    let Walk { mut warnings, omissions, .. } = walk;
    warnings.extend(removals::string_data_kept(&context));
    warnings.extend(omissions.warning(&context));
    // One place needs only one piece of advice.
    let mut ignored = whole.map_or(Vec::new(), |whole| subresource::ignored_parts(write, whole));
    let advised: HashSet<_> = warnings.iter().map(|warning| &warning.path).collect();
    ignored.retain(|warning| !advised.contains(&warning.path));
    warnings.extend(ignored);
    Ok(warnings)
}

/// Whether `stored` has every value of `body`, and no variable refers to another. Such a part of a
/// valid create can draw no warning, and the walk would take most of its time.
pub(super) fn is_stored_as_written(body: Node<'_>, stored: Node<'_>) -> bool {
    is_within(body, stored, |key, value, _| {
        key != "value" || !value.as_str().is_some_and(|text| text.contains("$("))
    })
}

/// Whether `stored` has every value of `body`, which has no null, and each member is `harmless`.
fn is_within(
    body: Node<'_>,
    stored: Node<'_>,
    harmless: impl Fn(&str, Node<'_>, Node<'_>) -> bool + Copy,
) -> bool {
    match (body, stored) {
        (Node::Null, _) => false,
        (Node::Map(body), Node::Map(stored)) => {
            let mut stored = stored.lookup();
            body.iter().all(|&Member { key, value }| {
                stored
                    .get(key)
                    .is_some_and(|it| harmless(key, value, it) && is_within(value, it, harmless))
            })
        }
        (Node::List(body), Node::List(stored)) => {
            body.len() == stored.len()
                && body
                    .iter()
                    .zip(stored)
                    .all(|(&item, it)| harmless("", item, it) && is_within(item, it, harmless))
        }
        _ => body == stored,
    }
}

/// Whether the write leaves a value as it is, and asks nothing else of it. Unless a part of it has
/// left a server-side apply, no check then warns here or below.
fn is_settled(sides: Sides<'_>, has_migration: bool) -> bool {
    fn empties_nothing(_: &str, body: Node<'_>, stored: Node<'_>) -> bool {
        is_filled(Some(body)) || !is_filled(Some(stored))
    }
    let Sides { before, after, body, strategic, last_applied, migrated, .. } = sides;
    let is_met =
        |(body, after)| empties_nothing("", body, after) && is_within(body, after, empties_nothing);
    strategic.is_none()
        && before == after
        && (body.is_none() || body.zip(after).is_some_and(is_met))
        && (last_applied.is_none() || last_applied == body)
        && (!has_migration || migrated == after)
}

#[derive(Default)]
struct Walk<'a> {
    /// It visits even the places that are settled.
    is_full: bool,
    warnings: Vec<Warning>,
    omissions: removals::Omissions<'a>,
}

impl<'a> Walk<'a> {
    fn through(mut self, root: &Context<'_, 'a>, budget: &ResultBudget) -> Result<Self> {
        self.visit(root, [false; CHECKS.len()], budget).map(|()| self)
    }

    fn says_the_same(&self, other: &Self, root: &Context<'_, 'a>) -> bool {
        self.warnings == other.warnings
            && self.omissions.warning(root) == other.omissions.warning(root)
    }

    /// A check that has warned about a place is `silenced` for everything below it.
    fn visit(
        &mut self,
        context: &Context<'_, 'a>,
        mut silenced: [bool; CHECKS.len()],
        budget: &ResultBudget,
    ) -> Result<()> {
        let Context { write, cursor, owners, replaced, dropped, .. } = *context;
        let count = if write.refused { REQUEST_CHECKS } else { CHECKS.len() };
        for (&(code, check), silenced) in CHECKS.iter().zip(&mut silenced).take(count) {
            if let Some(advice) = if *silenced { None } else { check(context) } {
                budget.charge(advice.problem.len() + advice.cure.len())?;
                self.warnings.push(advice.at(code, cursor.charged_path(budget)?));
                // These two can be true both of a value and of one inside it.
                *silenced = !matches!(code, WarningCode::OneOf | WarningCode::DuplicateMergeKey);
            }
        }
        self.omissions.count(context);
        content::env_order(cursor, budget, &mut self.warnings)?;

        let (arena, children) = (cursor.arena, cursor.children());
        let mut owners_below = LazyCell::new(|| owners.below(arena));
        for child in children.iter() {
            let Child { step, values, .. } = child;
            let is_instruction = write.via == Via::Strategic
                && (step.name().is_some_and(directive::is_directive)
                    || values.before.is_none() && values.body.is_some_and(directive::is_deletion));
            if is_instruction {
                continue;
            }
            // Of several items with one key, the first takes the owners, settled or not.
            let item_owners = step.name().is_none().then(|| owners_below.take(arena, step));
            let lost =
                dropped.filter(|set| !set.is_empty()).and_then(|set| set.get(step.element(arena)?));
            // A list may have a directive beside it.
            let may_be_ordered = cursor.values.strategic.is_some()
                && values.after.is_none_or(|it| it.as_list().is_some());
            let drops_nothing = dropped.is_some() && lost.is_none();
            let is_quiet = || match (values.body, values.after) {
                (Some(body), Some(after)) if write.is_valid_create => {
                    is_stored_as_written(body, after)
                }
                _ => drops_nothing && !may_be_ordered && is_settled(values, write.has_migration),
            };
            if !self.is_full && is_quiet() {
                continue;
            }
            let context = Context {
                write,
                cursor: &cursor.enter(&child),
                owners: &item_owners.unwrap_or_else(|| owners_below.take(arena, step)),
                replaced: replaced || says_replace(values.strategic),
                dropped: dropped.map(|_| lost.map_or(FieldSet::EMPTY, |branch| branch.children)),
                drops_nothing,
            };
            self.visit(&context, silenced, budget)?;
        }
        Ok(())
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
