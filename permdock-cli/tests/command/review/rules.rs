use crate::review::support::{diff, may_widen_either_way, says, widens};

#[test]
fn allows_and_denies() {
    let clerk = catalog! { allow(bill::Pay).to(Role::Clerk); };
    let both = catalog! { allow(bill::Pay).to(any_of([Role::Clerk, Role::Finance])); };
    assert_eq!(diff(&clerk, &both), ["widened bill.pay: `finance` gains access"]);
    assert_eq!(diff(&both, &clerk), ["narrowed bill.pay: `finance` loses access"]);
    widens(&clerk, &catalog! { allow(bill::Pay).to(Role::Viewer); }, "`viewer` gains access");
    widens(&clerk, &catalog! { allow(All).to(anyone()); }, "anyone gains access");

    let locked = catalog! {
        allow(bill::Pay).to(Role::Clerk);
        deny(bill::Pay).when(|bill, _| bill.locked).named("locked");
    };
    widens(
        &locked,
        &clerk,
        "anyone is no longer denied when `|bill, _| bill.locked` (the rule `locked`)",
    );
    let glass = catalog! {
        allow(bill::Pay).to(Role::Clerk);
        deny(bill::Pay).when(|bill, _| bill.locked).named("locked");
        break_glass(bill::Pay).to(Role::Clerk).purposes(["outage"]).lifts(["locked"]);
    };
    widens(&locked, &glass, "by breaking the glass for `outage`, despite the deny `locked`");

    let moved = catalog! { allow(bill::All).to(Role::Clerk); };
    assert_eq!(diff(&clerk, &moved), ["neutral bill.pay: its rules are written differently"]);
}

#[test]
fn a_global_role_reaches_further_than_every_member() {
    let members = catalog! { allow(bill::Pay).to(authenticated()); };
    says(
        &members,
        &catalog! { allow(bill::Pay).to(Role::Support); },
        "widened bill.pay: `support` gains",
    );
    widens(&catalog! { allow(bill::Pay).to(Role::Finance); }, &members, "any signed-in user gains");
}

#[test]
fn the_terms_of_an_allow() {
    macro_rules! allow {
        ($($terms:tt)*) => { catalog! { allow(bill::Pay).to(Role::Clerk)$($terms)*; } };
    }
    let (plain, ten) = (allow!(), allow!(.limit(quota(10, "1h"))));
    widens(&ten, &plain, "now has access without conditions; before, for 10 calls in 1h per user");
    widens(&ten, &allow!(.limit(quota(11, "1h"))), "11 calls");
    widens(&ten, &allow!(.limit(quota(10, "1h").soft())), "a soft limit");
    may_widen_either_way(&ten, &allow!(.limit(quota(20, "1d"))));
    widens(&allow!(.fields([id])), &allow!(.fields([id, amount])), "to the fields `amount`, `id`");
    widens(
        &allow!(.valid_until("2030-01-01T01:00:00+01:00")),
        &plain,
        "until 2030-01-01T00:00:00Z",
    );
    widens(&allow!(.valid_from("9999-12-31T23:59:59Z")), &plain, "from 9999-12-31T23:59:59Z");
    widens(&allow!(.obligations([("retain", 30)])), &plain, "no longer owes `retain = 30`");

    let pro = catalog! { allow(bill::Pay).to(all_of([plan(Plan::Pro), assurance(amr("mfa").max_age("5m"))])); };
    let free = catalog! { allow(bill::Pay).to(all_of([plan(Plan::Free), assurance(amr("mfa").max_age("9m"))])); };
    widens(&pro, &free, "on the plan `free` (signed in with `mfa` in the last 9m) gains");
}

