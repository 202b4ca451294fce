//! Who may do what.

use permdock_axum::prelude::*;

use crate::model::*;

define_permissions! {
    principal: User { id: id, issuer: issuer, tenant: org, roles: none },
    roles: [Viewer, Clerk: Viewer, Finance: Viewer, Admin: Viewer],

    project: Project {
        id: slug,
        tenant: org,
        actions: [
            /// List a project's invoices.
            #[scope = "read:invoices"] #[assignable(Viewer)] Read,
            /// Enter an invoice.
            #[scope = "write:invoices"] #[assignable(Clerk)] AddInvoice(NewInvoice),
        ],
    },
    invoice: Invoice {
        id: (project, number),
        tenant: org,
        version: revision,
        relations: [Manager],
        actions: [
            /// See an invoice.
            #[scope = "read:invoices"] #[assignable(Viewer)] Read,
            #[scope = "write:invoices"] Attach(Attachment),
            #[scope = "write:invoices"] #[tenant_rules(amount)] Pay,
            #[scope = "write:invoices"] Void,
        ],
    },
    account: Account {
        id: name,
        tenant: org,
        actions: [#[scope = "write:accounts"] Debit(Transfer), #[scope = "write:accounts"] Credit],
    },
    report { collection: [#[scope = "read:invoices"] Owed] },
    settings {
        collection: [
            #[scope = "admin"] Read,
            #[scope = "admin"] SaveRole(RoleDefinition),
            #[scope = "admin"] SaveRule(PaymentRule),
        ],
    },
}

#[policy]
fn invoices() {
    allow([project::Read, invoice::Read]).to(Role::Viewer);
    allow(project::AddInvoice).to(Role::Clerk).when(|_, _, new| new.amount <= 100_000);

    allow([invoice::Attach, invoice::Pay]).to(Role::Clerk);
    allow(invoice::Void).to(Role::Clerk).limit(quota(200, "1d"));
    deny([invoice::Pay, invoice::Void])
        .when(|invoice, _| invoice.status != "open")
        .named("settled");

    ask(invoice::Attach)
        .when(|invoice, _| invoice.status == "paid")
        .approval(by(Role::Finance).show([supplier, input.file]));
    ask(invoice::Pay)
        .when(|invoice, _| invoice.amount > 1_000)
        .approval(by(Role::Finance).stale_on(ResourceChange).show([supplier, amount]));
    ask(invoice::Void).when(|invoice, _| invoice.amount > 1_000).approval(
        by(relation(invoice::Manager))
            .except(|invoice| invoice.author)
            .stale_on(ResourceChange)
            .show([supplier, amount]),
    );
}

#[policy]
fn accounts() {
    allow([account::Debit, account::Credit]).to(Role::Clerk);
    deny(account::All).when(|account, _| account.is_closed).named("closed");
    ask(account::Debit)
        .when(|_, _, transfer| transfer.amount > 500)
        .approval(by(Role::Finance).show([input.amount, input.to]));
}

#[policy]
fn administration() {
    allow(report::Owed).to(Role::Finance);
    allow(settings::All).to(Role::Admin);
}
