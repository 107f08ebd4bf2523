//! The order of a merged list across many patches, at a cost that follows the size of each patch.
//!
//! [`arrange`](super::order::arrange) gives the same order for one patch, but reads the whole list.

/// The link before the first item.
const HEAD: usize = 0;

/// Item ids in a circular linked list. Labels grow along the list, so two items are compared
/// without a walk. This is the order-maintenance scheme of Dietz and Sleator.
pub(super) struct Sequence {
    links: Vec<Link>,
    /// The link of each id. Any other link of that id was left behind by a move or a removal.
    places: Vec<Option<usize>>,
    length: usize,
}

#[derive(Clone, Copy)]
struct Link {
    id: usize,
    label: u64,
    next: usize,
}

impl Sequence {
    /// An empty sequence for the ids below `id_count`.
    pub(super) fn new(id_count: usize) -> Self {
        let links = vec![Link { id: 0, label: 0, next: HEAD }];
        Self { links, places: vec![None; id_count], length: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub(super) fn remove(&mut self, id: usize) {
        self.length -= usize::from(self.places[id].take().is_some());
    }

    /// Puts the distinct items that one patch names in its order. An item stays where it is if that
    /// is after the one named before it, and otherwise goes straight after that one.
    pub(super) fn arrange(&mut self, named: impl Iterator<Item = usize>) {
        let mut previous = HEAD;
        for id in named {
            previous = match self.places[id] {
                Some(place) if self.distance(HEAD, place) > self.distance(HEAD, previous) => place,
                _ => self.insert_after(previous, id),
            };
        }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = usize> {
        let after = |&at: &usize| Some(self.links[at].next).filter(|&next| next != HEAD);
        let links = std::iter::successors(after(&HEAD), after);
        links.filter(|&at| self.places[self.links[at].id] == Some(at)).map(|at| self.links[at].id)
    }

    fn insert_after(&mut self, at: usize, id: usize) -> usize {
        self.make_room_after(at);
        let Link { label, next, .. } = self.links[at];
        let (label, place) = (label.wrapping_add(self.room(at, next) / 2), self.links.len());
        self.links.push(Link { id, label, next });
        self.links[at].next = place;
        self.length += usize::from(self.places[id].replace(place).is_none());
        place
    }

    /// Spreads out the labels of the links that crowd after `at`, if any do.
    fn make_room_after(&mut self, at: usize) {
        let (mut end, mut count) = (self.links[at].next, 1);
        while self.room(at, end) <= count * count {
            (end, count) = (self.links[end].next, count + 1);
        }
        let step = self.room(at, end) / count;
        let mut previous = self.links[at];
        while previous.next != end {
            self.links[previous.next].label = previous.label.wrapping_add(step);
            previous = self.links[previous.next];
        }
    }

    fn distance(&self, from: usize, to: usize) -> u64 {
        self.links[to].label.wrapping_sub(self.links[from].label)
    }

    /// As `distance`, but from a link to itself is all the way round.
    fn room(&self, from: usize, to: usize) -> u64 {
        if from == to { u64::MAX } else { self.distance(from, to) }
    }
}

#[cfg(test)]
mod tests {
    use super::super::order::{KeyedItem, Ranks, arrange};
    use super::Sequence;
    use crate::document::{Arena, Node};

    #[test]
    fn it_orders_as_applying_each_patch_does() {
        const IDS: usize = 40;
        let (arena, mut rng) = (Arena::new(), fastrand::Rng::with_seed(1));
        let (mut sequence, mut expected) = (Sequence::new(IDS), Vec::<usize>::new());
        for _ in 0..3000 {
            let gone = rng.usize(..IDS);
            sequence.remove(gone);
            expected.retain(|&id| id != gone);

            let mut named: Vec<_> = (0..IDS).collect();
            rng.shuffle(&mut named);
            named.truncate(rng.usize(..5));
            sequence.arrange(named.iter().copied());
            let all = expected.iter().chain(named.iter().filter(|&id| !expected.contains(id)));
            let entries: Vec<_> = all.map(|&id| KeyedItem::new(id, &Node::Null)).collect();
            let [named, live] = [named, expected].map(|ids| Ranks::new(&arena, IDS, ids));
            expected = arrange(&arena, &entries, &named, &live).iter().map(KeyedItem::id).collect();
            assert_eq!(Vec::from_iter(sequence.ids()), expected);
        }
    }
}
