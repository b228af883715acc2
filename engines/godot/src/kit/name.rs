//! Names that mean the same thing on every machine, after any correction.

use godot::prelude::*;
use tickloom::Name;

/// The vector encodes as the name does.
pub fn name_to_vector(name: Name) -> Vector3i {
    let (family, serial) = <(u64, u32)>::from(name);
    Vector3i::new((family >> 32) as i32, family as i32, serial as i32)
}

/// Names things by their cause, so that an order for one reaches that one or nothing. A name is a
/// `Vector3i`, to be a dictionary's key. What a command makes takes the command's `name`.
#[derive(GodotClass)]
#[class(no_init)]
pub struct TickloomName;

#[godot_api]
impl TickloomName {
    /// The name of something that is there from the start.
    #[func]
    fn root(number: u32) -> Vector3i {
        name_to_vector(Name::root(number))
    }

    /// The name of what `maker` made after it had made `count` others. Keep the count in the maker.
    #[func]
    fn child(maker: Vector3i, count: u32) -> Vector3i {
        let family = u64::from(maker.x as u32) << 32 | u64::from(maker.y as u32);
        name_to_vector(Name::from((family, maker.z as u32)).child(count))
    }
}
