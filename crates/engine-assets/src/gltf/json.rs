//! Reads typed values out of JSON, and says where one is wrong. serde's derived readers would add 60 kB to a download.

use std::{fmt, hash::Hash, marker::PhantomData};

use serde_json::Value;

use crate::{Problem, error::malformed};

/// A value that is not what glTF asks for.
pub(super) struct Mismatch {
    /// Its JSON pointer, from the value that was being read.
    place: String,
    problem: String,
}

impl Mismatch {
    pub(super) fn new(value: &Value, expected: &str) -> Self {
        let found = match value {
            Value::Array(items) => format!("a list of {}", items.len()),
            Value::Object(_) => "an object".to_owned(),
            _ => format!("{:.60}", value.to_string()),
        };
        Self { place: String::new(), problem: format!("expected {expected}, found {found}") }
    }

    fn within(mut self, step: &dyn fmt::Display) -> Self {
        self.place.insert_str(0, &step.to_string());
        self
    }
}

impl From<Mismatch> for Problem {
    fn from(Mismatch { place, problem }: Mismatch) -> Self {
        malformed(format_args!("{place:?} is not valid glTF: {problem}"))
    }
}

pub(super) trait FromJson: Sized {
    fn from_json(value: &Value) -> Result<Self, Mismatch>;
}

/// The value at a JSON pointer of plain names, if the object has one.
pub(super) fn member<T: FromJson>(object: &Value, pointer: &str) -> Result<Option<T>, Mismatch> {
    let found = at(object, pointer).map(T::from_json);
    found.transpose().map_err(|mismatch| mismatch.within(&pointer))
}

fn at<'j>(object: &'j Value, pointer: &str) -> Option<&'j Value> {
    pointer.split('/').skip(1).try_fold(object, |value, name| value.get(name))
}

pub(super) fn required_member<T: FromJson>(object: &Value, pointer: &str) -> Result<T, Mismatch> {
    member(object, pointer)?.ok_or_else(|| missing(pointer))
}

fn missing(pointer: &str) -> Mismatch {
    Mismatch { place: String::new(), problem: format!("missing field `{}`", &pointer[1..]) }
}

/// As [`member`], with a load's error.
pub(super) fn read<T: FromJson>(object: &Value, pointer: &str) -> Result<Option<T>, Problem> {
    Ok(member(object, pointer)?)
}

pub(super) fn items<'j>(object: &'j Value, name: &str) -> Result<&'j [Value], Problem> {
    let not_a_list = || malformed(format_args!("its {name} are not a list"));
    object.get(name).map_or(Ok(&[]), |list| list.as_array().map(Vec::as_slice).ok_or_else(not_a_list))
}

