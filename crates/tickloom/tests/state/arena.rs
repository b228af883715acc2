//! Generational ids.

use tickloom::{Arena, Id};

use crate::{bytes_of, from_bytes};

#[test]
fn delete_encode_decode_spawn_gives_the_same_ids() {
    let mut arena = Arena::new();
    let ids: Vec<_> = (0..8_u32).map(|number| arena.insert(number)).collect();
    for position in [5, 1, 7, 2] {
        arena.remove(ids[position]);
    }
    let mut decoded = from_bytes(&bytes_of(&arena), Arena::new()).unwrap();
    assert_eq!(decoded.len(), 4);
    let spawn = |arena: &mut Arena<u32>| [0; 5].map(|value| arena.insert(value).to_string());
    assert_eq!(spawn(&mut arena), ["2v1", "7v1", "1v1", "5v1", "8v0"]);
    assert_eq!(spawn(&mut decoded), ["2v1", "7v1", "1v1", "5v1", "8v0"]);
}

#[test]
fn a_stale_or_made_up_id_names_nothing() {
    let mut arena = Arena::new();
    let (old, other) = (arena.insert('a'), arena.insert('b'));
    arena.clear();
    let new = [arena.insert('c'), arena.insert('d')];
    for id in [old, other, Id::from_bits(u64::MAX)] {
        assert_eq!(arena.get_mut(id), None);
        assert_eq!(arena.remove(id), None);
        assert_eq!(arena.get_pair_mut(new[0], id), None);
    }
    assert_eq!(arena.get_pair_mut(new[0], new[0]), None);
    assert_eq!(arena.get_pair_mut(new[0], new[1]), Some((&mut 'c', &mut 'd')));
}

#[test]
fn one_pass_changes_values_and_frees_the_slots_of_those_that_expire() {
    let mut lives = Arena::new();
    let [short, long] = [1_u8, 3].map(|life| lives.insert(life));
    lives.retain_mut(|_, life| {
        *life -= 1;
        *life > 0
    });
    assert_eq!((lives.get(short), lives.get(long), lives.len()), (None, Some(&2), 1));
    assert_eq!(lives.insert(9).index(), short.index());
}

/// Decodes an arena from its documented parts: (generation, value) for each slot, and the free list.
fn arena_of(slots: &[(u32, Option<u8>)], free: &[u32]) -> Result<Arena<u8>, String> {
    from_bytes(&bytes_of(&(slots.to_vec(), free.to_vec())), Arena::new())
        .map_err(|error| error.to_string())
}

#[test]
fn a_slot_is_retired_before_its_generation_wraps() {
    let mut arena = arena_of(&[(u32::MAX - 1, Some(1))], &[]).unwrap();
    arena.clear();
    let mut arena = from_bytes(&bytes_of(&arena), Arena::<u8>::new()).unwrap();
    assert_eq!(arena.insert(2).index(), 1);
}

#[test]
fn an_inconsistent_arena_is_refused() {
    let slots = [(1, None), (0, Some(7))];
    assert!(arena_of(&slots, &[0]).is_ok());
    for free in [&[][..], &[1], &[0, 0], &[0, 2]] {
        assert!(arena_of(&slots, free).unwrap_err().contains("free list"), "{free:?}");
    }
    assert!(arena_of(&[(u32::MAX, Some(1))], &[]).unwrap_err().contains("retired"));
}
