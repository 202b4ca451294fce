//! The smallest parts of a condition. A part's type says whether SQL can do it exactly.

use std::marker::PhantomData;
use std::ops::Bound;

use super::containers::{Contents, Parts, form};
use super::error::FilterError;
use super::formula::{Formula, Operand, Search};
use super::scalar::{Class, Kind, Scalar};
use super::type_probe::{Reader, Side};

/// Why SQL cannot do something, if it cannot.
pub trait Verdict {
    const FAULT: Option<&'static str>;
}

const NO_VALUE: &str = "is compared, and a type in that comparison has no SQL value; implement `From<YourType> for sea_query::Value` (for a `Uuid`, turn on `with-uuid` in sea-query), or compare its inner field";
const MIXED: &str = "is compared with another kind of value; give both sides one type";
const NO_ORDER: &str = "is ordered, and only numbers, text, booleans and times have the same order in SQL; compare an inner number, list the values in `matches!`, or for a type of `chrono` or `time`, turn on PermDock's feature of that name";
const NOT_STANDARD: &str = "is used in a way that only its own Rust type knows; compare it with `==`, or store the answer in a field";
const NO_CONTAINER: &str = "is looked up in something that is not a standard list, set, range or string; pass a slice of its items";

const fn unless(holds: bool, fault: &'static str) -> Option<&'static str> {
    if holds { None } else { Some(fault) }
}

const fn is<C: Class>(kind: Kind) -> bool {
    C::KIND as u8 == kind as u8
}

const fn is_plain<C: Class>(kind: Kind) -> bool {
    is::<C>(kind) && C::OPTIONS == 0
}

pub struct Equal<A, B>(A, B);
pub struct Ordered<A, B>(A, B);
pub struct Searched<A, B>(A, B);
pub struct Within<F, A, B>(F, A, B);
pub struct Flag<A>(A);
pub struct Blank<A>(A);
pub struct Absent<A>(A);

impl Verdict for () {
    const FAULT: Option<&'static str> = None;
}

impl<A: Class, B: Class> Verdict for Equal<A, B> {
    const FAULT: Option<&'static str> =
        if is::<A>(Kind::Unknown) || is::<B>(Kind::Unknown) || A::OPTIONS > 1 || B::OPTIONS > 1 {
            Some(NO_VALUE)
        } else {
            unless(is::<A>(B::KIND), MIXED)
        };
}

impl<A: Class, B: Class> Verdict for Ordered<A, B> {
    const FAULT: Option<&'static str> = if is::<A>(Kind::Converted) || is::<A>(Kind::Unknown) {
        Some(NO_ORDER)
    } else {
        Equal::<A, B>::FAULT
    };
}

impl<A: Class, B: Class> Verdict for Searched<A, B> {
    const FAULT: Option<&'static str> =
        unless(is_plain::<A>(Kind::Text) && is_plain::<B>(Kind::Text), NOT_STANDARD);
}

impl<A: Class> Verdict for Flag<A> {
    const FAULT: Option<&'static str> = unless(is_plain::<A>(Kind::Bool), NOT_STANDARD);
}

impl<A: Class> Verdict for Blank<A> {
    const FAULT: Option<&'static str> = Searched::<A, A>::FAULT;
}

impl<A: Class> Verdict for Absent<A> {
    const FAULT: Option<&'static str> = unless(A::OPTIONS == 1, NOT_STANDARD);
}

macro_rules! within {
    ($($form:ty => $fault:expr),*) => {$(
        impl<A: Class, B: Class> Verdict for Within<$form, A, B> {
            const FAULT: Option<&'static str> = $fault;
        }
    )*};
}

within! {
    form::List => Equal::<A, B>::FAULT,
    form::Range => Ordered::<A, B>::FAULT,
    form::Text => Searched::<A, B>::FAULT,
    form::Unknown => Some(NO_CONTAINER)
}

type Built = Result<Formula, FilterError>;

/// Holds where any of the tests that were added to it does.
pub struct Leaf<V>(Vec<Built>, PhantomData<V>);

/// Starts a leaf that holds for no row.
pub fn leaf<V>() -> Leaf<V> {
    Leaf(Vec::new(), PhantomData)
}

impl<V> Leaf<V> {
    pub(crate) fn finish(self) -> Built {
        self.0.into_iter().collect::<Result<Vec<_>, _>>().map(Formula::any)
    }

    fn add<A, B>(
        &mut self,
        a: Side<A>,
        b: Side<B>,
        test: impl FnOnce(Operand, Operand) -> Formula,
    ) {
        self.0.push(a.0.and_then(|a| Ok(test(a, b.0?))));
    }

    fn add_equal<A>(&mut self, column: Side<A>, value: Scalar) {
        self.0.push(column.0.map(|column| Formula::equal(column, Operand::Value(value))));
    }
}

impl Leaf<()> {
    pub fn known(&mut self, holds: bool) {
        self.0.push(Ok(holds.into()));
    }
}

impl<A> Leaf<Flag<A>> {
    pub fn flag(&mut self, column: Side<A>) {
        self.add_equal(column, Scalar::Bool(true));
    }
}

impl<A> Leaf<Blank<A>> {
    pub fn blank(&mut self, column: Side<A>) {
        self.add_equal(column, Scalar::Text(String::new()));
    }
}

impl<A> Leaf<Absent<A>> {
    pub fn absent(&mut self, column: Side<A>) {
        self.add_equal(column, Scalar::Null);
    }
}

impl<A, B> Leaf<Equal<A, B>> {
    pub fn equal(&mut self, a: Side<A>, b: Side<B>) {
        self.add(a, b, Formula::equal);
    }
}

impl<A, B> Leaf<Ordered<A, B>> {
    pub fn less(&mut self, small: Side<A>, large: Side<B>, or_equal: bool) {
        self.add(small, large, |small, large| Formula::less(small, large, or_equal));
    }
}

impl<A, B> Leaf<Searched<A, B>> {
    pub fn search(&mut self, text: Side<A>, part: Side<B>, search: Search) {
        self.add(text, part, |text, part| Formula::search(text, part, search));
    }
}

impl<F, A, B: Class> Leaf<Within<F, A, B>> {
    pub fn within<T: ?Sized>(
        &mut self,
        column: Side<A>,
        items: Reader<T, B>,
        contents: Contents<'_, T, F>,
    ) {
        let value = |item| items.value(item).0;
        self.0.push(column.0.and_then(|column| {
            let bounded = |bound, is_start| {
                let (Bound::Included(limit) | Bound::Excluded(limit)) = bound else {
                    return Ok(Formula::TRUE);
                };
                let (column, limit) = (column.clone(), value(limit)?);
                let (small, large) = if is_start { (limit, column) } else { (column, limit) };
                Ok(Formula::less(small, large, matches!(bound, Bound::Included(_))))
            };
            Ok(match contents.0 {
                Parts::List(list) => {
                    let each = list
                        .into_iter()
                        .map(|item| Ok(Formula::equal(column.clone(), value(item)?)));
                    Formula::any(each.collect::<Result<Vec<_>, _>>()?)
                }
                Parts::Range(start, end) => bounded(start, true)? & bounded(end, false)?,
                Parts::Text(text) => Formula::search(value(text)?, column, Search::Anywhere),
            })
        }));
    }
}
