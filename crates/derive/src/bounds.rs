//! Infers the `where` clause of a generic type's impl.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Generics, Ident, parse_quote};

use crate::model::Model;

/// Bounds the fields' types, not the parameters, so that `Scratch<T>`, `Id<T>` and `T::Number`
/// ask only for what they need.
pub(crate) fn bounded_generics(model: &Model<'_>) -> Generics {
    let mut generics = model.generics.clone();
    let parameters: Vec<&Ident> = model.generics.type_params().map(|each| &each.ident).collect();
    let predicates = &mut generics.make_where_clause().predicates;
    // A field that is a state implies this. Assuming it leaves one error for an `Rc`, not twenty,
    // and `for` keeps the compiler from checking it here.
    for ty in model.fields().map(|field| field.ty) {
        predicates.push(parse_quote!(for<'__any> #ty: ::core::marker::Send + ::core::marker::Sync));
    }
    if parameters.is_empty() {
        return generics;
    }
    predicates.push(parse_quote!(Self: 'static));
    if model.display {
        predicates.push(parse_quote!(Self: ::core::fmt::Display));
    }
    if let Some(bound) = &model.bound {
        predicates.extend(bound.iter().cloned());
        return generics;
    }
    for ty in model.fields().map(|field| field.ty) {
        let names = |name: &str| mentions(ty.to_token_stream(), name);
        let mut used = parameters.iter().filter(|parameter| names(&parameter.to_string()));
        if names("Self") || names(&model.name.to_string()) {
            // A bound on a type that contains this one would send the compiler round in circles.
            for parameter in used {
                predicates.push(parse_quote!(#parameter: ::tickloom::State));
            }
        } else if used.next().is_some() {
            predicates.push(parse_quote!(#ty: ::tickloom::State));
        }
    }
    generics
}

fn mentions(tokens: TokenStream, name: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Punct(_) | TokenTree::Literal(_) => false,
    })
}
