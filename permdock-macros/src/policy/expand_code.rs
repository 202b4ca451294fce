//! Emits the typed half of a rule for one target: its condition and its shown fields.

use proc_macro2::{Delimiter, Group, Ident, TokenStream};
use quote::{ToTokens, quote};

use super::condition::{Condition, Parameter};
use super::emitter::optional;
use super::rule::Rule;
use crate::field::Field;
use crate::spans::located;

pub fn code(rule: &Rule, target: &Ident) -> TokenStream {
    let shown =
        rule.approval.as_ref().map(|approval| &approval.shown).filter(|shown| !shown.is_empty());
    if rule.when.is_none() && shown.is_none() {
        return quote!(__permdock::Code::NONE);
    }
    let when = optional(rule.when.as_ref().map(|condition| when(condition, target)));
    let constants = optional(rule.when.as_ref().and_then(constants));
    let show = optional(shown.map(|fields| show(fields, target)));
    let plain = rule.when.as_ref().is_none_or(|condition| condition.plain);
    let lints = &rule.attributes.others;
    quote! {
        #(#lints)*
        __permdock::Code { when: #when, plain: #plain, constants: #constants, show: #show }
    }
}

fn when(condition: &Condition, target: &Ident) -> TokenStream {
    let [data, user, input, context] = &condition.parameters;
    let data = data.as_ref().map(|data| bind(data, &read_data(&data.pattern, target)));
    let user = user.as_ref().map(|user| bind(user, &quote!(__permdock::principal(__given))));
    let input = input.as_ref().map(|input| bind(input, &read_input(&input.pattern, target)));
    let context = context.as_ref().map(|context| {
        let read = located(&context.pattern, quote!(__permdock::context::<#target, _>));
        bind(context, &quote!(#read(__given)))
    });
    // The same parentheses, so that a syntax error is the very one the compiler has reported.
    let body = &condition.body;
    let mut arguments = Group::new(Delimiter::Parenthesis, quote!(|| #body));
    arguments.set_span(condition.parentheses);
    quote! {
        |__given| {
            #data #user #input #context
            ::core::result::Result::Ok(__permdock::holds #arguments)
        }
    }
}

fn bind(Parameter { pattern, ty }: &Parameter, source: &TokenStream) -> TokenStream {
    let ty = ty.as_ref().map(|ty| quote!(: #ty));
    quote!(let #pattern #ty = #source?;)
}

fn read_data(at: &impl ToTokens, target: &Ident) -> TokenStream {
    let read = located(at, quote!(__permdock::data::<#target, _>));
    quote!(#read(__given))
}

fn read_input(at: &impl ToTokens, target: &Ident) -> TokenStream {
    let read = located(at, quote!(__permdock::input::<#target, _>));
    quote!(#read(__given))
}

fn constants(condition: &Condition) -> Option<TokenStream> {
    let constants = &condition.constants;
    (!constants.is_empty()).then(|| {
        quote! {
            |__values| {
                #[allow(unused_imports)]
                use __permdock::NotPlain as _;
                #(__permdock::Constant(&#constants).bind(__values);)*
            }
        }
    })
}

fn show(fields: &[Field], target: &Ident) -> TokenStream {
    let of_input = fields.iter().find(|field| field.after("input").is_some());
    let of_data = fields.iter().find(|field| field.after("input").is_none());
    let data =
        of_data.map(|field| read_data(field, target)).map(|data| quote!(let __data = #data?;));
    let input =
        of_input.map(|field| read_input(field, target)).map(|input| quote!(let __input = #input?;));
    let values = fields.iter().map(|field| {
        let value = match field.after("input") {
            Some(field) => quote!(__input.#field),
            None => quote!(__data.#field),
        };
        let local = located(field, quote!(__value));
        let show = located(field, quote!(__permdock::show(__values, #local)));
        quote!(let #local = &#value; #show;)
    });
    quote! {
        |__given, __values| {
            #data #input
            #(#values)*
            ::core::result::Result::Ok(())
        }
    }
}
