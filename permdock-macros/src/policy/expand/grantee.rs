//! Emits the clauses of a grantee or of an approver.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use super::emitter::{Emitter, optional};
use crate::common::spans::located;
use crate::policy::model::{Clause, Demand};

impl Emitter<'_> {
    pub fn clauses(&mut self, clauses: &[Clause]) -> TokenStream {
        let target = self.targets.first();
        let clauses = clauses.iter().map(|Clause { anyone, roles, demands, users }| {
            let demands: Vec<_> = demands.iter().map(|demand| self.demand(demand)).collect();
            let users = users.iter().map(|(id, issuer)| {
                let id = self.text(id);
                let issuer = optional(issuer.as_ref().map(|issuer| self.text(issuer)));
                quote!(__permdock::User { id: #id, issuer: #issuer })
            });
            quote!(__permdock::Clause {
                anyone: #anyone,
                roles: &[#({ let __role: __permdock::RoleOf<#target> = #roles; __role as u16 }),*],
                demands: &[#(#demands),*],
                users: &[#(#users),*],
            })
        });
        quote!(&[#(#clauses),*])
    }

    fn demand(&mut self, demand: &Demand) -> TokenStream {
        let target = self.targets.first();
        match demand {
            Demand::Plan(plan) => {
                let plan = located(plan, quote!(__permdock::plan::<#target, _>(#plan)));
                quote!(__permdock::Demand::Plan(#plan as u16))
            }
            Demand::Relation(relation) => {
                let value =
                    located(relation, quote!(__permdock::relation::<#target, _>(#relation)));
                let value = self.value(quote!(__permdock::Demand), value);
                self.check_each(relation, quote!(check_relation), quote!(#value));
                quote!(#value)
            }
            Demand::RelationThrough(relation, through) => {
                let links = through.iter().map(|link| link.unraw().to_string().to_snake_case());
                let value = located(
                    relation,
                    quote!(__permdock::relation_through::<#target, _>(#relation, &[#(#links),*])),
                );
                let value = self.value(quote!(__permdock::Demand), value);
                self.check_each(relation, quote!(check_relation_approver), quote!(#value));
                for (position, link) in through.iter().enumerate() {
                    self.check_each(link, quote!(check_through), quote!(#value, #position));
                }
                quote!(#value)
            }
            Demand::Holder(permission) => {
                let [value, check] = [false, true].map(|check| {
                    let call = quote!(__permdock::holder::<#target, _>(#permission, #check));
                    located(permission, call)
                });
                self.items.push(quote!(const _: __permdock::Demand = #check;));
                value
            }
            Demand::Assurance { acr, amr, max_age } => {
                let [acr, amr] = [acr, amr].map(|words| {
                    Vec::from_iter(
                        words.iter().map(|word| self.checked_text(word, quote!(check_word))),
                    )
                });
                let max_age =
                    max_age.as_ref().map(|age| self.checked_text(age, quote!(check_duration)));
                let max_age = optional(max_age.map(|age| quote!(__permdock::seconds(#age))));
                quote!(__permdock::Demand::Assurance(
                    &__permdock::AssuranceTerms { acr: &[#(#acr),*], amr: &[#(#amr),*], max_age: #max_age }
                ))
            }
        }
    }
}
