//! How a caller describes its structs, and the checks that a description must pass.

use std::ffi::c_char;
use std::fmt::Display;
use std::ops::Range;

use super::{Field, Scalar, Schema, Shape};
use crate::boundary::text;
use crate::error::{Error, Result, TICKLOOM_ERROR_DESCRIPTION};
use crate::growable::{take, take_all};

const MAX_STRUCT_BYTES: usize = 16 << 20;
/// How deep structs may nest, which stops a description that contains itself.
const MAX_DEPTH: usize = 32;

/// What a field holds: one of `TICKLOOM_KIND_*`.
pub type TickloomKind = u32;

/// A struct, which `type` describes.
pub const TICKLOOM_KIND_STRUCT: TickloomKind = 1;
/// A `bool` of one byte.
pub const TICKLOOM_KIND_BOOL: TickloomKind = 2;
/// A `uint8_t`.
pub const TICKLOOM_KIND_U8: TickloomKind = 3;
/// A `uint16_t`.
pub const TICKLOOM_KIND_U16: TickloomKind = 4;
/// A `uint32_t`.
pub const TICKLOOM_KIND_U32: TickloomKind = 5;
/// A `uint64_t`.
pub const TICKLOOM_KIND_U64: TickloomKind = 6;
/// An `int8_t`.
pub const TICKLOOM_KIND_I8: TickloomKind = 7;
/// An `int16_t`.
pub const TICKLOOM_KIND_I16: TickloomKind = 8;
/// An `int32_t`.
pub const TICKLOOM_KIND_I32: TickloomKind = 9;
/// An `int64_t`.
pub const TICKLOOM_KIND_I64: TickloomKind = 10;
/// A `float`.
pub const TICKLOOM_KIND_F32: TickloomKind = 11;
/// A `double`.
pub const TICKLOOM_KIND_F64: TickloomKind = 12;
/// A `TickloomFixed`.
pub const TICKLOOM_KIND_FIXED: TickloomKind = 13;
/// A `TickloomRng`.
pub const TICKLOOM_KIND_RNG: TickloomKind = 14;
/// Bytes that mean nothing, beyond those that the fields' alignment explains.
pub const TICKLOOM_KIND_PADDING: TickloomKind = 15;

/// One field of a struct. `TICKLOOM_FIELD` and its kin fill it in.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomField {
    /// `sizeof(TickloomField)`.
    pub struct_size: u32,
    /// What the field, or each item of it, holds.
    pub kind: TickloomKind,
    /// The name in diffs.
    pub name: *const c_char,
    /// The struct, for `TICKLOOM_KIND_STRUCT`.
    pub r#type: *const TickloomType,
    /// Where in its struct the field begins.
    pub offset: usize,
    /// The size of the whole field.
    pub size: usize,
    /// The length of a fixed array, or 0 for a single value.
    pub count: usize,
}

/// A flat struct: no pointers and no unions. `TICKLOOM_TYPE` fills it in.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TickloomType {
    /// `sizeof(TickloomType)`.
    pub struct_size: u32,
    /// The name in diffs and errors.
    pub name: *const c_char,
    /// The size of the struct, of at most 16 MiB. Its alignment is at most 16.
    pub size: usize,
    /// Every field, in the order in which they are hashed and sent.
    pub fields: *const TickloomField,
    /// How many there are.
    pub field_count: usize,
}

/// A shape, with what the struct around it needs to know.
struct Measured {
    shape: Shape,
    size: usize,
    alignment: usize,
}

impl Measured {
    fn scalar(scalar: Scalar) -> Self {
        Self { shape: Shape::Scalar(scalar), size: scalar.size(), alignment: scalar.size() }
    }

    fn rng() -> Self {
        let word = |name: &str, offset| Field {
            name: name.into(),
            offset,
            shape: Shape::Scalar(Scalar::U64),
        };
        let fields = vec![word("position", 0), word("stream", 8)];
        Self { shape: Shape::Record { name: "Rng".into(), fields }, size: 16, alignment: 8 }
    }
}

impl Schema {
    /// # Safety
    ///
    /// `of` and all that it points to are the caller's, under the crate's contract.
    pub(crate) unsafe fn read(
        kind: TickloomKind,
        of: *const TickloomType,
        path: &str,
    ) -> Result<Self> {
        // SAFETY: the same contract.
        let Measured { shape, size, .. } = unsafe { read_kind(kind, of, path, 0) }?;
        Ok(Self::new(shape, size))
    }
}

pub(crate) fn refuse<T>(path: &str, problem: impl Display) -> Result<T> {
    Err(Error::new(TICKLOOM_ERROR_DESCRIPTION, format_args!("`{}` {problem}", path.escape_debug())))
}

