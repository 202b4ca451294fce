use crate::review::support::{diff, may_widen_either_way, says, widens};

/// A vocabulary with these roles and this resource, and these rules.
macro_rules! declare {
    ([$($roles:tt)*] {$($resource:tt)*} $($rules:tt)*) => {
        catalog_of! {
            use permdock_core::prelude::*;
            use crate::review::support::*;

            define_permissions! {
                principal: User { id: id, tenant: org, roles: roles },
                roles: [$($roles)*],
                $($resource)*
            }

            #[policy]
            fn rules() { $($rules)* }
        }
    };
}

#[test]
fn inheritance_carries_allows_denies_and_the_right_to_approve() {
    macro_rules! roles {
        ($($clerk:tt)*) => {
            declare! {
                [Viewer, Finance, Barred, Clerk $($clerk)*]
                { bill: Bill { id: id, tenant: org, actions: [Read, Pay] } }
                allow(bill::Read).to(Role::Viewer);
                allow(bill::Pay).to(Role::Clerk).approval(by(Role::Finance));
                deny(bill::All).to(Role::Barred).when(|bill, _| bill.locked);
            }
        };
    }
    let alone = roles!();
    widens(
        &alone,
        &roles!(: Viewer),
        "role clerk: now inherits `viewer`, so gains its access to `bill.read`",
    );
    widens(&alone, &roles!(: Finance), "right to approve `bill.pay`");
    says(&roles!(: Barred), &alone, "widened role clerk: no longer inherits `barred`, so escapes");
}

#[test]
fn what_a_resource_declares() {
    macro_rules! resource {
        ($($resource:tt)*) => { declare! { [Clerk] { $($resource)* } allow(bill::All).to(Role::Clerk); } };
    }
    macro_rules! actions {
        ($($actions:tt)*) => { resource!(bill: Bill { id: id, tenant: org, actions: [$($actions)*] }) };
    }
    let plain = actions!(Pay);
    assert_eq!(diff(&plain, &actions!(Pay, Void)), ["widened bill.void: `clerk` gains access"]);
    widens(
        &plain,
        &actions!(
            #[read_only]
            Pay
        ),
        "read-only callers gain",
    );
    widens(
        &plain,
        &actions!(
            #[assignable(Clerk)]
            Pay
        ),
        "custom roles may now hold it, as `clerk`",
    );
    widens(
        &actions!(
            #[tenant_rules(amount)]
            Pay
        ),
        &plain,
        "tenants' approval rules no longer apply",
    );
    widens(
        &actions!(Pay(Bill { tenant: org })),
        &actions!(Pay(Bill)),
        "the input's `tenant` field",
    );
    widens(
        &plain,
        &resource!(bill: Bill { id: id, tenant: none, actions: [Pay] }),
        "tenant's border",
    );
    may_widen_either_way(&plain, &resource!(bill: Bill { id: id, tenant: payee, actions: [Pay] }));
    widens(
        &resource!(#[hidden] bill: Bill { id: id, tenant: org, actions: [Pay] }),
        &plain,
        "no longer hidden",
    );
    let longer =
        resource!(approval_window: "2d", bill: Bill { id: id, tenant: org, actions: [Pay] });
    widens(&plain, &longer, "from 1h to 2d");
}

#[test]
fn relations_and_elevation() {
    macro_rules! owner {
        ($($sources:tt)*) => {
            declare! {
                [Clerk] { bill: Bill { id: id, tenant: org, actions: [Pay], relations: [Owner = $($sources)*] } }
                allow(bill::Pay).to(relation(bill::Owner));
            }
        };
    }
    let author = owner!(row.author);
    widens(&author, &owner!(row.author | stored), "the relation `owner` now comes from `stored`");
    may_widen_either_way(&author, &owner!(row.payee));

    macro_rules! elevate {
        ($longest:tt) => {
            declare! {
                [Clerk, Admin] { access { collection: [#[activates(Admin, $longest)] Elevate] } }
                allow(access::Elevate).to(Role::Clerk);
            }
        };
    }
    widens(&elevate!("1h"), &elevate!("8h"), "from `admin` for 1h to `admin` for 8h");
}
