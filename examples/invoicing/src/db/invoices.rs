//! Projects and their invoices.

use permdock_axum::Upload;
use permdock_axum::prelude::*;
use serde::Deserialize;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, FromRow, Row};

use super::{Db, Transaction};
use crate::model::{Invoice, InvoiceKey, NewInvoice, Project};

#[derive(Deserialize)]
pub struct ProjectKey {
    project: String,
}

impl Load<Db> for Project {
    type Id = InTenant<Params<ProjectKey>>;

    async fn load(
        db: &Db,
        InTenant { tenant: org, id }: Self::Id,
    ) -> Result<Option<Self>, BoxError> {
        let query = sqlx::query_scalar("SELECT slug FROM projects WHERE org = $1 AND slug = $2");
        let slug = query.bind(&org).bind(id.0.project).fetch_optional(&db.0).await?;
        Ok(slug.map(|slug| Self { org, slug }))
    }
}

impl Load<Db> for Invoice {
    type Id = InTenant<Params<InvoiceKey>>;

    async fn load(db: &Db, id: Self::Id) -> Result<Option<Self>, BoxError> {
        Ok(Self::load_many(db, vec![id]).await?.pop())
    }
}

impl LoadMany<Db> for Invoice {
    async fn load_many(db: &Db, ids: Vec<Self::Id>) -> Result<Vec<Self>, BoxError> {
        let keys = (1..).step_by(3).map(|at| format!("(${at}, ${}, ${})", at + 1, at + 2));
        let keys = Vec::from_iter(keys.take(ids.len())).join(", ");
        let sql = format!("SELECT * FROM invoices WHERE (org, project, number) IN (VALUES {keys})");
        let mut query = sqlx::query_as(AssertSqlSafe(sql));
        for InTenant { tenant, id: Params(key) } in ids {
            query = query.bind(tenant).bind(key.project).bind(key.number);
        }
        Ok(query.fetch_all(&db.0).await?)
    }
}

impl FromRow<'_, AnyRow> for Invoice {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            org: row.try_get("org")?,
            project: row.try_get("project")?,
            number: row.try_get("number")?,
            supplier: row.try_get("supplier")?,
            amount: row.try_get("amount")?,
            status: row.try_get("status")?,
            author: row.try_get("author")?,
            revision: row.try_get("revision")?,
        })
    }
}

impl Db {
    /// The latest hundred.
    pub async fn invoices(&self, project: &Project) -> sqlx::Result<Vec<Invoice>> {
        let sql =
            "SELECT * FROM invoices WHERE org = $1 AND project = $2 ORDER BY number DESC LIMIT 100";
        sqlx::query_as(sql).bind(&project.org).bind(&project.slug).fetch_all(&self.0).await
    }

    pub async fn largest_from(&self, org: &str, supplier: &str) -> sqlx::Result<Option<Invoice>> {
        let sql =
            "SELECT * FROM invoices WHERE org = $1 AND supplier = $2 ORDER BY amount DESC LIMIT 1";
        sqlx::query_as(sql).bind(org).bind(supplier).fetch_optional(&self.0).await
    }

    pub async fn owed(&self, org: &str) -> sqlx::Result<i64> {
        let sql = "SELECT CAST(COALESCE(SUM(amount), 0) AS BIGINT) FROM invoices WHERE org = $1 AND status = 'open'";
        sqlx::query_scalar(sql).bind(org).fetch_one(&self.0).await
    }

    pub async fn add_invoice(
        &self,
        project: &Project,
        new: &NewInvoice,
        author: &str,
    ) -> sqlx::Result<Invoice> {
        let mut transaction = self.0.begin().await?;
        let next = "UPDATE projects SET last_number = last_number + 1 WHERE org = $1 AND slug = $2 RETURNING last_number";
        let next = sqlx::query_scalar(next).bind(&project.org).bind(&project.slug);
        let number: i64 = next.fetch_one(&mut *transaction).await?;
        let insert = "INSERT INTO invoices VALUES ($1, $2, $3, $4, $5, 'open', $6, 1) RETURNING *";
        let insert = sqlx::query_as(insert).bind(&project.org).bind(&project.slug).bind(number);
        let insert = insert.bind(&new.supplier).bind(i64::from(new.amount)).bind(author);
        let invoice = insert.fetch_one(&mut *transaction).await?;
        transaction.commit().await.map(|()| invoice)
    }

    pub async fn attach(&self, invoice: &Invoice, file: &Upload) -> sqlx::Result<()> {
        let insert = sqlx::query("INSERT INTO attachments VALUES ($1, $2, $3, $4, $5)");
        let insert = insert.bind(&invoice.org).bind(&invoice.project).bind(invoice.number);
        insert.bind(file.name()).bind(&file.bytes()[..]).execute(&self.0).await.map(drop)
    }
}

impl Invoice {
    /// Gives it with its new status, unless it has changed since it was read.
    pub async fn settle(
        &self,
        status: &str,
        transaction: &mut Transaction,
    ) -> sqlx::Result<Option<Self>> {
        let update = "UPDATE invoices SET status = $5, revision = revision + 1
            WHERE org = $1 AND project = $2 AND number = $3 AND revision = $4 RETURNING *";
        let update = sqlx::query_as(update).bind(&self.org).bind(&self.project).bind(self.number);
        update.bind(self.revision).bind(status).fetch_optional(&mut **transaction).await
    }
}
