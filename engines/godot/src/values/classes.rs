//! Finds the classes that a game's values can have, and every variable of each.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use godot::classes::{Engine, Script};
use godot::prelude::*;

use super::helper::Helper;
use super::raw;
use super::schema::{Class, ClassId, Content, Schema, Type};

/// Godot's `PROPERTY_USAGE_SCRIPT_VARIABLE`.
const SCRIPT_VARIABLE: i64 = 4096;
const MAX_KNOWN_OBJECTS: usize = 100_000;
const NATIVE_CLASSES: [&str; 4] = ["TickloomRng", "TickloomMap", "RefCounted", "Object"];

/// A game's [`Schema`], with Godot's side of each class.
pub struct Classes {
    pub schema: Arc<Schema>,
    pub helper: Helper,
    pub(super) bindings: Vec<Binding>,
    by_script: BTreeMap<InstanceId, ClassId>,
    /// The objects that have been met lately. To ask one for its script costs more than to capture it.
    by_object: RefCell<foldhash::HashMap<u64, ClassId>>,
    /// The project's classes that have a `class_name`, each with its base's name and its file.
    global: BTreeMap<String, [String; 2]>,
}

pub(super) struct Binding {
    pub script: Option<Gd<Script>>,
    pub native: StringName,
    pub variables: Vec<StringName>,
}

/// The names and the declarations of an object's script variables, or of a script's static ones.
pub fn script_variables(object: &Gd<Object>) -> Vec<(StringName, VarDictionary)> {
    let properties = object.get_property_list();
    let variables =
        properties.iter_shared().filter(|it| it.at("usage").to::<i64>() & SCRIPT_VARIABLE != 0);
    variables.map(|it| (StringName::from(&it.at("name").stringify()), it)).collect()
}

impl Classes {
    /// Those that `game` names in its constants and in the types of its variables, and so on from
    /// there, and the project's named classes that extend one of those.
    pub fn of(game: &Gd<Script>) -> Result<Self, String> {
        let settings = Engine::singleton().get_singleton("ProjectSettings");
        let list = settings.map(|mut it| it.call("get_global_class_list", &[]).to::<AnyArray>());
        let global = list.iter().flat_map(AnyArray::iter_shared).map(|entry| {
            let text = |key| entry.to::<AnyDictionary>().at(key).to_string();
            (text("class"), [text("base"), text("path")])
        });
        let (schema, bindings, by_script, by_object) = Default::default();
        let mut classes = Self {
            schema,
            helper: Helper::new(),
            bindings,
            by_script,
            by_object,
            global: global.collect(),
        };
        classes.add_script(game, "Game")?;
        NATIVE_CLASSES.into_iter().for_each(|name| _ = classes.add_native(name));
        Ok(classes)
    }

    pub fn scripts(&self) -> impl Iterator<Item = (&str, &Gd<Script>)> {
        let classes = self.schema.classes.iter().zip(&self.bindings);
        classes.filter_map(|(class, binding)| Some((class.name.as_str(), binding.script.as_ref()?)))
    }

    pub fn instantiate(&self, script: &Gd<Script>) -> Result<Gd<Object>, String> {
        let made = self.helper.call(&script.clone().upcast(), &"new".into(), &[])?;
        made.try_to().map_err(|_| format!("{} cannot be instantiated", script.get_path()))
    }

    fn class_list(&mut self) -> &mut Vec<Class> {
        &mut Arc::get_mut(&mut self.schema).expect("it is not shared while it grows").classes
    }

    fn push(
        &mut self,
        name: String,
        content: Content,
        script: Option<Gd<Script>>,
        native: StringName,
    ) -> ClassId {
        self.class_list().push(Class { name, base: None, content });
        self.bindings.push(Binding { script, native, variables: Vec::new() });
        self.bindings.len() - 1
    }

    fn add_native(&mut self, name: &str) -> ClassId {
        let content = match name {
            "TickloomRng" => Content::Rng,
            "TickloomMap" => Content::Map,
            _ => Content::Refused(why_not(name)),
        };
        self.schema.find(name).unwrap_or_else(|| self.push(name.into(), content, None, name.into()))
    }

