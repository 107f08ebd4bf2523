//! Adding up a deploy against its quotas.
//!
//! Where a quota's `status` says what is used, an object pays only for its growth. Otherwise the
//! deploy's own objects are all that is known to use it. Whatever the deploy frees counts as free
//! from the start, so that the order of the files refuses nothing.

use super::Judged;
use crate::apiserver::Workload;
use crate::apiserver::admission::kinds::RESOURCE_QUOTA;
use crate::apiserver::admission::{Lookup, Presence, Snapshot};
use crate::check::judge::charges::{Charge, Limit};
use crate::check::{Finding, Verdict, path};
use crate::document::hash::HashMap;
use crate::document::{Arena, Node, json};
use crate::error::{FieldError, Reason};
use crate::quantity::Amount;
use crate::sort::Sort;

/// One resource of one quota.
struct Account {
    hard: Amount,
    /// What the quota's status says, less what the deploy frees. `None` if it has no status.
    reported: Option<Amount>,
    /// What the deploy has added so far.
    added: Amount,
}

/// An object pays for what it has before any other pays for more.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Kept,
    Growth,
}

pub(super) fn compare(judged: &mut Judged<'_, '_>) {
    let mut charges = Vec::new();
    for step in judged.steps() {
        let mut own = std::mem::take(&mut judged.judgements[step].charges);
        own.order_by(|a, b| (a.payer, &a.limit).cmp(&(b.payer, &b.limit)));
        charges.extend((!own.is_empty()).then_some((step, own)));
    }
    let mut accounts = open_accounts(judged, charges.iter().flat_map(|(_, own)| own));
    for turn in [Turn::Kept, Turn::Growth] {
        for (step, own) in &charges {
            if judged.verdict(*step).fails() {
                continue;
            }
            let excesses = Vec::from_iter(own.iter().filter_map(|charge| {
                Some((charge, accounts.get(&charge.limit)?.excess(charge, turn)?))
            }));
            if let Some((first, _)) = excesses.first() {
                refuse(judged, *step, first, excesses.iter().map(|(_, text)| text.as_str()));
                continue;
            }
            for charge in own.iter().filter(|charge| !charge.payer.is_batch) {
                if let Some(account) = accounts.get_mut(&charge.limit) {
                    account.added = account.added.plus(&account.due(charge, turn));
                }
            }
        }
    }
}

fn open_accounts<'c>(
    judged: &Judged<'_, '_>,
    charges: impl Iterator<Item = &'c Charge>,
) -> HashMap<Limit, Account> {
    let mut accounts = HashMap::default();
    for Charge { limit, before, after, .. } in charges {
        if !accounts.contains_key(limit) {
            let hard = amount_in(&judged.cluster.objects, limit, ["spec", "hard"]);
            let Some(hard) = hard else { continue };
            let reported = amount_in(&judged.cluster.earlier_objects, limit, ["status", "used"]);
            accounts.insert(limit.clone(), Account { hard, reported, added: Amount::default() });
        }
        if let Some(reported) = accounts.get_mut(limit).and_then(|it| it.reported.as_mut()) {
            *reported = beyond(reported, &beyond(before, after));
        }
    }
    accounts
}

fn amount_in(objects: &Snapshot, limit: &Limit, keys: [&str; 2]) -> Option<Amount> {
    let Presence::Found(quota) = objects.get(RESOURCE_QUOTA, &limit.namespace, &limit.quota) else {
        return None;
    };
    let arena = &Arena::new();
    match json::parse(arena, quota.text).ok()?.as_map()?.get_at(&keys)?.get(&limit.resource)? {
        Node::Str(text) => Amount::parse(text),
        number => Amount::parse(&json::write(number)),
    }
}

/// How much more `amount` is than `other`, if it is.
fn beyond(amount: &Amount, other: &Amount) -> Amount {
    Some(amount.plus(&other.times(-1))).filter(|more| more.nanos() > 0).unwrap_or_default()
}

impl Account {
    fn due(&self, charge: &Charge, turn: Turn) -> Amount {
        let growth = beyond(&charge.after, &charge.before);
        match (turn, &self.reported) {
            // Nothing tells whether its last run is over, so a Job is judged whole, and alone.
            (Turn::Growth, None) if charge.payer.is_batch => charge.after.clone(),
            (Turn::Growth, _) => growth,
            (Turn::Kept, None) if !charge.payer.is_batch => beyond(&charge.after, &growth),
            (Turn::Kept, _) => Amount::default(),
        }
    }

    /// Why there is no room for the charge, if there is none.
    fn excess(&self, charge: &Charge, turn: Turn) -> Option<String> {
        let due = self.due(charge, turn);
        // An object that exists stays, whatever the quota. A Pod is made again and again.
        let exists = !charge.payer.is_offspring && charge.before.nanos() >= charge.after.nanos();
        if due.nanos() == 0 || exists || turn == Turn::Kept && !charge.payer.is_offspring {
            return None;
        }
        let mut used = self.reported.clone().unwrap_or_default();
        if !charge.payer.is_batch {
            used = used.plus(&self.added);
        }
        let Limit { quota, resource, .. } = &charge.limit;
        (used.plus(&due).nanos() > self.hard.nanos()).then(|| {
            format!(
                "exceeded quota: {quota}, requested: {resource}={}, used: {resource}={}, limited: {resource}={}",
                due.text(),
                used.text(),
                self.hard.text(),
            )
        })
    }
}

fn refuse<'t>(
    judged: &mut Judged<'_, '_>,
    step: usize,
    first: &Charge,
    excesses: impl Iterator<Item = &'t str>,
) {
    let workload = Workload::of(judged.subject(step).map).filter(|_| first.payer.is_offspring);
    let place = path(workload.map_or(&[], Workload::template_keys));
    let problem = Vec::from_iter(excesses).join("; ");
    let mut error = Finding::of_error(FieldError::at(place, Reason::Forbidden, &problem));
    let mut verdict = Verdict::Refused;
    if workload.is_some() {
        error.message.insert_str(0, "not all its replicas would be made: ");
        verdict = Verdict::PodsRefused;
    }
    judged.fail(step, verdict, error.with_cure("ask for less, or raise the quota"));
}