#[test]
fn the_terms_of_an_approval() {
    macro_rules! approval {
        ($($terms:tt)*) => { catalog! { allow(bill::Pay).to(Role::Clerk).approval($($terms)*); } };
    }
    let one = approval!(by(Role::Finance));
    assert_eq!(
        diff(&approval!(by(Role::Finance).quorum(2)), &one),
        ["widened bill.pay: in the approval for `clerk`, the quorum of `finance` goes from 2 to 1"]
    );
    let short = approval!(by(Role::Finance).ttl("10m"));
    widens(&short, &approval!(by(Role::Finance).ttl("30m")), "the ttl goes from 10m to 30m");
    widens(&short, &one, "from 10m to the whole window");
    widens(&approval!(by(Role::Cfo)), &one, "who may sign goes from `cfo` to `finance`");
    widens(&one, &approval!(human()), "to any signed-in user");
    widens(&one, &approval!(by(Role::Finance).distinct(false)), "may now approve their own call");
    widens(
        &one,
        &approval!(by(Role::Finance).escalate("5m", user("root"))),
        "the user `root` after 5m",
    );
    widens(&approval!(by(Role::Finance).stale_on(ResourceChange)), &one, "no longer voids it");
    widens(&approval!(by(Role::Finance).show([amount])), &one, "no longer see `amount`");
    widens(&approval!(by(Role::Finance).except(|bill| bill.author)), &one, "barred from signing");
    may_widen_either_way(&one, &approval!(by(Role::Finance).use_within("2d")));
    widens(
        &one,
        &catalog! { allow(bill::Pay).to(Role::Clerk); },
        "`clerk` no longer needs 1 approval from `finance`",
    );

    let in_order = approval!(sequential([by(Role::Viewer), by(Role::Finance)]));
    widens(&in_order, &one, "what it takes");
    widens(&in_order, &approval!(all([by(Role::Viewer), by(Role::Finance)])), "what it takes");
    may_widen_either_way(&in_order, &approval!(sequential([by(Role::Finance), by(Role::Viewer)])));
}

#[test]
fn removing_an_allow_takes_its_approval_off_others() {
    let both = catalog! {
        allow(bill::Pay).to(Role::Viewer);
        allow(bill::Pay).to(Role::Clerk).approval(by(Role::Finance));
    };
    widens(
        &both,
        &catalog! { allow(bill::Pay).to(Role::Viewer); },
        "`clerk` no longer needs 1 approval from `finance`, where another allow lets them in",
    );

    // Where every allow has that approval, nobody escapes it.
    let clerk = catalog! { allow(bill::Pay).to(Role::Clerk).approval(human()); };
    widens(
        &clerk,
        &catalog! { allow(bill::Pay).to(Role::Viewer).approval(human()); },
        "`viewer` gains",
    );
}

#[test]
fn asks_and_waivers() {
    let asked = catalog! {
        allow(bill::Pay).to(Role::Viewer);
        ask(bill::Pay).approval(human()).named("large");
    };
    let waived = catalog! {
        allow(bill::Pay).to(Role::Viewer);
        allow(bill::Pay).to(Role::Clerk).waives("large");
        ask(bill::Pay).approval(human()).named("large");
    };
    widens(&asked, &waived, "`clerk` gains access without the approval `large`");
    let rationed = catalog! {
        allow(bill::Pay).to(Role::Viewer);
        allow(bill::Pay).to(Role::Clerk).waives("large").limit(quota(1, "1h"));
        ask(bill::Pay).approval(human()).named("large");
    };
    says(&rationed, &asked, "uncompared bill.pay: a waiver with fields or a quota changed");
}

#[test]
fn narrower_rules_that_widen_together() {
    // Two stages need two people, until they have the same approvers and merge.
    let two_people = catalog! {
        allow(bill::Pay).to(Role::Clerk).approval(by(Role::Finance));
        ask(bill::Pay).approval(by(Role::Cfo));
    };
    let one_person = catalog! {
        allow(bill::Pay).to(Role::Clerk).approval(by(Role::Cfo));
        ask(bill::Pay).approval(by(Role::Cfo));
    };
    says(&two_people, &one_person, "widened bill.pay: in the approval for `clerk`, who may sign");

    // The higher rate governs, and hides the larger burst.
    let hourly_and_daily = catalog! {
        allow(bill::Pay).to(Role::Clerk).limit(quota(100, "1h"));
        allow(bill::Pay).to(Role::Viewer).limit(quota(1000, "1d"));
    };
    let daily = catalog! { allow(bill::Pay).to(Role::Viewer).limit(quota(1000, "1d")); };
    may_widen_either_way(&hourly_and_daily, &daily);
}