    /// A class with no `class_name` is named after the constant or the variable that led to it.
    fn add_script(&mut self, script: &Gd<Script>, found_as: &str) -> Result<ClassId, String> {
        if let Some(&known) = self.by_script.get(&script.instance_id()) {
            return Ok(known);
        }
        let (global, native) =
            (script.get_global_name().to_string(), script.get_instance_base_type());
        let mut name = if global.is_empty() { found_as.into() } else { global.clone() };
        while self.schema.find(&name).is_some() {
            name.push('\'');
        }
        let refusal = why_refused(script);
        let content = Content::Refused(refusal.clone().unwrap_or_default());
        let class = self.push(name.clone(), content, Some(script.clone()), native.clone());
        self.by_script.insert(script.instance_id(), class);
        if native != "RefCounted" {
            return Ok(class);
        }

        let constants = script.clone().get_script_constant_map();
        let scripts = constants
            .iter_shared()
            .filter_map(|(name, it)| Some((name.to_string(), it.try_to().ok()?)));
        for (name, script) in scripts.collect::<BTreeMap<String, Gd<Script>>>() {
            self.add_script(&script, &name)?;
        }
        // Every game extends the same class, which must not bring in the project's other games.
        let base =
            match script.get_base_script().filter(|it| it.get_global_name() != "TickloomGame") {
                Some(base) => self.add_script(&base, &format!("{name}.super"))?,
                None => self.add_native("RefCounted"),
            };
        self.class_list()[class].base = Some(base);
        if refusal.is_none() {
            self.add_variables(class, script)?;
        }
        let heirs = self.global.iter().filter(|(_, [base, _])| *base == global);
        for heir in heirs.map(|(heir, _)| heir.clone()).collect::<Vec<_>>() {
            self.add_named(&heir)?;
        }
        Ok(class)
    }

    fn add_named(&mut self, name: &str) -> Result<ClassId, String> {
        match self.global.get(name) {
            Some([_, path]) => self.add_script(&try_load(path).map_err(|it| it.to_string())?, name),
            None => Ok(self.add_native(name)),
        }
    }

    /// A declaration does not name inner classes, so the types come from a new object's values.
    fn add_variables(&mut self, class: ClassId, script: &Gd<Script>) -> Result<(), String> {
        let (example, mut variables) = (self.instantiate(script)?, Vec::new());
        for (name, declaration) in script_variables(&example) {
            let path = format!("{}.{name}", self.schema.classes[class].name);
            if example.has_method(&format!("@{name}_setter")) {
                let why = format!(
                    "has a setter for `{name}`, and a rollback would run that; use a method"
                );
                self.class_list()[class].content = Content::Refused(why);
                return Ok(());
            }
            let (kind, value) =
                (VariantType { ord: declaration.at("type").to() }, example.get(&name));
            let of = match kind {
                VariantType::NIL => Type::ANY,
                VariantType::OBJECT if value.is_nil() => {
                    Type::Object(self.add_named(&declaration.at("class_name").to_string())?)
                }
                _ => match self.add_type_of(&value, &path)? {
                    // An untyped variable can be given a typed container.
                    Type::Array(item) if is_open(&item) => Type::Any(kind),
                    Type::Dictionary(parts) if parts.iter().all(is_open) => Type::Any(kind),
                    of => of,
                },
            };
            variables.push((name.to_string(), of));
            self.bindings[class].variables.push(name);
        }
        self.class_list()[class].content = Content::Variables(variables);
        Ok(())
    }

    /// The type of `example`, whose classes are added if they are new.
    pub fn add_type_of(&mut self, example: &Variant, found_as: &str) -> Result<Type, String> {
        let of = type_of(example, |script, native| match script {
            Some(script) => self.add_script(&script, found_as),
            None => Ok(self.add_native(&native.to_string())),
        });
        // A value that cannot be state is refused when it is captured, where its path is known.
        Ok(of?.unwrap_or(Type::ANY))
    }

    pub(super) fn type_of(&self, value: &Variant) -> Result<Type, String> {
        type_of(value, |script, native| self.find(script, native))?.ok_or_else(|| {
            let kind = godot::global::type_string(value.get_type().ord.into());
            format!("holds a {kind}, which cannot be saved or sent")
        })
    }

