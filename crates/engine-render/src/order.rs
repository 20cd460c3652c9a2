//! One stable sort for all of the renderer's lists. Each of the standard library's is 5 kB more to download.

/// Sorts stably, from the lowest rank.
pub(crate) fn sort_by_rank<T>(values: &mut [T], rank: impl Fn(&T) -> u64) {
    if values.len() < 2 {
        return;
    }
    let mut order = in_order(values.iter().map(rank).zip(0..).collect());
    for place in 0..values.len() {
        // The value that lay at an earlier index has been swapped away from it.
        let mut from = order[place].1;
        while from < place {
            from = order[from].1;
        }
        order[place].1 = from;
        values.swap(place, from);
    }
}

#[inline(never)]
fn in_order(mut ranked: Vec<(u64, usize)>) -> Vec<(u64, usize)> {
    ranked.sort_unstable();
    ranked
}

/// A rank of 32 bits that is lower for a greater number.
pub(crate) fn greatest_first(number: f32) -> u64 {
    let bits = number.to_bits();
    u64::from(if number.is_sign_negative() { bits } else { !bits & u32::MAX >> 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_orders_as_the_standard_stable_sort_does() {
        let mut values: Vec<_> =
            (0..200_u16).map(|index| (f32::from(index * 37 % 23) - 11.0, index)).collect();
        let mut expected = values.clone();
        expected.sort_by(|a, b| b.0.total_cmp(&a.0));
        sort_by_rank(&mut values, |&(number, _)| greatest_first(number));
        assert_eq!(values, expected);
    }
}
