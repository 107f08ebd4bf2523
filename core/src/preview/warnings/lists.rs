//! `duplicate-merge-key` and `list-replaced`.

use super::{Advice, Context, counted, managers};
use crate::document::hash::{HashMap, HashSet, KeyIndex};
use crate::document::{Equality, Map, Node};
use crate::patch::strategic::directive;
use crate::preview::Via;
use crate::preview::cursor::{Cursor, Sides, Step, canonical, items};
use crate::schema::{ListKind, Shape};

pub(super) fn duplicate_merge_key<'a>(context: &Context<'_, 'a>) -> Option<Advice> {
    let cursor = context.cursor;
    let keys = &cursor.field.filter(|_| cursor.is_merged() && !context.replaced)?.merge_keys;
    let Sides { before, after, body, strategic, last_applied, .. } = cursor.values;
    let order_key =
        directive::directive_key(cursor.arena, directive::SET_ORDER, cursor.step.name()?);
    let order = cursor.parent?.values.strategic?.get(order_key);
    strategic.filter(|patch| !patch.is_null()).or(order)?;
    let is_client_side = context.write.via == Via::ClientSide;
    if is_client_side && body == last_applied && before == after {
        return None;
    }

    let key_of = |item: &Node<'a>| {
        let fields = keys.iter().filter_map(|key| Some((&**key, item.get(key)?)));
        Some(cursor.arena.map(fields))
            .filter(|key| !key.is_empty() && !directive::is_deletion(*item))
    };
    let text = |key: Map<'_>| canonical(cursor.arena, key.into());
    let repeated = |list| {
        let mut seen = KeyIndex::with_capacity(items(list).len());
        items(list).iter().filter_map(key_of).find(|&key| !seen.is_new(text(key)))
    };
    // A patch that means a second item beside a live one, such as UDP beside TCP.
    let twin = || {
        if order.is_some() || is_client_side {
            return None;
        }
        let live: HashMap<_, _> =
            items(before).iter().filter_map(|item| Some((text(key_of(item)?), *item))).collect();
        items(strategic).iter().find_map(|item| {
            key_of(item)
                .filter(|&key| live.get(text(key)).is_some_and(|live| differ(cursor, *item, *live)))
        })
    };
    let key = [before, body, order].into_iter().find_map(repeated).or_else(twin)?;
    let cure = if is_client_side {
        "use kubepatch's `client_side_apply` (`kubepatch apply`), or server-side apply"
    } else {
        "send the whole list with a {\"$patch\": \"replace\"} item, or compute the patch with `diff`"
    };
    let key = Step::Key(key).segment();
    let problem = format!(
        "two items have the key {key}, which a strategic patch cannot tell apart, so it may merge, \
         drop or edit the wrong one"
    );
    Some(Advice::new(problem, cure))
}

/// Whether two items with one merge key are two items to server-side apply, which has more keys.
fn differ(cursor: &Cursor<'_, '_>, item: Node<'_>, live: Node<'_>) -> bool {
    let Some(Shape::List(list)) = cursor.shape() else { return false };
    let ListKind::Map(keys) = &list.kind else { return false };
    let mut values = keys.iter().filter_map(|key| item.get(key).zip(live.get(key)));
    values.any(|(a, b)| !a.is_null() && !Equality::Numeric.holds(a, b))
}

pub(super) fn list_replaced(context: &Context<'_, '_>) -> Option<Advice> {
    let (cursor, via) = (context.cursor, context.write.via);
    let [before, after, body] =
        [cursor.values.before, cursor.values.after, cursor.values.body].map(items);
    if before.is_empty() || body.is_empty() || before == after {
        return None;
    }
    let is_suspect = match via {
        Via::Strategic => !cursor.is_merged() && !cursor.inside_atomic && !context.replaced,
        Via::Merge => !cursor.inside_atomic,
        Via::Json => context.write.added_lists.contains(&body.as_ptr().addr()),
        // An applier knows its own items, so only the loss of another manager's is a surprise.
        Via::ClientSide | Via::ServerSide | Via::KubectlServerSide => {
            cursor.is_atomic() && managers::overwritten_manager(context).is_some()
        }
        Via::Update => false,
    };
    let vanished = if is_suspect { vanished(cursor)? } else { return None };
    let cure = match via {
        Via::Merge if cursor.is_merged() && !context.write.custom_resource => {
            "send a strategic patch"
        }
        Via::Json => "end the path in `/-` to append one item",
        _ => "append with a JSON patch",
    };
    let vanished = counted(vanished, "live item");
    Some(Advice::new(
        format!("this list is replaced whole, which drops {vanished}"),
        format!("list every item to keep, or {cure}"),
    ))
}

/// How many items vanish, if the new list looks like additions and not like the old one edited.
fn vanished(cursor: &Cursor<'_, '_>) -> Option<usize> {
    let [before, after] = [cursor.values.before, cursor.values.after].map(items);
    let texts = |list: &[Node<'_>]| -> HashSet<_> {
        list.iter().map(|item| canonical(cursor.arena, *item)).collect()
    };
    let (old, new) = (texts(before), texts(after));
    let children = cursor.children();
    let count = if children.iter().any(|child| matches!(child.step, Step::Index(_))) {
        // Admission may put items back, such as the default tolerations, so the request is counted.
        let is_edit = before.len() == items(cursor.values.body).len() && !old.is_disjoint(&new);
        if is_edit { 0 } else { old.difference(&new).count() }
    } else {
        children.iter().filter(|c| c.values.before.is_some() && c.values.after.is_none()).count()
    };
    (count > 0 && !new.is_subset(&old)).then_some(count)
}
