//! Memberships, custom roles, payment rules and managers.

use std::collections::HashSet;

use permdock_axum::relations::{Holder, Lookup, RelationSource};
use permdock_axum::{
    ApprovalRule, ApprovalRuleSource, BoxError, CustomRole, Identity, Membership, async_trait,
};

use super::Db;
use crate::model::RoleDefinition;
use crate::policy::All;

impl Db {
    /// A person's membership of an organisation, if they have one, and its custom roles.
    pub async fn access(
        &self,
        org: &str,
        person: &str,
    ) -> sqlx::Result<(Option<Membership>, Vec<CustomRole<All>>)> {
        let roles = self.roles_of(org, person).await?;
        let membership = (!roles.is_empty()).then(|| Membership::of(org).roles(roles));
        Ok((membership, self.custom_roles(org).await?))
    }

    pub async fn roles_of(&self, org: &str, person: &str) -> sqlx::Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT role FROM members WHERE org = $1 AND person = $2");
        query.bind(org).bind(person).fetch_all(&self.0).await
    }

    pub async fn custom_roles(&self, org: &str) -> sqlx::Result<Vec<CustomRole<All>>> {
        let query = sqlx::query_as(
            "SELECT name, permissions FROM custom_roles WHERE org = $1 ORDER BY name",
        );
        let rows: Vec<(String, String)> = query.bind(org).fetch_all(&self.0).await?;
        let roles =
            rows.iter().map(|(name, keys)| CustomRole::stored(org, name, keys.split_whitespace()));
        Ok(roles.flatten().collect())
    }

    pub async fn save_role(&self, org: &str, role: &RoleDefinition) -> sqlx::Result<()> {
        let upsert = "INSERT INTO custom_roles VALUES ($1, $2, $3) ON CONFLICT (org, name) DO UPDATE SET permissions = $3";
        let query = sqlx::query(upsert).bind(org).bind(&role.name).bind(role.permissions.join(" "));
        query.execute(&self.0).await.map(drop)
    }

    pub async fn save_rule(&self, org: &str, rule: &ApprovalRule) -> sqlx::Result<()> {
        let upsert =
            "INSERT INTO payment_rules VALUES ($1, $2) ON CONFLICT (org) DO UPDATE SET rule = $2";
        sqlx::query(upsert)
            .bind(org)
            .bind(serde_json::json!(rule).to_string())
            .execute(&self.0)
            .await
            .map(drop)
    }
}

#[async_trait]
impl ApprovalRuleSource for Db {
    async fn rules(&self, org: Option<&str>, _: &str) -> Result<Vec<ApprovalRule>, BoxError> {
        let query = sqlx::query_scalar("SELECT rule FROM payment_rules WHERE org = $1");
        let rules: Vec<String> = query.bind(org).fetch_all(&self.0).await?;
        Ok(rules.iter().map(|rule| serde_json::from_str(rule)).collect::<Result<_, _>>()?)
    }
}

/// An invoice's manager is its project's.
#[async_trait]
impl RelationSource for Db {
    async fn holders(
        &self,
        person: &Identity,
        lookups: &[Lookup],
    ) -> Result<Vec<Vec<Holder>>, BoxError> {
        let query = sqlx::query_scalar("SELECT slug FROM projects WHERE org = $1 AND manager = $2");
        let managed = query.bind(&person.tenant).bind(&person.id).fetch_all(&self.0).await?;
        let managed: HashSet<String> = managed.into_iter().collect();
        // An invoice's id is written `project/number`.
        let manages = |it: &Lookup| {
            it.id.split_once('/').is_some_and(|(project, _)| managed.contains(project))
        };
        Ok(lookups
            .iter()
            .map(|it| Vec::from_iter(manages(it).then(|| Holder::id(&person.id))))
            .collect())
    }
}
