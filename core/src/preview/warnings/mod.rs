//! Looks for damage: one walk over the object, and one check for each kind of damage.

mod content;
mod lists;
mod managers;
mod release;
mod removals;
mod spelling;
mod subresource;

pub(super) use managers::Managers;
use managers::Owners;

pub(super) use self::release::about_release;
use super::cursor::{Cursor, items};
use super::{Via, Warning, WarningCode};
use crate::document::hash::HashSet;
use crate::document::limits::ResultBudget;
use crate::document::{Member, Node};
use crate::error::Result;
use crate::patch::strategic::directive;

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
}

/// Gives the message of its warning, if the place deserves one.
type Check = fn(&Context<'_, '_>) -> Option<String>;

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

/// `root` leaves out the parts that this write cannot change, and `whole` has them.
pub(super) fn find<'a>(
    write: &WriteFacts<'a>,
    [root, whole]: [&Cursor<'_, 'a>; 2],
    budget: &ResultBudget,
) -> Result<Vec<Warning>> {
    let (owners, replaced) = (&write.managers.owners(), says_replace(root.values.strategic));
    let context = Context { write, cursor: root, owners, replaced };
    let mut walk = Walk { warnings: Vec::new(), omissions: Default::default(), budget };
    walk.visit(&context, [false; CHECKS.len()])?;
    let Walk { mut warnings, omissions, .. } = walk;
    warnings.extend(removals::string_data_kept(&context));
    warnings.extend(omissions.warning(&context));
    // One place needs only one piece of advice.
    let mut ignored = subresource::ignored_parts(write, whole);
    let advised: HashSet<_> = warnings.iter().map(|warning| &warning.path).collect();
    ignored.retain(|warning| !advised.contains(&warning.path));
    warnings.extend(ignored);
    Ok(warnings)
}

/// Whether `stored` has every value of `body`, and no variable refers to another. A valid create of
/// which this holds can draw no warning, and the walk would take most of its time.
pub(super) fn is_stored_as_written(body: Node<'_>, stored: Node<'_>) -> bool {
    match (body, stored) {
        (Node::Null, _) => false,
        (Node::Map(body), Node::Map(stored)) => {
            let mut stored = stored.lookup();
            body.iter().all(|&Member { key, value }| {
                !(key == "value" && value.as_str().is_some_and(|text| text.contains("$(")))
                    && stored.get(key).is_some_and(|stored| is_stored_as_written(value, stored))
            })
        }
        (Node::List(body), Node::List(stored)) => {
            body.len() == stored.len()
                && body.iter().zip(stored).all(|(&item, stored)| is_stored_as_written(item, stored))
        }
        _ => body == stored,
    }
}

struct Walk<'b, 'a> {
    warnings: Vec<Warning>,
    omissions: removals::Omissions<'a>,
    budget: &'b ResultBudget,
}

impl<'a> Walk<'_, 'a> {
    /// A check that has warned about a place is `silenced` for everything below it.
    fn visit(
        &mut self,
        context: &Context<'_, 'a>,
        mut silenced: [bool; CHECKS.len()],
    ) -> Result<()> {
        let Context { write, cursor, owners, replaced } = *context;
        let count = if write.refused { REQUEST_CHECKS } else { CHECKS.len() };
        for (&(code, check), silenced) in CHECKS.iter().zip(&mut silenced).take(count) {
            if let Some(message) = if *silenced { None } else { check(context) } {
                self.budget.charge(message.len())?;
                self.warnings.push(Warning {
                    code,
                    path: cursor.charged_path(self.budget)?,
                    message,
                });
                // These two can be true both of a value and of one inside it.
                *silenced = !matches!(code, WarningCode::OneOf | WarningCode::DuplicateMergeKey);
            }
        }
        self.omissions.count(context);
        content::env_order(cursor, self.budget, &mut self.warnings)?;

        let children = cursor.children();
        let mut owners_below = owners.below(cursor.arena);
        for child in children.iter() {
            let is_instruction = write.via == Via::Strategic
                && (child.step.name().is_some_and(directive::is_directive)
                    || child.values.before.is_none()
                        && child.values.body.is_some_and(directive::is_deletion));
            if !is_instruction {
                let owners = &owners_below.take(cursor.arena, child.step);
                let replaced = replaced || says_replace(child.values.strategic);
                self.visit(
                    &Context { write, cursor: &cursor.enter(&child), owners, replaced },
                    silenced,
                )?;
            }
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
