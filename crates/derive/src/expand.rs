//! Writes each method of `State` as the same method called on every field.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Member;

use crate::bounds::bounded_generics;
use crate::model::{Field, Model, Variant};

pub(crate) fn state_impl(model: &Model<'_>) -> TokenStream {
    let name = model.name;
    let generics = bounded_generics(model);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let items = [
        layout(model),
        snapshot_method(model),
        copying(model),
        encoding(model),
        decoding(model),
        describe(model),
    ];
    quote! {
        #[automatically_derived]
        impl #impl_generics ::tickloom::State for #name #type_generics #where_clause {
            #(#items)*
        }
    }
}

/// Matches on `self` with every field bound. `arm` also gets the variant's tag.
fn match_self(model: &Model<'_>, arm: impl Fn(&Variant<'_>, u32) -> TokenStream) -> TokenStream {
    if model.variants.is_empty() {
        return quote!(match *self {});
    }
    let patterns = model.variants.iter().map(Variant::own_pattern);
    let arms = model.variants.iter().zip(0..).map(|(variant, tag)| arm(variant, tag));
    quote!(match self { #(#patterns => { #arms })* })
}

/// Calls `method` on each field of `variant`, with `arguments` after the field.
fn calls(
    variant: &Variant<'_>,
    method: TokenStream,
    arguments: impl Fn(&Field<'_>) -> TokenStream,
) -> Vec<TokenStream> {
    let call = |field: &Field<'_>| {
        let (state, own, arguments) = (field.as_state(), &field.own, arguments(field));
        quote!(#state::#method(#own, #arguments))
    };
    variant.fields.iter().map(call).collect()
}

/// A new value, each field of which is the result of `method` on that field of `self`.
fn rebuild(model: &Model<'_>, method: TokenStream) -> TokenStream {
    match_self(model, |variant, _| {
        variant.with(|field| {
            let (state, own) = (field.as_state(), &field.own);
            quote!(#state::#method(#own))
        })
    })
}

/// Calls `method` on the pairs of fields of `self` and `__other`, if the variants are the same.
fn pairwise(model: &Model<'_>, method: TokenStream, otherwise: TokenStream) -> TokenStream {
    let arms = model.variants.iter().map(|variant| {
        let (own, other) = (variant.own_pattern(), variant.other_pattern());
        let calls = calls(variant, method.clone(), |Field { other, .. }| quote!(#other));
        quote!((#own, #other) => { #(#calls;)* })
    });
    let otherwise = (model.variants.len() != 1).then(|| quote!((__own, __other) => #otherwise,));
    quote!(match (self, __other) { #(#arms)* #otherwise })
}

fn layout(model: &Model<'_>) -> TokenStream {
    let states = model.fields().map(Field::as_state);
    let layout = if model.is_enum {
        quote!(of_enum(&[#(#states::LAYOUT.shape()),*]))
    } else {
        let members = model.fields().map(|field| &field.member);
        quote!(of_struct(&[#((::core::mem::offset_of!(Self, #members), #states::LAYOUT.shape())),*]))
    };
    // Both constructors ask for a list of all the fields, which is what they get.
    quote! {
        const LAYOUT: ::tickloom::state::Layout<Self> =
            unsafe { ::tickloom::state::Layout::#layout };
    }
}

/// An enum is always copied, since a restore may find another variant than was saved.
fn snapshot_method(model: &Model<'_>) -> TokenStream {
    if model.is_enum || model.fields().next().is_none() {
        return TokenStream::new();
    }
    let states = model.fields().map(Field::as_state);
    let pattern = model.variants[0].own_pattern();
    let visits = calls(&model.variants[0], quote!(visit_as_field), |_| quote!(__visitor));
    quote! {
        const SNAPSHOTS: ::tickloom::state::SnapshotMethod<Self> =
            ::tickloom::state::SnapshotMethod::of_struct(
                #(#states::SNAPSHOTS.is_copy())&&*,
                |#pattern, __visitor| { #(#visits;)* },
            );
    }
}

fn copying(model: &Model<'_>) -> TokenStream {
    let copy = rebuild(model, quote!(copy));
    let copy_from =
        pairwise(model, quote!(copy_from), quote!(*__own = ::tickloom::State::copy(__other)));
    let snapshot = rebuild(model, quote!(to_snapshot));
    let save = pairwise(
        model,
        quote!(save_snapshot),
        quote!(*__other = ::tickloom::State::to_snapshot(__own)),
    );
    let release = match_self(model, |variant, _| {
        let calls = calls(variant, quote!(release_snapshot), |_| quote!());
        quote!(#(#calls;)*)
    });
    let heap_size = match_self(model, |variant, _| {
        let calls = calls(variant, quote!(heap_size), |_| quote!());
        quote!(0 #(+ #calls)*)
    });
    quote! {
        #[inline]
        fn copy(&self) -> Self { #copy }
        #[inline]
        fn copy_from(&mut self, __other: &Self) { #copy_from }
        #[inline]
        fn to_snapshot(&mut self) -> Self { #snapshot }
        #[inline]
        fn save_snapshot(&mut self, __other: &mut Self) { #save }
        #[inline]
        fn release_snapshot(&mut self) { #release }
        #[inline]
        fn heap_size(&self) -> ::core::primitive::usize { #heap_size }
    }
}

fn encoding(model: &Model<'_>) -> TokenStream {
    let encode = match_self(model, |variant, tag| {
        let tag = model.is_enum.then(|| quote!(::tickloom::State::encode(&#tag, __out);));
        let calls = calls(variant, quote!(encode), |_| quote!(__out));
        quote!(#tag #(#calls;)*)
    });
    let pack = match_self(model, |variant, tag| {
        let tag = model.is_enum.then(|| quote!(::tickloom::State::pack(&#tag, __out);));
        let calls = calls(variant, quote!(pack), |_| quote!(__out));
        quote!(#tag #(#calls;)*)
    });
    quote! {
        #[inline]
        fn encode(&self, __out: &mut ::tickloom::state::Encoder<'_>) { #encode }
        #[inline(always)]
        fn pack(&self, __out: &mut ::tickloom::state::Packer<'_>) { #pack }
    }
}

fn decoding(model: &Model<'_>) -> TokenStream {
    let error = quote!(::tickloom::state::DecodeError);
    let in_field = |field: &Field<'_>| {
        let name = field.name();
        quote!(.map_err(|__error| __error.in_field(#name))?)
    };
    let values = model.variants.iter().map(|variant| {
        variant.with(|field| {
            let (state, in_field) = (field.as_state(), in_field(field));
            quote!(#state::decode(__input) #in_field)
        })
    });
    let (decode, decode_into) = if model.is_enum {
        let (name, tags) = (model.name.to_string(), 0_u32..);
        let arms = values
            .zip(tags)
            .map(|(value, tag)| quote!(#tag => ::core::result::Result::Ok(#value),));
        let decode = quote! {
            match <::core::primitive::u32 as ::tickloom::State>::decode(__input)? {
                #(#arms)*
                __tag => ::core::result::Result::Err(#error::unknown_variant(#name, __tag)),
            }
        };
        (decode, None)
    } else {
        let body = match_self(model, |variant, _| {
            let calls = calls(variant, quote!(decode_into), |_| quote!(__input));
            let in_fields = variant.fields.iter().map(in_field);
            quote!(#(#calls #in_fields;)* ::core::result::Result::Ok(()))
        });
        let decode_into = quote! {
            fn decode_into(
                &mut self,
                __input: &mut ::tickloom::state::Decoder<'_>,
            ) -> ::core::result::Result<(), #error> { #body }
        };
        (quote!(::core::result::Result::Ok(#(#values)*)), Some(decode_into))
    };
    quote! {
        fn decode(
            __input: &mut ::tickloom::state::Decoder<'_>,
        ) -> ::core::result::Result<Self, #error> { #decode }
        #decode_into
    }
}

fn describe(model: &Model<'_>) -> TokenStream {
    let value = quote!(::tickloom::state::Value);
    let by_fields = |variant: &Variant<'_>, _| {
        let name = &variant.name;
        let names = variant.fields.iter().map(Field::name);
        let values = calls(variant, quote!(describe), |_| quote!());
        let is_newtype = matches!(variant.fields[..], [Field { member: Member::Unnamed(_), .. }]);
        if is_newtype && !model.is_enum {
            return quote!(#(#values)*);
        }
        let constructor = if model.is_enum { quote!(variant) } else { quote!(record) };
        quote!(#value::#constructor(#name) #(.field(#names, #values))*)
    };
    let body =
        if model.display { quote!(#value::display(self)) } else { match_self(model, by_fields) };
    quote!(fn describe(&self) -> #value { #body })
}
