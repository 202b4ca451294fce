//! The mistakes in a policy that show in its syntax. The parser asks as it finishes each part, so
//! that errors come in the order of the source. Checks of values are in core's `codegen/checks`.

use syn::{Expr, ExprPath, Ident, Path, ReturnType, Signature};

use super::model::{Call, Effect, Rule};
use crate::common::errors::Errors;

pub fn signature(signature: &Signature, errors: &mut Errors) {
    let plain = signature.inputs.is_empty()
        && signature.generics.params.is_empty()
        && signature.asyncness.is_none()
        && matches!(signature.output, ReturnType::Default);
    if !plain {
        let name = &signature.ident;
        errors.add(
            signature,
            format!("a policy is compiled, never called; declare it as `fn {name}()`"),
        );
    }
}

impl Rule {
    /// A plan or a relation that stands where a role should, with the function that it needs.
    pub fn unwrapped<'a>(&self, role: &'a Expr) -> Option<(&'a Path, &'static str)> {
        fn parent(path: &Path) -> Option<&Ident> {
            path.segments.iter().nth_back(1).map(|segment| &segment.ident)
        }

        let Expr::Path(ExprPath { path, .. }) = role else {
            return None;
        };
        let module = parent(path)?;
        let is_resource = path.segments.last()?.ident.to_string().contains(char::is_lowercase)
            && self.targets.iter().any(|target| {
                parent(target) == Some(module)
                    && target.segments.last().is_some_and(|last| last.ident != "All")
            });
        if module == "Plan" {
            Some((path, "plan"))
        } else {
            is_resource.then_some((path, "relation"))
        }
    }

    /// Reports a part that a rule of this kind must have, and lacks.
    pub fn require_parts(&self, head: &Call, methods: &[Call], errors: &mut Errors) {
        let for_anyone =
            self.to.as_ref().is_none_or(|clauses| clauses.iter().any(|clause| clause.anyone));
        if self.breaks_glass() && for_anyone {
            let to = methods.iter().find(|method| method.name == "to");
            errors.add(to.unwrap_or(head), "someone must answer for broken glass; write `.to(Role::…)` or `.to(authenticated())`");
        } else if self.breaks_glass() && self.purposes.is_empty() {
            errors.add(
                head,
                "say what the glass may be broken for, as in `.purposes([\"emergency\"])`",
            );
        } else if self.effect == Effect::Allow && self.to.is_none() {
            errors.add(head, "an `allow` must say whom it is for; add `.to(Role::…)`, `.to(authenticated())` or `.to(anyone())`");
        }
        if self.effect == Effect::Ask && self.approval.is_none() {
            errors.add(head, "an `ask` must say who approves; add `.approval(human())` or `.approval(by(Role::…))`");
        }
    }
}