/// Declares structs that are read from JSON objects. Each field names its JSON pointer, and then `optional`, `required` or
/// `or(DEFAULT)`.
macro_rules! objects {
    ($($(#[$note:meta])* $name:ident { $($(#[$field_note:meta])* $field:ident: $ty:ty = $pointer:literal $how:ident $(($default:expr))?,)* })*) => {$(
        $(#[$note])*
        pub(super) struct $name {
            $($(#[$field_note])* pub(super) $field: $ty,)*
        }

        impl super::json::FromJson for $name {
            fn from_json(object: &serde_json::Value) -> Result<Self, super::json::Mismatch> {
                if !object.is_object() {
                    return Err(super::json::Mismatch::new(object, "an object"));
                }
                Ok(Self { $($field: objects!(@$how object $pointer $($default)?),)* })
            }
        }
    )*};
    (@optional $object:ident $pointer:literal) => { super::json::member($object, $pointer)? };
    (@required $object:ident $pointer:literal) => { super::json::required_member($object, $pointer)? };
    (@or $object:ident $pointer:literal $default:expr) => { super::json::member($object, $pointer)?.unwrap_or($default) };
}

pub(super) use objects;

macro_rules! scalars {
    ($($ty:ty, $expected:literal, $read:expr;)*) => {$(
        impl FromJson for $ty {
            fn from_json(value: &Value) -> Result<Self, Mismatch> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(value).ok_or_else(|| Mismatch::new(value, $expected))
            }
        }
    )*};
}

scalars! {
    bool, "true or false", Value::as_bool;
    u32, "a whole number from 0", |value| value.as_u64()?.try_into().ok();
    u64, "a whole number from 0", Value::as_u64;
    usize, "a whole number from 0", |value| value.as_u64()?.try_into().ok();
    f32, "a number", |value| Some(value.as_f64()? as f32);
    String, "a string", |value| Some(value.as_str()?.to_owned());
    Value, "", |value| Some(value.clone());
}

impl<T: FromJson> FromJson for Vec<T> {
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        let (items, mut list) = (value.as_array().ok_or_else(|| Mismatch::new(value, "a list"))?, Vec::new());
        for item in items {
            list.push(
                T::from_json(item).map_err(|mismatch| mismatch.within(&format_args!("/{}", list.len())))?,
            );
        }
        Ok(list)
    }
}

impl<const N: usize> FromJson for [f32; N] {
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        Vec::from_json(value)?.try_into().map_err(|_| Mismatch::new(value, &format!("{N} numbers")))
    }
}

/// An object's members, whatever their names.
pub(super) struct Members<T>(pub(super) Vec<(String, T)>);

impl<T: Copy> Members<T> {
    pub(super) fn get(&self, name: &str) -> Option<T> {
        self.0.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }
}

impl<T: FromJson> FromJson for Members<T> {
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        let mut members = Vec::new();
        for (name, member) in value.as_object().ok_or_else(|| Mismatch::new(value, "an object"))? {
            members.push((
                name.clone(),
                T::from_json(member).map_err(|mismatch| mismatch.within(&format_args!("/{name}")))?,
            ));
        }
        Ok(Self(members))
    }
}

/// A place in one of a file's lists.
pub(super) struct Index<T>(u32, PhantomData<fn() -> T>);

impl<T> Index<T> {
    pub(super) fn new(index: u32) -> Self {
        Self(index, PhantomData)
    }

    pub(super) fn value(self) -> usize {
        self.0 as usize
    }
}

impl<T> FromJson for Index<T> {
    fn from_json(value: &Value) -> Result<Self, Mismatch> {
        u32::from_json(value).map(Self::new)
    }
}

impl<T> Clone for Index<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Index<T> {}

impl<T> PartialEq for Index<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Index<T> {}

impl<T> Hash for Index<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Display for Index<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The item at an index. `kind` names the list's items in the error.
pub(super) fn get<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, Problem> {
    items.get(index.value()).ok_or_else(|| no_such(kind, index.0, items.len()))
}

fn no_such(kind: &str, index: u32, count: usize) -> Problem {
    malformed(format_args!("there is no {kind} {index}; the file has {count}"))
}

/// An enum's value, or nothing for one that glTF does not define. Only a part that is used must be [`valid`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Checked<T>(pub(super) Option<T>);

/// `what` names the member in the error.
pub(super) fn valid<T>(value: Checked<T>, what: &str) -> Result<T, Problem> {
    value.0.ok_or_else(|| malformed(format_args!("its {what} is not one that glTF has")))
}

/// Has enums read as [`Checked`], from the numbers or the strings that glTF has for their values.
macro_rules! codes {
    ($($name:ty { $($code:literal => $value:expr,)* })*) => {$(
        impl super::json::FromJson for super::json::Checked<$name> {
            fn from_json(value: &serde_json::Value) -> Result<Self, super::json::Mismatch> {
                Ok(Self([$((*value == $code, $value)),*].into_iter().find_map(|(fits, found)| fits.then_some(found))))
            }
        }
    )*};
}

pub(super) use codes;
