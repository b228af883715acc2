use std::cell::{Cell, RefCell};
use std::rc::Rc;

fn require_state<S: tickloom::State>() {}

#[derive(tickloom::State)]
struct Shared(Rc<u8>);

fn main() {
    require_state::<Cell<u8>>();
    require_state::<Vec<RefCell<u8>>>();
    require_state::<*const u8>();
    require_state::<&'static str>();
}
