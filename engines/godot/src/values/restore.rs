//! Makes GDScript values from bytes that were captured or checked, reusing the objects that are there.

use std::slice;

use godot::prelude::*;
use tickloom::State;
use tickloom::state::DecodeError;

use super::read::{RNG_BYTES, Result, Source, decode_rng};
use super::schema::{ClassId, Content, ROOT, Type};
use super::{Classes, ScriptState, raw};
use crate::kit::{Map, TickloomMap, TickloomRng};

pub struct Restore<'a> {
    classes: &'a Classes,
    bytes: &'a [u8],
    maps: slice::Iter<'a, Map>,
}

impl<'a> Restore<'a> {
    pub fn state(classes: &'a Classes, state: &'a ScriptState, game: &Gd<Object>) -> Result<()> {
        Self { classes, bytes: state.bytes(), maps: state.maps().iter() }
            .fill(&mut game.to_variant(), ROOT)
    }

    /// A command or an event.
    pub fn message(classes: &'a Classes, of: &Type, bytes: &'a [u8]) -> Result<Variant> {
        Self { classes, bytes, maps: [].iter() }.value(of, &Variant::nil)
    }

    /// `old` gives what is in the value's place now.
    fn value(&mut self, of: &Type, old: &dyn Fn() -> Variant) -> Result<Variant> {
        let Classes { schema, helper, .. } = self.classes;
        Ok(match of {
            Type::Any(_) => {
                let own = self.bytes.own_type(schema)?;
                return self.value(&own, old);
            }
            Type::Nil => Variant::nil(),
            Type::Plain(plain) => plain.decode(self.bytes.items(plain)?, Variant::clone),
            Type::Text(VariantType::STRING_NAME) => {
                StringName::from(self.bytes.text()?).to_variant()
            }
            Type::Text(_) => self.bytes.text()?.to_variant(),
            Type::PackedTexts => {
                let texts = (0..self.bytes.length()?).map(|_| self.bytes.text().map(GString::from));
                texts.collect::<Result<PackedStringArray>>()?.to_variant()
            }
            Type::Array(of) => {
                let old = old().try_to::<AnyArray>().ok();
                let old =
                    |position| old.as_ref().and_then(|it| it.get(position)).unwrap_or_default();
                let items =
                    (0..self.bytes.length()?).map(|position| self.value(of, &|| old(position)));
                let items = items.collect::<Result<VarArray>>()?.to_variant();
                let [kind, native, script] = self.typing(of);
                helper.typed_array(&[items, kind, native, script])
            }
            Type::Dictionary(parts) => {
                let (old, mut entries) =
                    (old().try_to::<AnyDictionary>().ok(), VarDictionary::new());
                let old = old.filter(|it| !it.is_empty()).map(|it| it.values_array());
                let old =
                    |position| old.as_ref().and_then(|it| it.get(position)).unwrap_or_default();
                for position in 0..self.bytes.length()? {
                    let key = self.value(&parts[0], &Variant::nil)?;
                    entries.set(&key, &self.value(&parts[1], &|| old(position))?);
                }
                let typings = parts.iter().flat_map(|part| self.typing(part));
                helper.typed_dictionary(
                    &[entries.to_variant()].into_iter().chain(typings).collect::<Vec<_>>(),
                )
            }
            Type::Object(usual) => {
                let Some(class) = self.bytes.object(schema, *usual)? else {
                    return Ok(Variant::nil());
                };
                let mut object = self.reuse_or_make(class, old())?;
                self.fill(&mut object, class)?;
                object
            }
        })
    }

    /// How Godot's constructors name the type of a container's items.
    fn typing(&self, of: &Type) -> [Variant; 3] {
        let class =
            if let Type::Object(class) = of { Some(&self.classes.bindings[*class]) } else { None };
        let native = class.map(|it| it.native.clone()).unwrap_or_default();
        let script =
            class.and_then(|it| it.script.as_ref()).map(Gd::to_variant).unwrap_or_default();
        [of.kind().ord.to_variant(), native.to_variant(), script]
    }

    fn reuse_or_make(&self, class: ClassId, old: Variant) -> Result<Variant> {
        let classes = self.classes;
        if classes.class_of(&old) == Ok(Some(class)) {
            return Ok(old);
        }
        Ok(match (&classes.bindings[class].script, &classes.schema.classes[class].content) {
            (Some(script), _) => {
                classes.instantiate(script).map_err(DecodeError::new)?.to_variant()
            }
            (_, Content::Map) => TickloomMap::blank().to_variant(),
            _ => TickloomRng::seeded(0).to_variant(),
        })
    }

    fn fill(&mut self, object: &mut Variant, class: ClassId) -> Result<()> {
        let classes = self.classes;
        match &classes.schema.classes[class].content {
            Content::Variables(variables) => {
                for ((_, of), key) in variables.iter().zip(&classes.bindings[class].variables) {
                    if let Type::Plain(plain) = of {
                        plain
                            .decode(self.bytes.items(plain)?, |value| raw::set(object, key, value));
                    } else {
                        let value =
                            self.value(of, &|| raw::with_variable(object, key, Variant::clone))?;
                        raw::set(object, key, &value);
                    }
                }
            }
            Content::Rng => {
                object.to::<Gd<TickloomRng>>().bind_mut().rng =
                    decode_rng(self.bytes.take(RNG_BYTES)?)?;
            }
            Content::Map => {
                let map = self.maps.next().ok_or_else(|| DecodeError::new("a map is missing"))?;
                object.to::<Gd<TickloomMap>>().bind_mut().map.copy_from(map);
            }
            Content::Refused(why) => return Err(DecodeError::new(why)),
        }
        Ok(())
    }
}
