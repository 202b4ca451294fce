//! Emits a rule's validity, fields, quota, obligations and break-glass terms.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::emitter::{Emitter, optional};
use crate::common::spans::located;
use crate::policy::model::{Obligation, Quota, Rule};

impl Emitter<'_> {
    /// The fields of the rule's constant, for those terms that it has.
    pub fn terms(&mut self, rule: &Rule) -> TokenStream {
        let validity = self.validity(rule).map(|validity| quote!(validity: #validity,));
        let fields = rule.fields.as_ref().map(|fields| self.fields(fields));
        let limit = rule.limit.as_ref().map(|quota| self.limit(quota));
        let obligations =
            (!rule.obligations.is_empty()).then(|| self.obligations(&rule.obligations));
        self.check_restriction(rule);
        let glass = rule.breaks_glass().then(|| self.glass(rule));
        quote!(#validity #fields #limit #obligations #glass)
    }

    fn check_restriction(&mut self, rule: &Rule) {
        let constant = self.constant.clone();
        match (&rule.limit, &rule.fields) {
            (Some(quota), _) => {
                self.check_each(&quota.head, quote!(check_restriction), quote!(&#constant))
            }
            (_, Some(fields)) => {
                self.check_each(&quote!(#(#fields)*), quote!(check_restriction), quote!(&#constant))
            }
            (None, None) => {}
        }
    }

    fn validity(&mut self, rule: &Rule) -> Option<TokenStream> {
        rule.valid_from.as_ref().or(rule.valid_until.as_ref())?;
        let from =
            rule.valid_from.as_ref().map(|from| self.checked_text(from, quote!(check_instant)));
        let until = rule.valid_until.as_ref().map(|until| {
            let (value, constant) = (self.text(until), self.constant.clone());
            self.check(until, quote!(check_valid_until(#value, &#constant)));
            value
        });
        let [from, until] = [from, until].map(|text| {
            text.map_or(optional(None::<Ident>), |text| quote!(__permdock::instant(#text)))
        });
        Some(optional(Some(quote!(__permdock::Validity { from: #from, until: #until }))))
    }

    fn fields(&mut self, fields: &[Ident]) -> TokenStream {
        self.check_each(&quote!(#(#fields)*), quote!(check_fields_of_one), quote!());
        let names = fields.iter().map(|field| field.unraw().to_string());
        quote!(fields: ::core::option::Option::Some(&[#(#names),*]),)
    }

    fn limit(
        &mut self,
        Quota { count, window, soft, alert_at, per_tenant, head }: &Quota,
    ) -> TokenStream {
        let (calls, constant) = (self.number(count), self.constant.clone());
        self.check(count, quote!(check_calls(#calls)));
        self.check_each(head, quote!(check_one_counter), quote!(&#constant));
        let window = self.checked_text(window, quote!(check_duration));
        let alert_at = optional(alert_at.as_ref().map(|alert_at| {
            let value = self.number(alert_at);
            self.check(alert_at, quote!(check_alert(#value, &#constant)));
            quote!(__permdock::calls(#value))
        }));
        quote!(limit: ::core::option::Option::Some(&__permdock::Limit {
            count: __permdock::calls(#calls),
            window: __permdock::seconds(#window),
            soft: #soft,
            alert_at: #alert_at,
            per_tenant: #per_tenant,
        }),)
    }

    fn obligations(&mut self, obligations: &[Obligation]) -> TokenStream {
        let constant = self.constant.clone();
        let duties =
            obligations.iter().enumerate().map(|(position, obligation)| match obligation {
                Obligation::BuiltIn(variant) => {
                    self.check(variant, quote!(check_obligation(&#constant, #position)));
                    quote!(__permdock::Duty::#variant)
                }
                Obligation::App { name, detail } => {
                    self.check(name, quote!(check_obligation(&#constant, #position)));
                    let name = self.text(name);
                    let detail = optional(detail.as_ref().map(|detail| {
                        let show = located(detail, quote!(__permdock::detail(__values, #detail)));
                        quote!(|__values| #show)
                    }));
                    quote!(__permdock::Duty::App(#name, #detail))
                }
            });
        quote!(obligations: &[#(#duties),*],)
    }

    fn glass(&mut self, rule: &Rule) -> TokenStream {
        let purposes: Vec<_> = rule
            .purposes
            .iter()
            .map(|purpose| self.checked_text(purpose, quote!(check_word)))
            .collect();
        let lifts = rule.lifts.iter().map(|name| {
            let value = self.text(name);
            self.check_each(name, quote!(check_lifts), quote!(#value));
            value
        });
        quote!(glass: ::core::option::Option::Some(&__permdock::Glass { lifts: &[#(#lifts),*], purposes: &[#(#purposes),*] }),)
    }
}
