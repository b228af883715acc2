//! Reads a struct or an enum as one thing: a list of variants with fields.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Generics, Ident, LitStr, Member, Token, Type};
use syn::{Result, WherePredicate};

pub(crate) struct Model<'a> {
    pub name: &'a Ident,
    pub generics: &'a Generics,
    pub is_enum: bool,
    /// A struct has exactly one.
    pub variants: Vec<Variant<'a>>,
    pub display: bool,
    pub bound: Option<Punctuated<WherePredicate, Token![,]>>,
}

pub(crate) struct Variant<'a> {
    pub name: String,
    /// `Self` or `Self::Variant`.
    pub path: TokenStream,
    pub fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    /// What this field of `self` is bound to in a pattern.
    pub own: Ident,
    /// What this field of the second value is bound to.
    pub other: Ident,
}

impl<'a> Model<'a> {
    pub fn parse(input: &'a DeriveInput) -> Result<Self> {
        if let Some(lifetime) = input.generics.lifetimes().next() {
            let message = "a state owns its data: replace the reference with the value, an `Id`, \
                           or a `Static<T>` if it never changes";
            return Err(Error::new_spanned(lifetime, message));
        }
        let variants = match &input.data {
            Data::Struct(data) => vec![Variant::parse(&input.ident, quote!(Self), &data.fields)?],
            Data::Enum(data) => (data.variants.iter())
                .map(|syn::Variant { attrs, ident, fields, .. }| {
                    refuse_attributes(attrs)?;
                    Variant::parse(ident, quote!(Self::#ident), fields)
                })
                .collect::<Result<_>>()?,
            Data::Union(data) => {
                let message = "a union does not know which field it holds: use an enum";
                return Err(Error::new_spanned(data.union_token, message));
            }
        };
        let mut model = Self {
            name: &input.ident,
            generics: &input.generics,
            is_enum: matches!(input.data, Data::Enum(_)),
            variants,
            display: false,
            bound: None,
        };
        for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("state")) {
            attribute.parse_nested_meta(|option| {
                if option.path.is_ident("display") {
                    model.display = true;
                } else if option.path.is_ident("bound") {
                    let clause: LitStr = option.value()?.parse()?;
                    model.bound = Some(clause.parse_with(Punctuated::parse_terminated)?);
                } else {
                    return Err(option.error("expected `display` or `bound = \"...\"`"));
                }
                Ok(())
            })?;
        }
        Ok(model)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }
}

impl<'a> Variant<'a> {
    fn parse(name: &Ident, path: TokenStream, fields: &'a Fields) -> Result<Self> {
        let fields = (fields.iter().zip(fields.members()).enumerate())
            .map(|(position, (field, member))| {
                refuse_attributes(&field.attrs)?;
                let binding =
                    |side| format_ident!("__{side}_{position}", span = Span::mixed_site());
                Ok(Field { member, ty: &field.ty, own: binding("own"), other: binding("other") })
            })
            .collect::<Result<_>>()?;
        Ok(Self { name: name.unraw().to_string(), path, fields })
    }

    /// This variant as a pattern or an expression, with `value` for each field.
    pub fn with(&self, value: impl Fn(&Field<'_>) -> TokenStream) -> TokenStream {
        let path = &self.path;
        let members = self.fields.iter().map(|field| &field.member);
        let values = self.fields.iter().map(value);
        quote!(#path { #(#members: #values),* })
    }

    pub fn own_pattern(&self) -> TokenStream {
        self.with(|Field { own, .. }| quote!(#own))
    }

    pub fn other_pattern(&self) -> TokenStream {
        self.with(|Field { other, .. }| quote!(#other))
    }
}

impl Field<'_> {
    /// `<Type as State>`, placed so that errors point at the field's type.
    pub fn as_state(&self) -> TokenStream {
        let ty = self.ty;
        quote_spanned!(ty.span()=> <#ty as ::tickloom::State>)
    }

    pub fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(position) => position.index.to_string(),
        }
    }
}

fn refuse_attributes(attributes: &[syn::Attribute]) -> Result<()> {
    let message = "`#[state]` goes on the type. To leave a field out of snapshots, make it a \
                   `Scratch<T>` (working memory) or a `Static<T>` (never changes)";
    match attributes.iter().find(|attribute| attribute.path().is_ident("state")) {
        Some(attribute) => Err(Error::new_spanned(attribute, message)),
        None => Ok(()),
    }
}
