//! Emits one rule as a constant, with the assertions that check its values.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::emitter::{Emitter, optional};
use crate::common::spans::located;
use crate::policy::model::{Approval, Clause, Effect, Escalation, Rule, Stage};

pub fn constant(number: usize) -> Ident {
    format_ident!("__PERMDOCK_RULE_{number}")
}

pub fn rule(rule: &Rule, number: usize, targets: &[Ident]) -> TokenStream {
    let mut emitter = Emitter { constant: constant(number), targets, items: Vec::new() };
    let value = emitter.rule(rule);
    let (cfg, constant, items) = (&rule.attributes.cfg, &emitter.constant, &emitter.items);
    quote! {
        #cfg const #constant: __permdock::Rule = #value;
        #(#cfg #items)*
    }
}

impl Emitter<'_> {
    fn rule(&mut self, rule: &Rule) -> TokenStream {
        let constant = self.constant.clone();
        let (effect, check) = match rule.effect {
            Effect::Allow => (quote!(Allow), Some((quote!(check_allow), quote!(&#constant)))),
            Effect::Ask => (quote!(Ask), Some((quote!(check_ask), quote!()))),
            Effect::Deny | Effect::Broken => (quote!(Deny), None),
        };
        if let Some((check, arguments)) = check {
            let checks = (rule.targets.iter().zip(self.targets)).map(|(path, alias)| {
                located(path, quote!(__permdock::#check::<#alias>(#arguments)))
            });
            self.items.push(quote!(const _: () = { #(#checks;)* };));
        }
        let to = self.clauses(rule.to.as_deref().unwrap_or(&[Clause::anyone()]));
        let name = optional(rule.name.as_ref().map(|name| self.text(name)));
        let condition = optional(rule.when.as_ref().map(|condition| &condition.spelling));
        let approval = optional(rule.approval.as_ref().map(|approval| self.approval(approval)));
        let waives: Vec<Ident> = (rule.waives.iter())
            .map(|name| {
                let value = self.text(name);
                self.check_each(name, quote!(check_waives), quote!(&#constant, #value));
                value
            })
            .collect();
        let terms = self.terms(rule);
        let [file, line] = [quote!(::core::file!()), quote!(::core::line!())]
            .map(|call| located(&rule.head, call));
        let source = optional(rule.when.as_ref().map(|condition| &condition.source));
        quote!(__permdock::Rule {
            effect: __permdock::Effect::#effect,
            name: #name,
            to: #to,
            condition: #condition,
            approval: #approval,
            waives: &[#(#waives),*],
            origin: &__permdock::Origin { file: #file, line: #line, condition: #source },
            #terms
            ..__permdock::Rule::DENY
        })
    }

    fn approval(&mut self, approval: &Approval) -> TokenStream {
        let for_all = approval.escalation.as_ref().map(|escalation| self.escalation(escalation));
        let stages: Vec<_> = approval
            .stages
            .iter()
            .enumerate()
            .map(|(position, stage)| self.stage(stage, position, for_all.as_ref()))
            .collect();
        if let Some(group) = &approval.group {
            let constant = self.constant.clone();
            self.check(group, quote!(check_stages(&#constant)));
        }
        let sequential = approval.group.as_ref().is_some_and(|group| group.name == "sequential");
        let use_within = approval
            .use_within
            .as_ref()
            .map(|time| self.checked_text(time, quote!(check_duration)));
        let use_within = optional(use_within.map(|time| quote!(__permdock::seconds(#time))));
        let except = optional(approval.except.as_ref().map(|except| &except.spelling));
        let ttl = optional(approval.ttl.as_ref().map(|ttl| {
            let value = self.text(ttl);
            self.check_each(ttl, quote!(check_ttl), quote!(#value));
            quote!(__permdock::seconds(#value))
        }));
        if let Some(call) = &approval.stale_on {
            self.check_each(call, quote!(check_stale_on), quote!());
        }
        let stale_on_change = approval.stale_on.is_some();
        let distinct = approval.distinct.as_ref().map_or(quote!(true), ToTokens::to_token_stream);
        let shown = approval.shown.iter().map(|field| field.label());
        quote!(&__permdock::Approval {
            stages: &[#(#stages),*],
            sequential: #sequential,
            ttl: #ttl,
            use_within: #use_within,
            except: #except,
            distinct: #distinct,
            stale_on_change: #stale_on_change,
            shown: &[#(#shown),*],
        })
    }

    fn stage(
        &mut self,
        stage: &Stage,
        position: usize,
        for_all: Option<&TokenStream>,
    ) -> TokenStream {
        let constant = self.constant.clone();
        let by = self.clauses(&stage.by);
        let quorum = stage.quorum.as_ref().map_or(quote!(1), |quorum| {
            let value = self.number(quorum);
            self.check(quorum, quote!(check_quorum(#value, &#constant, #position)));
            quote!(__permdock::quorum(#value))
        });
        let own = stage.escalation.as_ref().map(|escalation| self.escalation(escalation));
        let escalations = own.iter().chain(for_all);
        quote!(__permdock::ApprovalStage { by: #by, quorum: #quorum, escalations: &[#(#escalations),*] })
    }

    fn escalation(&mut self, (after, to): &Escalation) -> TokenStream {
        let (value, to, constant) = (self.text(after), self.clauses(to), self.constant.clone());
        self.check_each(after, quote!(check_escalation), quote!(#value, &#constant));
        quote!((__permdock::seconds(#value), #to))
    }
}
