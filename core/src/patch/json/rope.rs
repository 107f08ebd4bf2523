//! A list in which many insertions and removals stay cheap.

const CHUNK: usize = 1024;

pub(super) struct Rope<T> {
    /// Never empty, though a chunk may be.
    chunks: Vec<Vec<T>>,
    len: usize,
    /// The chunk last used and the index of its first item, as edits tend to be near each other.
    cursor: (usize, usize),
}

impl<T: Copy> Rope<T> {
    pub(super) fn new(items: &[T]) -> Self {
        let mut chunks: Vec<_> = items.chunks(CHUNK).map(<[T]>::to_vec).collect();
        chunks.push(Vec::new());
        Self { chunks, len: items.len(), cursor: (0, 0) }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = T> {
        self.chunks.iter().flatten().copied()
    }

    pub(super) fn get_mut(&mut self, index: usize) -> &mut T {
        let (chunk, offset) = self.seek(index);
        &mut self.chunks[chunk][offset]
    }

    pub(super) fn insert(&mut self, index: usize, item: T) {
        let (chunk, offset) = self.seek(index);
        self.chunks[chunk].insert(offset, item);
        self.len += 1;
        if self.chunks[chunk].len() == 2 * CHUNK {
            let back = self.chunks[chunk].split_off(CHUNK);
            self.chunks.insert(chunk + 1, back);
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> T {
        let (chunk, offset) = self.seek(index);
        self.len -= 1;
        self.chunks[chunk].remove(offset)
    }

    /// The chunk and offset of `index`. The length gives the end of the last chunk.
    fn seek(&mut self, index: usize) -> (usize, usize) {
        let (mut chunk, mut start) = self.cursor;
        while index < start {
            chunk -= 1;
            start -= self.chunks[chunk].len();
        }
        while index >= start + self.chunks[chunk].len() && chunk + 1 < self.chunks.len() {
            start += self.chunks[chunk].len();
            chunk += 1;
        }
        self.cursor = (chunk, start);
        (chunk, index - start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_vector() {
        let mut vector: Vec<usize> = (0..3000).collect();
        let mut rope = Rope::new(&vector);
        for step in 0..20_000 {
            let index = step * 7919 % vector.len();
            if step % 3 == 0 {
                assert_eq!(rope.remove(index), vector.remove(index));
            } else {
                rope.insert(index + 1, step);
                vector.insert(index + 1, step);
            }
        }
        assert_eq!(rope.iter().collect::<Vec<_>>(), vector);
        assert_eq!(rope.len(), vector.len());
    }
}
