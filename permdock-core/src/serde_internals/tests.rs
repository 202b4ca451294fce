//! One test for each assumption about serde.
//!
//! If one fails after an upgrade, field grants, the check of an input's tenant or tokens are wrong
//! with that release. Mend the code that the test names, and leave the test as it is.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use serde::ser::Impossible;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

use super::deserialized::Declared;
use super::serialized::members_of;
use super::{
    Input, Layout, Owner, Path, State, each_value, is_embedded_json, is_hash_set, is_spelling,
};

fn declared<T: Deserialize<'static> + Serialize>() -> Option<Declared> {
    Input::<T>::READER?.names.declared()
}

/// What `find_field` reports at `path`.
fn found<T: Deserialize<'static> + Serialize>(input: &T, path: Path) -> Vec<Option<String>> {
    let (names, mut values) = (Input::<T>::READER.map(|reader| reader.names), Vec::new());
    each_value(input, names, &[path], &mut |value| values.push(value.map(ToString::to_string)));
    values
}

#[test]
fn a_derived_serialize_passes_references_to_the_fields_themselves() {
    // With the names swapped, only an address can tell the fields apart.
    #[derive(Serialize)]
    struct Row {
        #[serde(rename = "salary")]
        title: u32,
        #[serde(rename = "title")]
        salary: u32,
    }
    let (row, mut layout) = (Row { title: 1, salary: 2 }, Layout::default());
    layout.field("title", &row.title);
    Owner(&row).describe(&mut layout);
    assert_eq!(
        Vec::from_iter(layout.assign(&["title"]).names_of("title")),
        ["salary"],
        "`layout` can no longer tell which field a member comes from"
    );
}

#[test]
fn an_unset_member_shows_why_it_is_unset() {
    fn as_none<S: Serializer>(_: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_none()
    }
    #[derive(Serialize)]
    struct Change {
        absent: Option<u8>,
        cleared: Option<Option<u8>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        skipped: Option<u8>,
        #[serde(serialize_with = "as_none")]
        disguised: u8,
    }
    let change = Change { absent: None, cleared: Some(None), skipped: None, disguised: 1 };
    let states = Vec::from_iter(members_of(&change).unwrap().iter().map(|member| member.state));
    assert!(
        states == [State::None, State::Set, State::Skipped, State::Null],
        "`serialized` can no longer tell which members an input sets"
    );
}

