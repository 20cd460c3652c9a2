//! Orders pieces of data so that each follows those that it is most like, where gzip can see them.

use std::collections::{BTreeMap, HashMap, VecDeque};

/// Pieces are alike by the runs of this many bytes that they share.
const RUN: usize = 6;

/// How far back a piece counts. gzip looks 32 kB back from a piece's end.
const WINDOW_BYTES: usize = 24_000;

/// A run that more pieces have is in sight wherever a piece goes, and so tells nothing.
const MOST_HOLDERS: usize = 60;

/// Keeps a tiny piece from being chosen for one run.
const RUNS_FOR_CONFIDENCE: usize = 20;

/// The pieces' indices, in their new order. Where nothing is alike, they keep theirs.
pub(crate) fn order_of(pieces: &[&[u8]]) -> Vec<usize> {
    let distinct_runs = |piece| {
        let mut runs = Vec::from_iter(<[u8]>::windows(piece, RUN));
        runs.sort_unstable();
        runs.dedup();
        runs
    };
    let runs = Vec::from_iter(pieces.iter().copied().map(distinct_runs));
    let mut holders = HashMap::<_, Vec<usize>>::new();
    (0..)
        .zip(&runs)
        .for_each(|(piece, runs)| runs.iter().for_each(|&run| holders.entry(run).or_default().push(piece)));

    // For each piece that is left, how many of its runs are in the window.
    let mut left = BTreeMap::from_iter((0..pieces.len()).map(|piece| (piece, 0_i32)));
    let (mut order, mut window, mut bytes, mut in_window) =
        (Vec::new(), VecDeque::new(), 0, HashMap::<_, i32>::new());
    let mut count = |piece: usize, change: i32, left: &mut BTreeMap<usize, i32>| {
        for run in runs[piece].iter().filter(|run| (2..MOST_HOLDERS).contains(&holders[*run].len())) {
            let copies = in_window.entry(*run).or_default();
            let was_absent = std::mem::replace(copies, *copies + change) == 0;
            if was_absent || *copies == 0 {
                holders[run]
                    .iter()
                    .for_each(|&holder| _ = left.entry(holder).and_modify(|shared| *shared += change));
            }
        }
    };
    let likeness = |&(&piece, &shared): &(&usize, &i32)| {
        ((shared as usize) << 16) / (runs[piece].len() + RUNS_FOR_CONFIDENCE)
    };
    while let Some((&next, _)) = left.iter().rev().max_by_key(likeness) {
        left.remove(&next);
        order.push(next);
        window.push_back(next);
        bytes += pieces[next].len();
        count(next, 1, &mut left);
        while let Some(oldest) = window.pop_front_if(|oldest| bytes > WINDOW_BYTES && *oldest != next) {
            bytes -= pieces[oldest].len();
            count(oldest, -1, &mut left);
        }
    }
    order
}

#[cfg(test)]
mod tests {
    #[test]
    fn pieces_that_are_alike_come_together() {
        let pieces =
            ["the first of the texts", "0123456789", "unlike any", "the second of the texts", "3456789012"];
        assert_eq!(super::order_of(&pieces.map(str::as_bytes)), [0, 3, 1, 4, 2]);
    }
}
