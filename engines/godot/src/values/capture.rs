//! Writes GDScript values as canonical bytes, and refuses what could not be restored from those.

use std::fmt;

use foldhash::HashSet;
use godot::prelude::*;
use tickloom::{State, Tick};

use super::schema::*;
use super::{Classes, ScriptState, raw};
use crate::kit::{Map, TickloomMap, TickloomRng};

/// What is wrong with a value, and where in it.
pub struct Refusal {
    path: String,
    reason: String,
}

impl Refusal {
    fn inside(mut self, step: fmt::Arguments<'_>) -> Self {
        self.path.insert_str(0, &step.to_string());
        self
    }
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self { path: String::new(), reason }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.trim_start_matches('.') {
            "" => write!(out, "it {}", self.reason),
            path => write!(out, "`{path}` {}", self.reason),
        }
    }
}

type Result<T = ()> = std::result::Result<T, Refusal>;

pub struct Capture<'a> {
    classes: &'a Classes,
    out: Vec<u8>,
    maps: Vec<Map>,
    /// What has been met, by identity. A container is held too, so that no other can take its address.
    seen: HashSet<u64>,
    held: Vec<Variant>,
}

impl<'a> Capture<'a> {
    fn new(classes: &'a Classes, size: usize) -> Self {
        let (maps, held) = Default::default();
        let seen = HashSet::with_capacity_and_hasher((size / 32).min(4096), Default::default());
        Self { classes, out: Vec::with_capacity(size), maps, seen, held }
    }

    /// A game's variables, which are expected to take about `size` bytes.
    pub fn state(classes: &'a Classes, game: &Gd<Object>, size: usize) -> Result<ScriptState> {
        let mut capture = Self::new(classes, size);
        let game = game.to_variant();
        capture.claim(&game)?;
        capture.object(&game, ROOT, 0)?;
        Ok(ScriptState::new(classes.schema.clone(), capture.out, capture.maps))
    }

    /// A command or an event.
    pub fn message(classes: &'a Classes, of: &Type, value: &Variant) -> Result<Vec<u8>> {
        let mut capture = Self::new(classes, 0);
        capture.value(of, value, 0)?;
        let has_map = || "holds a TickloomMap, which only the state can".to_owned().into();
        if capture.maps.is_empty() { Ok(capture.out) } else { Err(has_map()) }
    }

    fn claim(&mut self, value: &Variant) -> Result {
        self.held.extend((raw::kind(value) != VariantType::OBJECT).then(|| value.clone()));
        let reason = "refers to something that another variable holds too, and a rollback would make \
                      two of it; keep an index or a name there, or a `duplicate()`";
        if self.seen.insert(raw::identity(value)) { Ok(()) } else { Err(reason.to_owned().into()) }
    }

    fn value(&mut self, of: &Type, value: &Variant, depth: u32) -> Result {
        let kind = raw::kind(value);
        let fits = match of {
            Type::Any(VariantType::NIL) | Type::Nil => true,
            Type::Object(_) => kind == VariantType::OBJECT || kind == VariantType::NIL,
            _ => kind == of.kind(),
        };
        if !fits {
            let [found, wanted] =
                [kind, of.kind()].map(|it| godot::global::type_string(it.ord.into()));
            return Err(format!("is of the type {found}, and must be {wanted}").into());
        } else if depth > MAX_DEPTH {
            return Err(format!("nests more than {MAX_DEPTH} deep").into());
        }
        match of {
            Type::Any(_) => {
                let own = self.classes.type_of(value)?;
                own.encode(&self.classes.schema, &mut self.out);
                return self.value(&own, value, depth);
            }
            Type::Nil => {}
            Type::Plain(plain) => {
                if plain.is_packed {
                    self.claim(value)?;
                }
                plain.encode(value, &mut self.out);
            }
            Type::Text(_) => encode_text(&value.to_string(), &mut self.out),
            Type::PackedTexts => {
                self.claim(value)?;
                let texts = value.to::<PackedStringArray>();
                encode_length(texts.len(), &mut self.out);
                texts
                    .as_slice()
                    .iter()
                    .for_each(|text| encode_text(&text.to_string(), &mut self.out));
            }
            Type::Array(of) => return self.array(of, value, depth),
            Type::Dictionary(parts) => return self.dictionary(parts, value, depth),
            Type::Object(usual) => return self.reference(*usual, value, depth),
        }
        Ok(())
    }

    /// A constant's containers are read-only, so sharing those does no harm.
    fn array(&mut self, of: &Type, value: &Variant, depth: u32) -> Result {
        let items = value.to::<AnyArray>();
        if !items.is_read_only() {
            self.claim(value)?;
        }
        encode_length(items.len(), &mut self.out);
        items.iter_shared().enumerate().try_for_each(|(position, item)| {
            self.value(of, &item, depth + 1).map_err(|it| it.inside(format_args!("[{position}]")))
        })
    }

    fn dictionary(
        &mut self,
        [of_key, of_value]: &[Type; 2],
        value: &Variant,
        depth: u32,
    ) -> Result {
        let entries = value.to::<AnyDictionary>();
        if !entries.is_read_only() {
            self.claim(value)?;
        }
        encode_length(entries.len(), &mut self.out);
        let (keys, values) = (entries.keys_array(), entries.values_array());
        keys.iter_shared().zip(values.iter_shared()).try_for_each(|(key, value)| {
            (self
                .value(of_key, &key, depth + 1)
                .and_then(|()| self.value(of_value, &value, depth + 1)))
            .map_err(|it| it.inside(format_args!("[{key}]")))
        })
    }

    fn reference(&mut self, usual: ClassId, value: &Variant, depth: u32) -> Result {
        let Some(class) = self.classes.class_of(value)? else {
            self.out.extend(NULL.to_le_bytes());
            return Ok(());
        };
        self.out.extend(if class == usual { OF_USUAL_CLASS } else { OF_NAMED_CLASS }.to_le_bytes());
        if class != usual {
            encode_text(&self.classes.schema.classes[class].name, &mut self.out);
        }
        self.claim(value)?;
        self.object(value, class, depth)
    }

    fn object(&mut self, object: &Variant, class: ClassId, depth: u32) -> Result {
        let classes = self.classes;
        let Class { name, content, .. } = &classes.schema.classes[class];
        match content {
            Content::Variables(variables) => {
                for ((name, of), key) in variables.iter().zip(&classes.bindings[class].variables) {
                    let captured = raw::with_variable(object, key, |value| match of {
                        // Most variables are like this, and need none of the checks.
                        Type::Plain(plain)
                            if !plain.is_packed && raw::kind(value) == plain.kind =>
                        {
                            plain.encode(value, &mut self.out);
                            Ok(())
                        }
                        _ => self.value(of, value, depth + 1),
                    });
                    captured.map_err(|it| it.inside(format_args!(".{name}")))?;
                }
            }
            Content::Rng => {
                let rng = object.to::<Gd<TickloomRng>>();
                self.out.extend(&tickloom::state::encode(Tick::ZERO, &rng.bind().rng)[4..]);
            }
            Content::Map => self.maps.push(object.to::<Gd<TickloomMap>>().bind().map.copy()),
            Content::Refused(why) => return Err(format!("holds a {name}, which {why}").into()),
        }
        Ok(())
    }
}