#[test]
fn the_keys_of_a_flattened_map_differ_in_type_from_field_names() {
    #[derive(Serialize)]
    struct Change {
        title: u8,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    let members = members_of(&Change { title: 1, rest: [("role".into(), 2)].into() }).unwrap();
    assert_eq!(
        Vec::from_iter(members.iter().map(|member| (&*member.name, member.is_declared))),
        [("title", true), ("role", false)],
        "`is_field_key` can no longer tell a caller's key from a declared field"
    );
}

#[test]
fn a_derived_deserialize_reads_a_key_as_an_enum_of_its_fields() {
    #[derive(Serialize, Deserialize)]
    struct Change {
        #[serde(alias = "heading")]
        title: u8,
        role: u8,
    }
    let change = declared::<Change>().expect("`deserialized` no longer sees a struct's names");
    assert_eq!(
        BTreeSet::from_iter(change.names.iter().copied()),
        ["heading", "role", "title"].into(),
        "`deserialized` no longer sees every name that sets a field"
    );
    assert!(
        change.is_same("heading", "title") && !change.is_same("heading", "role"),
        "`deserialized` can no longer tell which field an alias sets"
    );
    assert!(
        change.ignores("other") && !change.ignores("heading") && !change.ignores("role"),
        "`deserialized` can no longer tell which keys are thrown away"
    );
}

#[test]
fn a_struct_with_a_flattened_field_lists_no_names() {
    #[derive(Serialize, Deserialize)]
    struct Change {
        title: u8,
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    assert!(declared::<Change>().is_none(), "`deserialized` takes a partial list for all names");
}

#[test]
fn every_rename_all_gives_a_known_spelling() {
    macro_rules! check {
        ($($case:tt)*) => {$({
            #[derive(Serialize)]
            #[serde(rename_all = $case)]
            struct Row { home_org_2: u8 }
            let name = &members_of(&Row { home_org_2: 1 }).unwrap()[0].name;
            assert!(is_spelling("home_org_2", name), "`rename_all` does not know {name:?}");
        })*};
    }
    check!("lowercase" "UPPERCASE" "PascalCase" "camelCase" "snake_case");
    check!("SCREAMING_SNAKE_CASE" "kebab-case" "SCREAMING-KEBAB-CASE");
}

#[test]
fn an_inputs_tenant_is_found_in_a_nested_flattened_or_tagged_struct() {
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Meta {
        org_id: u8,
    }
    #[derive(Serialize, Deserialize)]
    struct Nested {
        meta: Meta,
    }
    #[derive(Serialize, Deserialize)]
    struct Flattened {
        #[serde(flatten)]
        meta: Meta,
    }
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Move(Meta),
    }
    for values in [
        found(&Nested { meta: Meta { org_id: 7 } }, &["meta", "org_id"]),
        found(&Flattened { meta: Meta { org_id: 7 } }, &["org_id"]),
        found(&Tagged::Move(Meta { org_id: 7 }), &["org_id"]),
    ] {
        assert_eq!(values, [Some("7".into())], "`find_field` misses an input's tenant");
    }
}

#[test]
fn a_tenant_that_is_left_out_differs_from_one_that_is_never_serialised() {
    #[derive(Serialize, Deserialize)]
    struct Optional {
        #[serde(skip_serializing_if = "Option::is_none")]
        org: Option<u8>,
    }
    #[derive(Serialize, Deserialize)]
    struct Hidden {
        #[serde(skip_serializing, rename = "org")]
        _org: u8,
    }
    assert_eq!(found(&Optional { org: None }, &["org"]), [], "`find_field` invents a tenant");
    assert_eq!(found(&Hidden { _org: 7 }, &["org"]), [None], "`find_field` misses a hidden tenant");
}

#[test]
fn a_hash_set_arrives_whole_and_under_its_own_name() {
    let message =
        "`is_hash_set` is wrong, so tokens depend on the order of a set or ignore a list's";
    assert_eq!(HashSet::from([1]).serialize(Recognise), Ok("hash set"), "{message}");
    assert_eq!(vec![HashSet::from([1])].serialize(Recognise), Ok("list"), "{message}");
}

#[test]
fn raw_json_arrives_as_a_struct_with_a_private_name() {
    let raw = RawValue::from_string("{}".into()).unwrap();
    assert_eq!(
        raw.serialize(Recognise),
        Err(Seen("embedded JSON".into())),
        "`is_embedded_json` is wrong, so tokens depend on how raw JSON is spelled"
    );
}

/// Says what `type_names` makes of a value. A struct cannot be finished, so it reports as an error.
struct Recognise;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
struct Seen(String);

impl serde::ser::Error for Seen {
    fn custom<T: fmt::Display>(what: T) -> Self {
        Self(what.to_string())
    }
}

type Never = Impossible<&'static str, Seen>;

macro_rules! unexpected {
    ($($method:ident$(<$generic:ident>)?($($argument:ty),*) -> $ok:ty;)*) => {$(
        fn $method$(<$generic: Serialize + ?Sized>)?(self, $(_: $argument),*) -> Result<$ok, Seen> {
            Err(Seen(stringify!($method).into()))
        }
    )*};
}

impl Serializer for Recognise {
    type Ok = &'static str;
    type Error = Seen;
    type SerializeSeq = Never;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeMap = Never;
    type SerializeStruct = Never;
    type SerializeStructVariant = Never;

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, _: I) -> Result<Self::Ok, Seen> {
        Ok(if is_hash_set::<I>() { "hash set" } else { "list" })
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Never, Seen> {
        Err(Seen(if is_embedded_json(name) { "embedded JSON" } else { name }.into()))
    }

    unexpected! {
        serialize_bool(bool) -> Self::Ok;
        serialize_char(char) -> Self::Ok;
        serialize_i8(i8) -> Self::Ok;
        serialize_i16(i16) -> Self::Ok;
        serialize_i32(i32) -> Self::Ok;
        serialize_i64(i64) -> Self::Ok;
        serialize_u8(u8) -> Self::Ok;
        serialize_u16(u16) -> Self::Ok;
        serialize_u32(u32) -> Self::Ok;
        serialize_u64(u64) -> Self::Ok;
        serialize_f32(f32) -> Self::Ok;
        serialize_f64(f64) -> Self::Ok;
        serialize_str(&str) -> Self::Ok;
        serialize_bytes(&[u8]) -> Self::Ok;
        serialize_none() -> Self::Ok;
        serialize_some<T>(&T) -> Self::Ok;
        serialize_unit() -> Self::Ok;
        serialize_unit_struct(&str) -> Self::Ok;
        serialize_unit_variant(&str, u32, &str) -> Self::Ok;
        serialize_newtype_struct<T>(&str, &T) -> Self::Ok;
        serialize_newtype_variant<T>(&str, u32, &str, &T) -> Self::Ok;
        serialize_seq(Option<usize>) -> Never;
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&str, usize) -> Never;
        serialize_tuple_variant(&str, u32, &str, usize) -> Never;
        serialize_map(Option<usize>) -> Never;
        serialize_struct_variant(&str, u32, &str, usize) -> Never;
    }
}
