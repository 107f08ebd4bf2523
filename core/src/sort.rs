//! One stable sort for every type.
//!
//! The standard sorts are compiled anew for each use, which would be a seventh of the WebAssembly
//! module's code. This one sorts positions through one copy, and then moves the values.

use std::cmp::Ordering;

/// Up to this many values, moving each into place beats sorting their positions.
const INSERTION_LIMIT: usize = 16;

pub(crate) trait Sort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// For a key that is costly to make.
    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if self.len() <= INSERTION_LIMIT {
            for mut at in 1..self.len() {
                while at > 0 && compare(&self[at], &self[at - 1]).is_lt() {
                    self.swap(at, at - 1);
                    at -= 1;
                }
            }
            return;
        }
        let sources = sorted_positions(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(self, sources);
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        permute(self, sorted_positions(keys.len(), &|a, b| keys[a].cmp(&keys[b])));
    }
}

/// Fills each place from its source, a cycle at a time. A filled place becomes its own source.
fn permute<T>(values: &mut [T], mut sources: Vec<usize>) {
    for start in 0..values.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            values.swap(at, source);
            at = source;
        }
    }
}

#[inline(never)]
fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<_> = (0..count).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

#[cfg(test)]
mod tests {
    use super::Sort;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        for (length, step) in (0..80).flat_map(|length| (0..13).map(move |step| (length, step))) {
            let mut ours: Vec<_> = (0..length).map(|at| (at * step % 13, at)).collect();
            let (mut standard, mut cached) = (ours.clone(), ours.clone());
            ours.order_by_key(|pair| pair.0);
            standard.sort_by_key(|pair| pair.0);
            cached.order_by_cached_key(|pair| pair.0);
            assert_eq!(ours, standard);
            assert_eq!(cached, standard);
        }
    }
}
