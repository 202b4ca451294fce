//! Lets aide see through the one parameter and the answer that the macros leave a handler with.

use aide::generate::GenContext;
use aide::openapi::{Operation, Response};
use aide::{OperationInput, OperationOutput};
use permdock_approvals::http::{AnyPermit, Joint};
use permdock_core::{Permission, Policy};

use crate::declared::{Public, PutDebugHandlerBelowProtectOrPublic};
use crate::guard::{Guard, Refused, WithGuard};
use crate::observing::Observing;
use crate::permit::Permit;
use crate::protected::{Answered, Protected};
use crate::several::Several;

type Responses = Vec<(Option<u16>, Response)>;

impl OperationInput for Public {}
impl OperationInput for PutDebugHandlerBelowProtectOrPublic {}
impl<V: Policy> OperationInput for Guard<V> {}
impl<P: Permission> OperationInput for Permit<P> {}

macro_rules! as_its_other_parameters {
    ($([$($generics:tt)*] $folded:ty,)*) => {$(
        impl<Rest: OperationInput, $($generics)*> OperationInput for $folded {
            fn operation_input(context: &mut GenContext, operation: &mut Operation) {
                Rest::operation_input(context, operation);
            }

            fn inferred_early_responses(context: &mut GenContext, operation: &mut Operation) -> Responses {
                Rest::inferred_early_responses(context, operation)
            }
        }
    )*};
}

as_its_other_parameters! {
    [T: AnyPermit, Proof] Protected<T, Rest, Proof>,
    [E: Joint, Inside] Several<E, Rest, Inside>,
    [P] Observing<P, Rest>,
    [Inside] WithGuard<Rest, Inside>,
}

impl<R: OperationOutput> OperationOutput for Answered<R> {
    type Inner = R::Inner;

    fn operation_response(context: &mut GenContext, operation: &mut Operation) -> Option<Response> {
        R::operation_response(context, operation)
    }

    fn inferred_responses(context: &mut GenContext, operation: &mut Operation) -> Responses {
        R::inferred_responses(context, operation)
    }
}

impl OperationOutput for Refused {
    type Inner = ();
}
