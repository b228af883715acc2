//! The types of a game's variables, with nothing of Godot's in them, so that any thread may read them.

use godot::builtin::VariantType;
use godot::obj::EngineEnum;

use super::plain::Plain;

/// The deepest that values may nest. It also bounds the stack that hostile bytes can take.
pub const MAX_DEPTH: u32 = 48;

/// An object is written as one of these, as a `u32`. The first two are those of Rust's `Option`.
pub const NULL: u32 = 0;
pub const OF_USUAL_CLASS: u32 = 1;
pub const OF_NAMED_CLASS: u32 = 2;

/// A place in [`Schema::classes`].
pub type ClassId = usize;

/// The game's own class.
pub const ROOT: ClassId = 0;

#[derive(Clone)]
pub enum Type {
    /// The value's own type is written before it. It must be of this kind, unless that is `NIL`.
    Any(VariantType),
    Nil,
    Plain(&'static Plain),
    /// A `String` or a `StringName`.
    Text(VariantType),
    PackedTexts,
    Array(Box<Type>),
    Dictionary(Box<[Type; 2]>),
    /// Null, or usually an object of this class.
    Object(ClassId),
}

impl Type {
    pub const ANY: Self = Self::Any(VariantType::NIL);
    /// Set in the tag of an [`Any`](Self::Any).
    pub const ANY_FLAG: u8 = 0x80;

    /// The type of every value of this kind, if the kind says it all.
    pub fn simple(kind: VariantType) -> Option<Self> {
        match kind {
            VariantType::NIL => Some(Self::Nil),
            VariantType::STRING | VariantType::STRING_NAME => Some(Self::Text(kind)),
            VariantType::PACKED_STRING_ARRAY => Some(Self::PackedTexts),
            _ => Plain::of(kind).map(Self::Plain),
        }
    }

    pub fn kind(&self) -> VariantType {
        match self {
            Self::Any(kind) | Self::Text(kind) => *kind,
            Self::Nil => VariantType::NIL,
            Self::Plain(plain) => plain.kind,
            Self::PackedTexts => VariantType::PACKED_STRING_ARRAY,
            Self::Array(_) => VariantType::ARRAY,
            Self::Dictionary(_) => VariantType::DICTIONARY,
            Self::Object(_) => VariantType::OBJECT,
        }
    }

    /// Writes the type itself: Godot's number for its kind, and then its parts.
    pub fn encode(&self, schema: &Schema, out: &mut Vec<u8>) {
        let flag = if matches!(self, Self::Any(_)) { Self::ANY_FLAG } else { 0 };
        out.push(self.kind().ord() as u8 | flag);
        match self {
            Self::Array(item) => item.encode(schema, out),
            Self::Dictionary(parts) => parts.iter().for_each(|part| part.encode(schema, out)),
            Self::Object(class) => encode_text(&schema.classes[*class].name, out),
            _ => {}
        }
    }
}

pub fn encode_length(length: usize, out: &mut Vec<u8>) {
    out.extend((length as u32).to_le_bytes());
}

pub fn encode_text(text: &str, out: &mut Vec<u8>) {
    encode_length(text.len(), out);
    out.extend(text.as_bytes());
}

pub struct Class {
    pub name: String,
    pub base: Option<ClassId>,
    pub content: Content,
}

pub enum Content {
    Variables(Vec<(String, Type)>),
    Rng,
    Map,
    /// No object of the class can be state. The reason follows "holds a NAME, which".
    Refused(String),
}

/// Every class that a game's values can have. Bytes from another machine can name no other.
#[derive(Default)]
pub struct Schema {
    pub classes: Vec<Class>,
}

impl Schema {
    pub fn find(&self, name: &str) -> Option<ClassId> {
        self.classes.iter().position(|class| class.name == name)
    }

    pub fn inherits(&self, class: ClassId, base: ClassId) -> bool {
        std::iter::successors(Some(class), |&it| self.classes[it].base).any(|it| it == base)
    }
}
