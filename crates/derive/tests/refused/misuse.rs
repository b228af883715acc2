use tickloom::State;

#[derive(State)]
struct Borrowing<'a>(&'a u8);

#[derive(State)]
union Overlay {
    number: u32,
}

#[derive(State)]
struct Skipping {
    #[state(skip)]
    cache: u32,
}

fn main() {}
