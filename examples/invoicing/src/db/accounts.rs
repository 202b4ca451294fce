//! Accounts, and moving money between them.

use permdock_axum::prelude::*;

use super::{Db, Transaction};
use crate::model::Account;

impl Load<Db> for Account {
    type Id = InTenant<String>;

    async fn load(
        db: &Db,
        InTenant { tenant: org, id: name }: Self::Id,
    ) -> Result<Option<Self>, BoxError> {
        let query =
            sqlx::query_scalar("SELECT is_closed FROM accounts WHERE org = $1 AND name = $2");
        let is_closed: Option<i64> = query.bind(&org).bind(&name).fetch_optional(&db.0).await?;
        Ok(is_closed.map(|flag| Self { org, name, is_closed: flag != 0 }))
    }
}

impl Account {
    /// Gives the new balance, unless the account has been closed or would be overdrawn.
    pub async fn add(
        &self,
        amount: i64,
        transaction: &mut Transaction,
    ) -> sqlx::Result<Option<i64>> {
        let update = "UPDATE accounts SET balance = balance + $3
            WHERE org = $1 AND name = $2 AND is_closed = 0 AND balance + $3 >= 0 RETURNING balance";
        let query = sqlx::query_scalar(update).bind(&self.org).bind(&self.name).bind(amount);
        query.fetch_optional(&mut **transaction).await
    }
}