/// # Safety
///
/// As for [`Schema::read`].
unsafe fn read_kind(
    kind: TickloomKind,
    of: *const TickloomType,
    path: &str,
    depth: usize,
) -> Result<Measured> {
    Ok(Measured::scalar(match kind {
        TICKLOOM_KIND_STRUCT if of.is_null() => return refuse(path, "is a struct with no `type`"),
        TICKLOOM_KIND_STRUCT if depth == MAX_DEPTH => {
            return refuse(path, format_args!("nests more than {MAX_DEPTH} structs deep"));
        }
        // SAFETY: the same contract.
        TICKLOOM_KIND_STRUCT => return unsafe { read_struct(take(of)?, depth + 1) },
        TICKLOOM_KIND_RNG => return Ok(Measured::rng()),
        TICKLOOM_KIND_BOOL => Scalar::Bool,
        TICKLOOM_KIND_U8 => Scalar::U8,
        TICKLOOM_KIND_U16 => Scalar::U16,
        TICKLOOM_KIND_U32 => Scalar::U32,
        TICKLOOM_KIND_U64 => Scalar::U64,
        TICKLOOM_KIND_I8 => Scalar::I8,
        TICKLOOM_KIND_I16 => Scalar::I16,
        TICKLOOM_KIND_I32 => Scalar::I32,
        TICKLOOM_KIND_I64 => Scalar::I64,
        TICKLOOM_KIND_F32 => Scalar::F32,
        TICKLOOM_KIND_F64 => Scalar::F64,
        TICKLOOM_KIND_FIXED => Scalar::Fixed,
        _ => return refuse(path, format_args!("cannot be of kind {kind}")),
    }))
}

/// The bytes that one field takes.
struct Extent<'a> {
    name: &'a str,
    bytes: Range<usize>,
    alignment: usize,
}

/// # Safety
///
/// As for [`Schema::read`].
unsafe fn read_struct(of: TickloomType, depth: usize) -> Result<Measured> {
    // SAFETY: the same contract.
    let (name, given) = unsafe { (text(of.name, "name")?, take_all(of.fields, of.field_count)?) };
    if !(1..=MAX_STRUCT_BYTES).contains(&of.size) {
        return refuse(
            name,
            format_args!("has {} bytes; 1 to {MAX_STRUCT_BYTES} are allowed", of.size),
        );
    }
    let (mut fields, mut extents) = (Vec::new(), Vec::new());
    for field in given {
        // SAFETY: the same contract.
        let field_name = unsafe { text(field.name, "name") }?;
        let path = format!("{name}.{field_name}");
        let bytes = field.offset..field.offset.saturating_add(field.size);
        if bytes.end > of.size {
            return refuse(&path, format_args!("ends past its struct's {} bytes", of.size));
        }
        if field.kind == TICKLOOM_KIND_PADDING {
            // It may be a reserved number, and aligned as one.
            let alignment = if field.size.is_power_of_two() { field.size.min(8) } else { 1 };
            extents.push(Extent { name: field_name, bytes, alignment });
            continue;
        }
        // SAFETY: the same contract.
        let item = unsafe { read_kind(field.kind, field.r#type, &path, depth) }?;
        let needed = item.size.saturating_mul(field.count.max(1));
        if needed != field.size {
            return refuse(
                &path,
                format_args!("has {} bytes, but its kind takes {needed}", field.size),
            );
        }
        extents.push(Extent { name: field_name, bytes, alignment: item.alignment });
        let shape = match field.count {
            0 => item.shape,
            count => Shape::Array { item: Box::new(item.shape), stride: item.size, count },
        };
        fields.push(Field { name: field_name.into(), offset: field.offset, shape });
    }
    let alignment = check_coverage(name, of.size, extents)?;
    Ok(Measured { shape: Shape::Record { name: name.into(), fields }, size: of.size, alignment })
}

/// Refuses overlaps, and gaps that alignment cannot explain: a field that is left out would be
/// saved and restored, but never hashed or sent. Returns the struct's alignment.
fn check_coverage(name: &str, size: usize, mut extents: Vec<Extent<'_>>) -> Result<usize> {
    extents.sort_by_key(|extent| extent.bytes.start);
    let alignment = extents.iter().map(|extent| extent.alignment).max().unwrap_or(1);
    let end = Extent { name: "", bytes: size..size, alignment };
    let (mut covered, mut previous) = (0, "");
    for extent in extents.iter().chain([&end]) {
        let start = extent.bytes.start;
        if start < covered {
            let path = format!("{name}.{}", extent.name);
            return refuse(&path, format_args!("overlaps `{}`", previous.escape_debug()));
        }
        if start - covered >= extent.alignment {
            return refuse(
                name,
                format_args!(
                    "has no field for bytes {covered}..{start}; describe them, if only as padding"
                ),
            );
        }
        (covered, previous) = (extent.bytes.end, extent.name);
    }
    Ok(alignment)
}
