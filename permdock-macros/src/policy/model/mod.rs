//! A policy as it was written. Each part keeps its tokens, so that an error can point at them.

pub mod tree;

use proc_macro2::{Group, Span, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprPath, Ident, Pat, Path, Type};

use crate::common::attributes::Attributes;
use crate::common::field::Field;

pub struct Policy {
    pub rules: Vec<Rule>,
    /// Some statement that was meant as a rule could not be read at all.
    pub incomplete: bool,
}

/// The variants are in the order in which a table lists its rules.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// A rule with a mistake. It denies.
    Broken,
    Deny,
    Ask,
    Allow,
}

pub struct Rule {
    pub effect: Effect,
    /// The word that the statement starts with.
    pub head: Ident,
    pub attributes: Attributes,
    pub targets: Vec<Path>,
    pub to: Option<Vec<Clause>>,
    pub when: Option<Condition>,
    pub name: Option<Expr>,
    pub approval: Option<Approval>,
    pub waives: Vec<Expr>,
    pub valid_from: Option<Expr>,
    pub valid_until: Option<Expr>,
    pub fields: Option<Vec<Ident>>,
    pub limit: Option<Quota>,
    pub obligations: Vec<Obligation>,
    pub purposes: Vec<Expr>,
    pub lifts: Vec<Expr>,
}

impl Rule {
    pub fn breaks_glass(&self) -> bool {
        self.head == "break_glass"
    }
}

/// Identifies a target within one policy function.
pub fn key(target: &Path) -> String {
    target.to_token_stream().to_string()
}

/// Requirements that must all hold.
#[derive(Clone, Default)]
pub struct Clause {
    pub anyone: bool,
    pub roles: Vec<Expr>,
    pub demands: Vec<Demand>,
    /// Each id with its issuer.
    pub users: Vec<(Expr, Option<Expr>)>,
}

#[derive(Clone)]
pub enum Demand {
    Plan(Expr),
    Relation(Expr),
    /// An approver's relation, with the links that lead to its row.
    RelationThrough(Expr, Vec<Ident>),
    Holder(Expr),
    Assurance {
        acr: Vec<Expr>,
        amr: Vec<Expr>,
        max_age: Option<Box<Expr>>,
    },
}

impl Clause {
    pub fn demanding(demand: Demand) -> Vec<Self> {
        vec![Self { demands: vec![demand], ..Self::default() }]
    }

    pub fn anyone() -> Self {
        Self { anyone: true, ..Self::default() }
    }

    pub fn and(&self, other: &Self) -> Self {
        Self {
            anyone: self.anyone && other.anyone,
            roles: [&self.roles[..], &other.roles].concat(),
            demands: [&self.demands[..], &other.demands].concat(),
            users: [&self.users[..], &other.users].concat(),
        }
    }
}

pub struct Condition {
    /// The data, the user, the input and the context, each `None` unless the body reads it.
    pub parameters: [Option<Parameter>; 4],
    pub body: TokenStream,
    pub parentheses: Span,
    /// The source in a form that formatting does not change. Approval tokens include it.
    pub spelling: String,
    /// What a trace shows.
    pub source: String,
    pub constants: Vec<ExprPath>,
    /// Whether it only compares fields, so that it is harmless to run for a subject whom the rule
    /// is not for.
    pub plain: bool,
}

pub struct Parameter {
    pub pattern: Pat,
    pub ty: Option<Type>,
}

#[derive(Default)]
pub struct Approval {
    pub stages: Vec<Stage>,
    /// The call of `all` or `sequential`, if there is one.
    pub group: Option<Call>,
    /// An escalation that applies to every stage.
    pub escalation: Option<Escalation>,
    pub ttl: Option<Expr>,
    pub use_within: Option<Expr>,
    pub stale_on: Option<TokenStream>,
    pub distinct: Option<Expr>,
    pub shown: Vec<Field>,
    pub except: Option<Except>,
}

impl Approval {
    /// Every expression that is written where a role is expected, among the approvers and their
    /// escalations.
    pub fn roles(&self) -> impl Iterator<Item = &Expr> {
        let escalations =
            self.stages.iter().map(|stage| &stage.escalation).chain([&self.escalation]);
        let stand_ins = escalations.flatten().flat_map(|(_, to)| to);
        let clauses = self.stages.iter().flat_map(|stage| &stage.by).chain(stand_ins);
        clauses.flat_map(|clause| &clause.roles)
    }
}

#[derive(Default)]
pub struct Stage {
    pub by: Vec<Clause>,
    pub quorum: Option<Expr>,
    pub escalation: Option<Escalation>,
}

pub type Escalation = (Expr, Vec<Clause>);

pub struct Except {
    pub parameter: Parameter,
    pub ids: Vec<Expr>,
    pub spelling: String,
}

pub struct Quota {
    pub head: Call,
    pub count: Expr,
    pub window: Expr,
    pub soft: bool,
    pub alert_at: Option<Expr>,
    pub per_tenant: bool,
}

pub enum Obligation {
    BuiltIn(Ident),
    App { name: Box<Expr>, detail: Option<Box<Expr>> },
}

/// One `name(arguments)` of a statement.
#[derive(Clone)]
pub struct Call {
    pub name: Ident,
    pub arguments: Group,
}

impl ToTokens for Call {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.name.to_tokens(tokens);
        self.arguments.to_tokens(tokens);
    }
}
