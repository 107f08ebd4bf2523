use super::*;

/// Blocks that overlapped, or moved without their values, would differ from their models.
#[test]
fn vectors_keep_their_values_while_others_grow_and_go() {
    for seed in 0..if cfg!(miri) { 2 } else { 40 } {
        let (mut rng, memory) = (fastrand::Rng::with_seed(seed), Memory::new());
        memory.plan(rng.usize(..2) * rng.usize(..100_000));
        let (mut open, mut leaked) = (Vec::<(ArenaVec<'_, [u8; 3]>, Vec<_>)>::new(), Vec::new());
        for round in 0..=u8::MAX {
            let count = if rng.bool() { rng.usize(..9) } else { rng.usize(..20_000) };
            let (value, at) = ([round; 3], rng.usize(..open.len().max(1)));
            match rng.u8(..if open.is_empty() { 2 } else { 9 }) {
                0 => open.push((ArenaVec::new(&memory, count), Vec::new())),
                1 => leaked.push((&memory.value([value; 5])[..], vec![value; 5])),
                2 => drop(open.remove(at)),
                3 => {
                    let (vector, model) = open.remove(at);
                    leaked.push((vector.leak(), model));
                }
                4 => open.push(open[at].clone()),
                5 => {
                    open[at].0.push(value);
                    open[at].1.push(value);
                }
                6 => {
                    open[at].0.truncate(count);
                    open[at].1.truncate(count);
                }
                _ => {
                    let values = [value].repeat(count);
                    open[at].0.extend_from_slice(&values);
                    open[at].1.extend_from_slice(&values);
                }
            }
        }
        assert!(open.iter().all(|(vector, model)| **vector == **model), "seed {seed}");
        assert!(leaked.iter().all(|(values, model)| values == model), "seed {seed}");
    }
}

#[test]
fn a_dropped_vector_makes_room_for_the_next() {
    let memory = Memory::new();
    for _ in 0..100 {
        let vector = ArenaVec::<u64>::new(&memory, LARGE);
        memory.value(0_u8);
        drop(vector);
    }
    assert!(memory.used_bytes() < 2 * 8 * LARGE);
}

#[test]
fn a_planned_memory_holds_little_more_than_is_used() {
    let memory = Memory::new();
    memory.plan(1 << 20);
    for used in 1..if cfg!(miri) { 500 } else { 50_000 } {
        memory.value([0_u8; 400]);
        assert!(memory.held.get() <= (400 * used * 6 / 5).max(5 << 18));
    }
}
