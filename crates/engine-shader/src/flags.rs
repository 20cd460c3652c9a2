//! A set of shader flags that is quick to build, copy and compare, since passes do all three in every frame.

use std::{
    borrow::Cow,
    hash::{BuildHasher, Hash, Hasher},
};

use rustc_hash::FxBuildHasher;

/// The flags that are set, in the order of their hashes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(Vec<(u64, Cow<'static, str>)>);

impl Flags {
    pub(crate) fn set(&mut self, name: Cow<'static, str>, is_on: bool) {
        let flag = (FxBuildHasher.hash_one(&name), name);
        match (self.0.binary_search(&flag), is_on) {
            (Err(place), true) => self.0.insert(place, flag),
            (Ok(place), false) => drop(self.0.remove(place)),
            _ => {}
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(_, flag)| flag == name)
    }
}

impl Hash for Flags {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|&(hash, _)| state.write_u64(hash));
    }
}
