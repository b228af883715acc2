//! The types that are nothing but numbers, and so are copied in bulk.

#![expect(unsafe_code, reason = "it copies numbers as bytes")]

use godot::builtin::*;
use godot::meta::ToGodot;

use super::raw;

const _: () = assert!(cfg!(target_endian = "little"), "memory is taken for the encoding");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Bool,
    U8,
    I32,
    I64,
    F32,
    F64,
}

impl Number {
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 => 1,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}

/// A number, a vector or the like, or a packed array of one of those.
pub struct Plain {
    pub kind: VariantType,
    pub is_packed: bool,
    /// The name of one item's type, its numbers, and their names. A lone number has none.
    pub name: &'static str,
    pub number: Number,
    pub fields: &'static [&'static str],
    /// Appends the value's items, with no length.
    write: fn(&Variant, &mut Vec<u8>),
    /// Makes the value whose items these bytes are.
    read: fn(&[u8]) -> Variant,
}

impl Plain {
    pub fn of(kind: VariantType) -> Option<&'static Self> {
        PLAINS.iter().find(|plain| plain.kind == kind)
    }

    pub fn item_size(&self) -> usize {
        self.number.size() * self.fields.len().max(1)
    }

    fn is_inline(&self) -> bool {
        !self.is_packed && self.item_size() <= raw::INLINE_BYTES
    }

    /// Lends the value whose items these bytes are.
    pub fn decode<T>(&self, bytes: &[u8], read: impl FnOnce(&Variant) -> T) -> T {
        if self.is_inline() && self.number != Number::Bool && bytes.len() == self.item_size() {
            // SAFETY: any bytes of the right number are a value of such a type.
            return unsafe { raw::with_inline_bytes(self.kind, bytes, read) };
        }
        read(&(self.read)(bytes))
    }

    /// Appends `value`, which is of this type, with every NaN as the canonical one.
    pub fn encode(&self, value: &Variant, out: &mut Vec<u8>) {
        let length_at = out.len();
        out.resize(length_at + if self.is_packed { 4 } else { 0 }, 0);
        let start = out.len();
        if self.is_inline() && raw::kind(value) == self.kind {
            // SAFETY: both were just checked.
            out.extend_from_slice(unsafe { raw::inline_bytes(value, self.item_size()) });
        } else {
            (self.write)(value, out);
        }
        if self.is_packed {
            let length = ((out.len() - start) / self.item_size()) as u32;
            out[length_at..start].copy_from_slice(&length.to_le_bytes());
        }
        let numbers = &mut out[start..];
        match self.number {
            Number::F32 => {
                mend(numbers, |it| f32::from_le_bytes(it).is_nan(), f32::NAN.to_le_bytes())
            }
            Number::F64 => {
                mend(numbers, |it| f64::from_le_bytes(it).is_nan(), f64::NAN.to_le_bytes())
            }
            _ => {}
        }
    }
}

fn mend<const N: usize>(numbers: &mut [u8], is_nan: impl Fn([u8; N]) -> bool, nan: [u8; N]) {
    for number in numbers.as_chunks_mut().0 {
        *number = if is_nan(*number) { nan } else { *number };
    }
}

/// # Safety
///
/// The type has no padding, and any bytes are a valid value of it.
unsafe trait Numbers: Copy {}

fn bytes_of<T: Numbers>(items: &[T]) -> &[u8] {
    // SAFETY: with no padding, every byte is initialised.
    unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) }
}

fn fill<T: Numbers>(items: &mut [T], bytes: &[u8]) {
    // SAFETY: whatever is written there is a valid value.
    unsafe { std::slice::from_raw_parts_mut(items.as_mut_ptr().cast::<u8>(), size_of_val(items)) }
        .copy_from_slice(bytes);
}

/// Checks a type's size, and lets it be copied as bytes.
macro_rules! numbers {
    ($item:ident, $number:ident, $fields:expr) => {{
        let fields: &[&str] = $fields;
        let count = if fields.is_empty() { 1 } else { fields.len() };
        assert!(size_of::<$item>() == Number::$number.size() * count, "it has padding");
        (stringify!($item), Number::$number, fields)
    }};
}

macro_rules! single {
    ($kind:ident, $item:ident, $number:ident, $fields:expr) => {{
        let (name, number, fields) = numbers!($item, $number, $fields);
        let write = |value: &Variant, out: &mut Vec<u8>| {
            out.extend_from_slice(bytes_of(&[value.to::<$item>()]));
        };
        let read = |bytes: &[u8]| {
            let mut item = [$item::default()];
            fill(&mut item, bytes);
            item[0].to_variant()
        };
        Plain { kind: VariantType::$kind, is_packed: false, name, number, fields, write, read }
    }};
}

