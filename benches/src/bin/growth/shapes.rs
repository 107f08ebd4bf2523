//! Objects that grow in one direction, and the worst orders that they can come in.

use std::iter::empty;

use kubepatch_benches::documents::{config_map, deployment};

pub(crate) struct Inputs {
    pub(crate) original: String,
    pub(crate) modified: String,
    pub(crate) current: String,
    /// The same object with one entry.
    pub(crate) small: String,
    /// An object for every tenth entry of `modified`, with only that entry.
    pub(crate) one_by_one: Vec<String>,
}

type Make = fn(usize) -> Inputs;

pub(crate) const SHAPES: [(&str, Make); 14] = [
    ("items", |count| inputs(items, count, Change::FewValues)),
    ("items reversed", |count| inputs(items, count, Change::Reverse)),
    ("items shuffled", |count| inputs(items, count, Change::Shuffle)),
    ("items replaced", |count| inputs(items, count, Change::HalfTheKeys)),
    ("items duplicate", |count| inputs(items, count, Change::AmongDuplicates)),
    ("items paired", |count| inputs(items, count, Change::AmongPairs)),
    ("scalars reversed", |count| inputs(scalars, count, Change::Reverse)),
    ("scalars replaced", |count| inputs(scalars, count, Change::HalfTheKeys)),
    ("scalars duplicate", |count| inputs(scalars, count, Change::AmongDuplicates)),
    ("keys", |count| inputs(keys, count, Change::FewValues)),
    ("keys reversed", |count| inputs(keys, count, Change::Reverse)),
    ("keys shuffled", |count| inputs(keys, count, Change::Shuffle)),
    ("keys replaced", |count| inputs(keys, count, Change::HalfTheKeys)),
    ("keys duplicate", |count| inputs(keys, count, Change::AmongDuplicates)),
];

#[derive(Clone, Copy, PartialEq)]
enum Change {
    FewValues,
    Reverse,
    Shuffle,
    HalfTheKeys,
    /// All keys are the same. A few values change, and the last entry goes.
    AmongDuplicates,
    /// Each key comes twice, half the list apart. A few values change.
    AmongPairs,
}

type Entries = Vec<(String, String)>;

fn inputs(object: fn(Entries) -> String, count: usize, change: Change) -> Inputs {
    let key = |index: usize| match change {
        Change::AmongDuplicates => "k".to_owned(),
        Change::AmongPairs => format!("k{:06}", index % (count / 2)),
        _ => format!("k{index:06}"),
    };
    let original: Entries = (0..count).map(|index| (key(index), format!("{index:06}"))).collect();
    let mut modified = original.clone();
    modified.iter_mut().skip(50).step_by(100).for_each(|(_, value)| value.push('x'));
    match change {
        Change::Reverse => modified.reverse(),
        Change::Shuffle => fastrand::Rng::with_seed(1).shuffle(&mut modified),
        Change::HalfTheKeys => modified.iter_mut().step_by(2).for_each(|(key, _)| key.push('x')),
        Change::AmongDuplicates => modified.truncate(count - 1),
        Change::FewValues | Change::AmongPairs => {}
    }
    let mut current = original.clone();
    current.push(("foreign".to_owned(), "1".to_owned()));
    Inputs {
        small: object(vec![(key(0), "new".to_owned())]),
        one_by_one: modified.iter().step_by(10).map(|entry| object(vec![entry.clone()])).collect(),
        original: object(original),
        modified: object(modified),
        current: object(current),
    }
}

fn items(entries: Entries) -> String {
    deployment(entries.into_iter())
}

fn scalars(entries: Entries) -> String {
    config_map(empty(), entries.into_iter().map(|(key, _)| key))
}

fn keys(entries: Entries) -> String {
    config_map(entries.into_iter(), empty())
}
