use std::collections::{HashMap, HashSet};
use std::time::{Instant, SystemTime};

use tickloom::{Column, State};

type Scores = HashMap<u8, u32>;

#[derive(State)]
struct Containers {
    aliased: Scores,
    nested: Column<Option<(u8, HashSet<u8>)>>,
}

#[derive(State)]
enum Widths {
    Unsigned(Vec<usize>),
    Signed { offset: isize },
}

#[derive(State)]
struct Clocks(Instant, SystemTime);

struct Underived;

#[derive(State)]
struct Holder(Underived);

fn main() {}