macro_rules! packed {
    ($kind:ident, $item:ident, $number:ident, $fields:expr) => {{
        let (name, number, fields) = numbers!($item, $number, $fields);
        let write = |value: &Variant, out: &mut Vec<u8>| {
            out.extend_from_slice(bytes_of(value.to::<PackedArray<$item>>().as_slice()));
        };
        let read = |bytes: &[u8]| {
            let mut items = PackedArray::<$item>::new();
            items.resize(bytes.len() / size_of::<$item>());
            fill(items.as_mut_slice(), bytes);
            items.to_variant()
        };
        Plain { kind: VariantType::$kind, is_packed: true, name, number, fields, write, read }
    }};
}

macro_rules! are_numbers {
    ($($item:ty),*) => {$(
        // SAFETY: it is `repr(C)`, and its row below checks that it has no padding.
        unsafe impl Numbers for $item {}
    )*};
}

are_numbers!(u8, i32, i64, f32, f64, Vector2, Vector2i, Vector3, Vector3i, Vector4, Vector4i);
are_numbers!(Rect2, Rect2i, Quaternion, Color, Aabb, Transform2D, Basis, Transform3D);

const XYZW: [&str; 4] = ["x", "y", "z", "w"];
const XYZ: [&str; 3] = ["x", "y", "z"];
const XY: [&str; 2] = ["x", "y"];
const RGBA: [&str; 4] = ["r", "g", "b", "a"];
const RECT: [&str; 4] = ["position.x", "position.y", "size.x", "size.y"];
const BOX: [&str; 6] = ["position.x", "position.y", "position.z", "size.x", "size.y", "size.z"];
const FLAT: [&str; 6] = ["x.x", "x.y", "y.x", "y.y", "origin.x", "origin.y"];
/// A basis is stored by rows.
const BASIS: [&str; 9] = ["x.x", "y.x", "z.x", "x.y", "y.y", "z.y", "x.z", "y.z", "z.z"];
#[rustfmt::skip]
const SPATIAL: [&str; 12] = [
    "basis.x.x", "basis.y.x", "basis.z.x", "basis.x.y", "basis.y.y", "basis.z.y",
    "basis.x.z", "basis.y.z", "basis.z.z", "origin.x", "origin.y", "origin.z",
];

static PLAINS: [Plain; 26] = [
    Plain {
        kind: VariantType::BOOL,
        is_packed: false,
        name: "bool",
        number: Number::Bool,
        fields: &[],
        write: |value, out| out.push(value.to::<bool>().into()),
        read: |bytes| (bytes == [1]).to_variant(),
    },
    single!(INT, i64, I64, &[]),
    single!(FLOAT, f64, F64, &[]),
    single!(VECTOR2, Vector2, F32, &XY),
    single!(VECTOR2I, Vector2i, I32, &XY),
    single!(VECTOR3, Vector3, F32, &XYZ),
    single!(VECTOR3I, Vector3i, I32, &XYZ),
    single!(VECTOR4, Vector4, F32, &XYZW),
    single!(VECTOR4I, Vector4i, I32, &XYZW),
    single!(RECT2, Rect2, F32, &RECT),
    single!(RECT2I, Rect2i, I32, &RECT),
    single!(QUATERNION, Quaternion, F32, &XYZW),
    single!(COLOR, Color, F32, &RGBA),
    single!(AABB, Aabb, F32, &BOX),
    single!(TRANSFORM2D, Transform2D, F32, &FLAT),
    single!(BASIS, Basis, F32, &BASIS),
    single!(TRANSFORM3D, Transform3D, F32, &SPATIAL),
    packed!(PACKED_BYTE_ARRAY, u8, U8, &[]),
    packed!(PACKED_INT32_ARRAY, i32, I32, &[]),
    packed!(PACKED_INT64_ARRAY, i64, I64, &[]),
    packed!(PACKED_FLOAT32_ARRAY, f32, F32, &[]),
    packed!(PACKED_FLOAT64_ARRAY, f64, F64, &[]),
    packed!(PACKED_VECTOR2_ARRAY, Vector2, F32, &XY),
    packed!(PACKED_VECTOR3_ARRAY, Vector3, F32, &XYZ),
    packed!(PACKED_VECTOR4_ARRAY, Vector4, F32, &XYZW),
    packed!(PACKED_COLOR_ARRAY, Color, F32, &RGBA),
];
