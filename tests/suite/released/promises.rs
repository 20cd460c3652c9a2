//! Facts about an interface that scripts rely on. A release records them, and a break needs a step in `CHANGELOG.md`.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
};

use super::{is_recording, recorded};

const AFTER_SUBJECT: &str = " => ";
const BETWEEN_FACTS: &str = " | ";

/// The facts about each subject. A file has a line for each subject.
#[derive(Default)]
pub(super) struct Promises(BTreeMap<String, BTreeSet<String>>);

impl Promises {
    pub(super) fn add(&mut self, subject: impl Display, fact: impl Display) {
        self.0.entry(subject.to_string()).or_default().insert(fact.to_string());
    }

    fn parse(text: &str) -> Self {
        let mut promises = Self::default();
        for (subject, facts) in text.lines().map(|line| line.split_once(AFTER_SUBJECT).unwrap()) {
            facts.split(BETWEEN_FACTS).for_each(|fact| promises.add(subject, fact));
        }
        promises
    }

    fn line(subject: &str, facts: impl IntoIterator<Item = impl ToString>) -> String {
        let facts: Vec<_> = facts.into_iter().map(|fact| fact.to_string()).collect();
        format!("{subject}{AFTER_SUBJECT}{}", facts.join(BETWEEN_FACTS))
    }

    /// What was promised and no longer holds.
    fn broken_by(&self, today: &Self) -> Vec<String> {
        let none = BTreeSet::new();
        let lost = |(subject, facts): (&String, &BTreeSet<String>)| {
            let lost: Vec<_> = facts.difference(today.0.get(subject).unwrap_or(&none)).collect();
            (!lost.is_empty()).then(|| Self::line(subject, lost))
        };
        self.0.iter().filter_map(lost).collect()
    }

    #[track_caller]
    pub(super) fn assert_keep(&self, file: &str) {
        if is_recording() {
            let lines = self.0.iter().map(|(subject, facts)| Self::line(subject, facts) + "\n");
            std::fs::write(recorded(file), lines.collect::<String>()).unwrap();
        }
        let released = Self::parse(&std::fs::read_to_string(recorded(file)).unwrap());
        assert!(!released.0.is_empty(), "{file} is empty");
        let broken = released.broken_by(self);
        assert!(broken.is_empty(), "{} promised, and today lacks:\n{}", xtask::RELEASE, broken.join("\n"));
    }
}

#[test]
fn adding_keeps_a_promise_and_removing_or_changing_breaks_it() {
    let released = Promises::parse("a::f => const | fn(u32)\na::T => struct");
    let broken_by = |today| released.broken_by(&Promises::parse(today));
    assert_eq!(broken_by("a::f => const | fn(u32)\na::T => Copy | struct\na::g => fn()"), [""; 0]);
    assert_eq!(broken_by("a::f => const | fn(u64)\na::T => struct"), ["a::f => fn(u32)"]);
    assert_eq!(broken_by("a::f => const | fn(u32)\na::U => struct"), ["a::T => struct"]);
}
