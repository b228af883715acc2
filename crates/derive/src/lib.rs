//! The derive macro for Tickloom's `State` trait. Use it through the `tickloom` crate.

mod bounds;
mod expand;
mod model;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Implements `State` from the list of a type's fields, so that none can be forgotten.
///
/// It covers structs and enums, generic and recursive ones too. Two attributes go on the type:
///
/// - `#[state(display)]` shows the value in diffs and dumps as its `Display` does, not by fields.
/// - `#[state(bound = "T: State")]` replaces the inferred `where` clause. Generic types that
///   contain each other need it.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    model::Model::parse(&input)
        .map_or_else(syn::Error::into_compile_error, |model| expand::state_impl(&model))
        .into()
}
