//! Runs `helper.gd`.

use godot::classes::{GDScript, Os};
use godot::prelude::*;

pub struct Helper {
    object: Gd<Object>,
    error: StringName,
    typed_array: StringName,
    typed_dictionary: StringName,
}

impl Helper {
    pub fn new() -> Self {
        let mut script = GDScript::new_gd();
        script.set_source_code(include_str!("helper.gd"));
        script.reload();
        let object = script.call("new", &[]);
        Os::singleton().call("add_logger", std::slice::from_ref(&object));
        let [error, typed_array, typed_dictionary] =
            ["error", "typed_array", "typed_dictionary"].map(StringName::from);
        Self { object: object.to(), error, typed_array, typed_dictionary }
    }

    /// Calls a script's method. Godot goes on after an error in it, so this listens for one.
    /// A method that stops at an `await` has not finished, which is an error too.
    pub fn call(
        &self,
        target: &Gd<Object>,
        method: &StringName,
        arguments: &[Variant],
    ) -> Result<Variant, String> {
        self.object.clone().set(&self.error, &GString::new().to_variant());
        let result =
            target.clone().try_call(method, arguments).map_err(|error| error.to_string())?;
        let error = self.object.get(&self.error).to::<GString>();
        if !error.is_empty() {
            Err(error.to_string())
        } else if is_suspended(&result) {
            Err("it has an `await`, which no rollback can undo; count ticks in a variable".into())
        } else {
            Ok(result)
        }
    }

    /// `arguments` are those of Godot's constructor for a typed array.
    pub fn typed_array(&self, arguments: &[Variant]) -> Variant {
        self.object.clone().call(&self.typed_array, arguments)
    }

    pub fn typed_dictionary(&self, arguments: &[Variant]) -> Variant {
        self.object.clone().call(&self.typed_dictionary, arguments)
    }
}

fn is_suspended(result: &Variant) -> bool {
    result.get_type() == VariantType::OBJECT
        && result.try_to::<Gd<Object>>().is_ok_and(|it| it.is_class("GDScriptFunctionState"))
}

impl Drop for Helper {
    fn drop(&mut self) {
        Os::singleton().call("remove_logger", &[self.object.to_variant()]);
    }
}