    /// It is `None` for anything but a live object.
    pub(super) fn class_of(&self, value: &Variant) -> Result<Option<ClassId>, String> {
        if raw::kind(value) != VariantType::OBJECT {
            return Ok(None);
        }
        let (id, mut known) = (raw::identity(value), self.by_object.borrow_mut());
        if let Some(&class) = known.get(&id) {
            return Ok(Some(class));
        }
        let Ok(object) = value.try_to::<Gd<Object>>() else { return Ok(None) };
        let class = self.find(object.get_script(), StringName::from(&object.get_class()))?;
        if known.len() == MAX_KNOWN_OBJECTS {
            known.clear();
        }
        known.insert(id, class);
        Ok(Some(class))
    }

    fn find(&self, script: Option<Gd<Script>>, native: StringName) -> Result<ClassId, String> {
        let Some(script) = script else {
            let known =
                self.bindings.iter().position(|it| it.script.is_none() && it.native == native);
            return known.ok_or_else(|| {
                format!("holds a {native}, which {}", why_not(&native.to_string()))
            });
        };
        self.by_script.get(&script.instance_id()).copied().ok_or_else(|| {
            let why = why_refused(&script).unwrap_or_else(|| {
                "the game does not know; give the variable that type, or preload the script into a constant".into()
            });
            format!("holds an object of the script `{}`, which {why}", script.get_path())
        })
    }
}

fn is_open(item: &Type) -> bool {
    matches!(item, Type::Any(VariantType::NIL))
}

/// It is `None` for a kind of value that cannot be state.
fn type_of(
    value: &Variant,
    mut class: impl FnMut(Option<Gd<Script>>, StringName) -> Result<ClassId, String>,
) -> Result<Option<Type>, String> {
    let mut item = |part: &str| {
        let ask = |what: &str| value.call(&format!("get_typed_{part}{what}"), &[]);
        Ok::<_, String>(match (VariantType { ord: ask("builtin").to() }) {
            VariantType::OBJECT => {
                Type::Object(class(ask("script").try_to().ok(), ask("class_name").to())?)
            }
            kind @ (VariantType::NIL | VariantType::ARRAY | VariantType::DICTIONARY) => {
                Type::Any(kind)
            }
            kind => Type::simple(kind).unwrap_or(Type::ANY),
        })
    };
    Ok(match value.get_type() {
        VariantType::ARRAY => Some(Type::Array(Box::new(item("")?))),
        VariantType::DICTIONARY => {
            Some(Type::Dictionary(Box::new([item("key_")?, item("value_")?])))
        }
        VariantType::OBJECT => match value.try_to::<Gd<Object>>() {
            Ok(object) => Some(Type::Object(class(
                object.get_script(),
                StringName::from(&object.get_class()),
            )?)),
            Err(_) => Some(Type::Nil),
        },
        kind => Type::simple(kind),
    })
}

fn why_refused(script: &Gd<Script>) -> Option<String> {
    let native = script.get_instance_base_type();
    let needs_arguments = || {
        let methods = script.clone().get_script_method_list();
        let init = methods.iter_shared().find(|method| method.at("name").to_string() == "_init");
        let count = |list: Variant| list.to::<AnyArray>().len();
        init.is_some_and(|init| count(init.at("args")) > count(init.at("default_args")))
    };
    if native != "RefCounted" {
        Some(why_not(&native.to_string()))
    } else if script.is_abstract() {
        Some("is abstract".into())
    } else {
        needs_arguments().then(|| {
            "a rollback cannot make anew; give the parameters of its `_init` defaults".into()
        })
    }
}

fn why_not(native: &str) -> String {
    let extends = |base: &str| godot::classes::ClassDb::singleton().is_parent_class(native, base);
    let why = match native {
        _ if extends("Node") => "is a node; keep nodes out of the state, and have them follow it",
        _ if extends("Resource") => {
            "is a resource; keep those in a constant, and an index in the state"
        }
        "RandomNumberGenerator" => "differs between machines; use a TickloomRng",
        "TickloomGrid" => "is only for one step; keep it in a local variable",
        _ => "has contents that no script variable holds",
    };
    why.into()
}
