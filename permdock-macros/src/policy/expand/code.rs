//! Emits the typed half of a rule for one target: its condition and its shown fields.

use proc_macro2::{Delimiter, Group, Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::emitter::optional;
use crate::common::shown::{self, read_data, read_input};
use crate::common::spans::located;
use crate::policy::model::{Condition, Except, Parameter, Rule};
use crate::policy::parse::spelling::spelling;

pub fn code(rule: &Rule, target: &Ident) -> TokenStream {
    let shown =
        rule.approval.as_ref().map(|approval| &approval.shown).filter(|shown| !shown.is_empty());
    let excepted = rule.approval.as_ref().and_then(|approval| approval.except.as_ref());
    if rule.when.is_none() && shown.is_none() && excepted.is_none() && rule.fields.is_none() {
        return quote!(__permdock::Code::NONE);
    }
    let when = optional(rule.when.as_ref().map(|condition| when(condition, target)));
    let constants = optional(rule.when.as_ref().and_then(constants));
    let show = optional(
        shown
            .map(|fields| shown::read(fields, target))
            .map(|read| quote!(|__given, __values| #read)),
    );
    let except = optional(excepted.map(|excepted| except(excepted, target)));
    let fields = optional(rule.fields.as_ref().map(|listed| fields(listed, target)));
    let plain = rule.when.as_ref().is_none_or(|condition| condition.plain);
    quote! {
        __permdock::Code { when: #when, plain: #plain, constants: #constants, show: #show, except: #except, fields: #fields }
    }
}

fn when(condition: &Condition, target: &Ident) -> TokenStream {
    let data = condition.parameters[0].as_ref();
    let data = data.map(|data| bind(data, &read_data(&data.pattern, target)));
    let others = bind_all_but_data(condition, target);
    // Reuse the span of the user's parentheses, so that a syntax error is identical to the one
    // already reported, and is shown once.
    let body = &condition.body;
    let mut arguments = Group::new(Delimiter::Parenthesis, quote!(|| #body));
    arguments.set_span(condition.parentheses);
    quote! {
        |__given| {
            #data #others
            ::core::result::Result::Ok(__permdock::holds #arguments)
        }
    }
}

pub fn bind_all_but_data(condition: &Condition, target: &Ident) -> TokenStream {
    let [_, user, input, context] = &condition.parameters;
    let user = user.as_ref().map(|user| bind(user, &quote!(__permdock::principal(__given))));
    let input = input.as_ref().map(|input| bind(input, &read_input(&input.pattern, target)));
    let context = context.as_ref().map(|context| {
        let read = located(&context.pattern, quote!(__permdock::context::<#target, _>));
        bind(context, &quote!(#read(__given)))
    });
    quote!(#user #input #context)
}

fn bind(Parameter { pattern, ty }: &Parameter, source: &TokenStream) -> TokenStream {
    let ty = ty.as_ref().map(|ty| quote!(: #ty));
    quote!(let #pattern #ty = #source?;)
}

fn constants(condition: &Condition) -> Option<TokenStream> {
    let constants = &condition.constants;
    let names = constants.iter().map(|path| spelling(quote!(#path)));
    (!constants.is_empty()).then(|| {
        quote! {
            |__values| {
                #[allow(unused_imports)]
                use __permdock::NotPlain as _;
                #(__permdock::Constant(&#constants, #names).bind(__values);)*
            }
        }
    })
}

fn fields(listed: &[Ident], target: &Ident) -> TokenStream {
    let owner = located(&quote!(#(#listed)*), quote!(__permdock::owner::<#target, _>));
    let names = listed.iter().map(|field| field.unraw().to_string());
    quote! {
        |__given, __layout| {
            #[allow(unused_imports)]
            use __permdock::NotWritten as _;
            let __owner = #owner(__given)?;
            #(__layout.field(#names, &__owner.#listed);)*
            __permdock::Owner(__owner).describe(__layout);
            ::core::result::Result::Ok(())
        }
    }
}

fn except(Except { parameter, ids, .. }: &Except, target: &Ident) -> TokenStream {
    let data = bind(parameter, &read_data(&parameter.pattern, target));
    let each = ids.iter().map(|ids| {
        let each = located(ids, quote!(__permdock::Field(&#ids).each_id()));
        located(ids, quote!(__permdock::except(__ids, #each)))
    });
    quote! {
        |__given, __ids| {
            #[allow(unused_imports)]
            use __permdock::{ManyIds as _, OneId as _};
            #data
            #(#each;)*
            ::core::result::Result::Ok(())
        }
    }
}
