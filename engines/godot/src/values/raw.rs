//! Reaches into variants as GDScript itself does. The `godot` crate's way to an object's variable
//! costs several times as much, and a state has thousands of them.

#![expect(unsafe_code, reason = "it calls Godot's C interface, and reads variants in place")]

use std::mem::MaybeUninit;
use std::sync::LazyLock;
use std::{ptr, slice};

use godot::builtin::{StringName, Variant, VariantType};
use godot::sys::{
    GDExtensionInterfaceVariantGetNamed, GDExtensionInterfaceVariantSetNamed, interface_fn,
};

/// A variant as Godot lays it out. A value of up to 16 bytes is in `data` itself.
#[repr(C, align(8))]
struct Layout {
    kind: i32,
    padding: MaybeUninit<u32>,
    data: [MaybeUninit<u8>; INLINE_BYTES],
}

pub const INLINE_BYTES: usize = 16;
const _: () = assert!(size_of::<Layout>() == size_of::<Variant>());

fn layout(value: &Variant) -> &Layout {
    // SAFETY: the sizes are equal, and all that may be unset is `MaybeUninit`.
    unsafe { &*ptr::from_ref(value).cast() }
}

/// Unlike `Variant::get_type`, it is `OBJECT` for a null object too.
pub fn kind(value: &Variant) -> VariantType {
    VariantType { ord: layout(value).kind }
}

/// # Safety
///
/// The variant holds a value of `size` bytes in itself.
pub unsafe fn inline_bytes(value: &Variant, size: usize) -> &[u8] {
    // SAFETY: the caller vouches that they are set.
    unsafe { slice::from_raw_parts(layout(value).data[..size].as_ptr().cast(), size) }
}

/// Lends the variant that holds `bytes`.
///
/// # Safety
///
/// They are a value of `kind`, which a variant holds in itself.
pub unsafe fn with_inline_bytes<T>(
    kind: VariantType,
    bytes: &[u8],
    read: impl FnOnce(&Variant) -> T,
) -> T {
    let mut value = Layout {
        kind: kind.ord,
        padding: MaybeUninit::new(0),
        data: [MaybeUninit::new(0); INLINE_BYTES],
    };
    value.data[..bytes.len()].write_copy_of_slice(bytes);
    // SAFETY: such a variant owns nothing, and is no more than these bytes.
    read(unsafe { &*ptr::from_ref(&value).cast() })
}

/// What two variants have in common exactly if they refer to one array, dictionary or object: its
/// address, or an object's id, which is 0 for null. Godot itself can only compare them pair by pair.
pub fn identity(value: &Variant) -> u64 {
    let kind = kind(value);
    assert!(kind == VariantType::OBJECT || kind.ord >= VariantType::DICTIONARY.ord);
    let data = layout(value).data.as_ptr();
    // SAFETY: for these kinds the data begins with that id or address.
    unsafe {
        if kind == VariantType::OBJECT {
            data.cast::<u64>().read()
        } else {
            data.cast::<usize>().read() as u64
        }
    }
}

// To look one up, the `godot` crate first asks which thread this is, and that takes longer than the call.
static GET_NAMED: LazyLock<GDExtensionInterfaceVariantGetNamed> =
    LazyLock::new(|| interface_fn!(variant_get_named));
static SET_NAMED: LazyLock<GDExtensionInterfaceVariantSetNamed> =
    LazyLock::new(|| interface_fn!(variant_set_named));

/// Lends `object.name`, or null if there is none.
pub fn with_variable<T>(
    object: &Variant,
    name: &StringName,
    read: impl FnOnce(&Variant) -> T,
) -> T {
    let (mut value, mut is_valid) = (MaybeUninit::<Variant>::uninit(), 0);
    // SAFETY: the arguments are live, and Godot makes a variant in `value` in any case.
    unsafe {
        let place = value.as_mut_ptr().cast();
        GET_NAMED(object.var_sys(), name.string_sys(), place, &mut is_valid);
        let result = read(value.assume_init_ref());
        if !owns_nothing(kind(value.assume_init_ref())) {
            value.assume_init_drop();
        }
        result
    }
}

fn owns_nothing(kind: VariantType) -> bool {
    kind.ord <= VariantType::VECTOR3I.ord && kind != VariantType::STRING
}

/// `object.name = value`, if the variable takes that.
pub fn set(object: &mut Variant, name: &StringName, value: &Variant) {
    let (object, mut is_valid) = (object.var_sys_mut(), 0);
    // SAFETY: the arguments are live.
    unsafe { SET_NAMED(object, name.string_sys(), value.var_sys(), &mut is_valid) };
}
