//! No input makes a macro panic or hang: valid inputs, mutated at random.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::handler::Framework;

const ROUNDS: u64 = 1_500;

fn vocabulary() -> TokenStream {
    quote! {
        principal: User { id: id, issuer: iss, tenant: org, roles: roles, global_roles: staff, plans: plan },
        plans: [Free, Pro: Free],
        context: Origin,
        roles: [Viewer, #[name = "org:clerk"] Clerk: Viewer, #[cfg(test)] Admin: Clerk + Viewer],
        global_roles: [Support: Viewer],
        approval_window: "2d",
        /// Money going out.
        payout: Payout<u8, u8> {
            id: meta.0,
            tenant: org,
            version: r#type,
            actions: [#[scope = "read:payouts"] Read, Update(Change), Release],
            collection: [List, Create(NewPayout { tenant: org })],
        },
        refund { collection: [Create(NewRefund), #[activates(Admin, "1h")] Rise, #[support(Viewer, "1h")] Visit] },
        #[hidden]
        doc: Doc {
            id: (folder, meta.id),
            tenant: none,
            team: team,
            actions: [#[read_only] #[tenant_rules(a, input.b)] #[assignable(Clerk)] Read],
            links: [parent: doc = row.parent, of: payout],
            relations: [Owner, Viewer = stored | row.author | Owner | parent.Viewer],
        },
    }
}

fn policy() -> TokenStream {
    quote! {
        pub fn payouts() {
            allow([payout::Read, payout::All, All]).to(any_of([Role::A, all_of([Role::B, anyone()])]));
            #[cfg(test)]
            allow(payout::Update).to(Role::Clerk).when(|row: &Payout, user, _| { row.a == LIMIT }).waives(["a"]);
            allow(doc::Read).to(all_of([plan(Plan::Pro), relation(doc::Viewer), assurance(acr(["a"]).max_age("5m"))]))
                .valid_from(A).valid_until(B).fields([a, b]).limit(quota(5, "1h").soft().alert_at(4));
            break_glass(doc::Read).to(Role::A).purposes("a").lifts(["b"]).obligations([notify(), "a", ("b", 5)]);
            ask(doc::Read).approval(
                sequential([by(relation(doc::Owner).through([parent])), by(holder(doc::Read)).escalate("1m", human())])
                    .use_within("5m").except(|doc| { [doc.author, doc.editors] }),
            );
            deny(payout::Release).when(is_frozen).named("frozen");
            ask(payout::Release).named(NAME).approval(
                by(user("a").issuer("b")).quorum(2).ttl("30m").escalate("10m", Role::Cfo)
                    .stale_on(ResourceChange).distinct(false).show([amount, input.payee.name]),
            );
        }
    }
}

fn handler() -> TokenStream {
    quote! {
        #[get("/a", name = "a")]
        #[route("/b", method = "GET")]
        pub async fn r#release<T>(permit: Permit<payout::Release>, State(db): State<Db>) -> impl Reply { db }
    }
}

fn leaves(tokens: TokenStream) -> Vec<TokenTree> {
    let nested = tokens.into_iter().flat_map(|token| match &token {
        TokenTree::Group(group) => [leaves(group.stream()), vec![token]].concat(),
        _ => vec![token],
    });
    nested.collect()
}

fn mutate(tokens: TokenStream, pool: &[TokenTree], rng: &mut fastrand::Rng) -> TokenStream {
    let mut mutated = Vec::new();
    for token in tokens {
        let stranger = pool[rng.usize(..pool.len())].clone();
        match (rng.u32(..240), token) {
            (0, _) => {}
            (1, _) => mutated.push(stranger),
            (2, token) => mutated.extend([stranger, token]),
            (3, token) => mutated.extend([token.clone(), token]),
            (4, TokenTree::Group(group)) => mutated.extend(group.stream()),
            (5, token) => mutated.push(Group::new(Delimiter::None, token.into()).into()),
            (6, TokenTree::Group(group)) => {
                mutated.push(Group::new(group.delimiter(), quote!()).into())
            }
            (_, TokenTree::Group(group)) => {
                mutated
                    .push(Group::new(group.delimiter(), mutate(group.stream(), pool, rng)).into());
            }
            (_, token) => mutated.push(token),
        }
    }
    mutated.into_iter().collect()
}

/// Also shows that the mutations reach past the first check: some inputs pass and some do not.
fn survives(valid: &TokenStream, expand: impl Fn(TokenStream) -> TokenStream) {
    let refused = |input| expand(input).to_string().contains("compile_error");
    assert!(!refused(valid.clone()));
    let pool = leaves([vocabulary(), policy(), handler()].into_iter().collect());
    let refusals = (0..ROUNDS)
        .filter(|&seed| refused(mutate(valid.clone(), &pool, &mut fastrand::Rng::with_seed(seed))))
        .count() as u64;
    assert!(refusals > ROUNDS / 20 && refusals < ROUNDS, "{refusals} of {ROUNDS} were refused");
}

#[test]
fn define_permissions() {
    survives(&vocabulary(), |input| crate::vocabulary::expand(quote!((permdock_core) #input)));
}

#[test]
fn policy_attribute() {
    survives(&policy(), |input| crate::policy::expand(quote!(), input));
}

#[test]
fn handler_attributes() {
    for framework in [Framework::Axum, Framework::Actix] {
        survives(&handler(), |input| {
            crate::handler::protect(framework, quote!(payout::Release), input)
        });
        survives(&quote!(crate::payout::Release), |input| {
            crate::handler::protect(framework, input, handler())
        });
        let checks = quote!(
            a::Debit,
            a::Credit = |input: T, path: P| input.to,
            [a::Close; 9] = |input: T| input.ids,
            guard = [a::Read]
        );
        let several = quote!(
            async fn pay(a: Permit<A>, b: Permit<B>, c: Vec<Permit<C>>, guard: Guard<All>) {}
        );
        survives(&checks, |input| crate::handler::protect(framework, input, several.clone()));
        survives(&several, |input| crate::handler::protect(framework, checks.clone(), input));
        let observed = quote!(
            async fn list(observed: Observed, State(db): State<Db>) {}
        );
        survives(&observed, |input| crate::handler::observe(framework, quote!(a::List), input));
        let public = quote!(
            async fn health(State(db): State<Db>, body: String) -> &'static str {
                "ok"
            }
        );
        survives(&public, |input| crate::handler::public(framework, quote!(), input));
    }
}
