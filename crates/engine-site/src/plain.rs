//! For `#[serde(with = "engine_site::plain")]` on a list of plain data, which is then copied as one run of bytes.

use std::{fmt, marker::PhantomData};

use bytemuck::Pod;
use serde::{Deserializer, Serializer, de::Visitor};

/// Writes a list's bytes.
pub fn serialize<T: Pod, S: Serializer>(list: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(list))
}

/// Reads them into a `Vec` or a `Cow`.
pub fn deserialize<'de, T, List, D>(deserializer: D) -> Result<List, D::Error>
where
    T: Pod,
    List: From<Vec<T>> + std::ops::Deref<Target = [T]>,
    D: Deserializer<'de>,
{
    deserializer.deserialize_bytes(Bytes(PhantomData)).map(List::from)
}

struct Bytes<T>(PhantomData<T>);

impl<T: Pod> Visitor<'_> for Bytes<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("bytes")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<T>, E> {
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }
}
