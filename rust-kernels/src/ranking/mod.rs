//! The largest values of each row.

mod order;

use core::arch::wasm32::*;

use crate::abi::{Args, Kernel};
use crate::parallel::{self, Shared};
use crate::simd::F4;
use order::{INFINITY, MINUS_INFINITY, NAN, SHORT, entry, key, key_of};

pub const KERNELS: &[Kernel] = &[("top_k", top_k), ("in_top_k", in_top_k)];

fn top_k(args: &mut Args) {
    let (values, indices, x) = (args.output::<u32>(), args.output::<u32>(), args.input::<u32>());
    let (entries, [size, k]) = (args.wide_scratch(), args.sizes());
    let (float, sorted) = (args.bool(), args.bool());
    let (rows, tasks) = (x.len() / size, entries.len() / size);
    let share = rows.div_ceil(tasks);
    let (values, indices, entries) =
        (Shared::new(values), Shared::new(indices), Shared::new(entries));
    parallel::for_each(
        tasks,
        share.saturating_mul(size.saturating_add(k.saturating_mul(32))),
        &|task| {
            for row in task * share..rows.min((task + 1) * share) {
                // SAFETY: each task has its own rows of the outputs, and its own part of the scratch.
                let (values, indices, entries) = unsafe {
                    let places = row * k..(row + 1) * k;
                    let own = entries.slice(task * size..(task + 1) * size);
                    (values.slice(places.clone()), indices.slice(places), own)
                };
                let row = &x[row * size..][..size];
                if !(sorted && rank_by_value(indices, row, entries, float)) {
                    rank_as_tfjs(indices, row, entries, float, sorted);
                }
                values.iter_mut().zip(&*indices).for_each(|(slot, &i)| *slot = row[i as usize]);
            }
        },
    );
}

/// The fast way, which skips all that is below the best so far. Returns false if a NaN or an
/// infinity makes the result depend on how tfjs selects.
fn rank_by_value(indices: &mut [u32], row: &[u32], entries: &mut [u64], float: bool) -> bool {
    let k = indices.len();
    let room = entries.len().min((2 * k).max(k + 16));
    let (mut count, mut next, mut has_nan) = (0, 0, false);
    // What is not above the k-th value so far cannot win, since it also comes later.
    let mut bar: Option<u32> = None;
    loop {
        while next < row.len() && count < room {
            let mut end = row.len().min(next + room - count);
            if let Some(bar) = bar {
                next += not_above(&row[next..], bar, float);
                end = row.len().min(next + 1);
            }
            for (index, &word) in row[..end].iter().enumerate().skip(next) {
                entries[count] = entry(word, index, float);
                has_nan |= key_of(entries[count]) == NAN;
                count += 1;
            }
            next = end;
        }
        if count > k {
            entries[..count].select_nth_unstable(k - 1);
        }
        if next == row.len() {
            break;
        }
        (count, bar) = (k, Some(row[entries[k - 1] as u32 as usize]));
    }
    let best = &mut entries[..k];
    best.sort_unstable();
    order::write_indices(best, indices);
    !float || !(has_nan || key_of(best[0]) == INFINITY || key_of(best[k - 1]) == MINUS_INFINITY)
}

/// How many values at the start of `row` are at most `bar`. A NaN is not.
#[inline(always)]
fn not_above(row: &[u32], bar: u32, float: bool) -> usize {
    let bars = u32x4_splat(bar);
    let at_most = |v| if float { f32x4_le(v, bars) } else { i32x4_le(v, bars) };
    let (blocks, rest) = row.as_chunks::<16>();
    for (i, block) in blocks.iter().enumerate() {
        let [a, b, c, d] = [0, 4, 8, 12].map(|at| at_most(load(&block[at..])));
        let mask =
            i8x16_bitmask(i8x16_narrow_i16x8(i16x8_narrow_i32x4(a, b), i16x8_narrow_i32x4(c, d)));
        if mask != u16::MAX {
            return 16 * i + mask.trailing_ones() as usize;
        }
    }
    let passes = |&&word: &&u32| i32x4_extract_lane::<0>(at_most(u32x4_splat(word))) != 0;
    16 * blocks.len() + rest.iter().take_while(passes).count()
}

#[inline(always)]
fn load(words: &[u32]) -> v128 {
    // SAFETY: the slicing checks that there are four words.
    unsafe { F4::read(words[..4].as_ptr().cast()).0 }
}

fn rank_as_tfjs(indices: &mut [u32], row: &[u32], entries: &mut [u64], float: bool, sorted: bool) {
    for (index, (slot, &word)) in entries.iter_mut().zip(row).enumerate() {
        *slot = entry(word, index, float);
    }
    let (k, whole) = (indices.len(), [0, row.len() as isize - 1]);
    let unordered = float && row.iter().fold(false, |any, &w| any | !f32::from_bits(w).is_finite());
    if k < row.len() && unordered {
        order::select(entries, k as isize, whole, order::by_subtraction);
    } else if k < row.len() {
        order::select(entries, k as isize, whole, |a, b| Some(a.cmp(&b)));
    }
    if sorted {
        order::sort_unordered(&mut entries[..k], indices);
    } else {
        order::write_indices(entries, indices);
    }
}

fn in_top_k(args: &mut Args) {
    let (out, x, targets) = (args.output::<u32>(), args.input::<u32>(), args.input::<u32>());
    let ([size, k], float, float_targets) = (args.sizes(), args.bool(), args.bool());
    parallel::for_rows(out, 1, size, |first, out| {
        let rows = x[first * size..].chunks_exact(size).zip(&targets[first..]);
        for (slot, (row, &word)) in out.iter_mut().zip(rows) {
            let target =
                if float_targets { f64::from(f32::from_bits(word)) } else { f64::from(word) };
            let index = target as usize;
            *slot =
                u32::from(index as f64 == target && index < size && rank(row, index, float) < k);
        }
    });
}

/// Where the value at `index` goes when the row is sorted.
fn rank(row: &[u32], index: usize, float: bool) -> usize {
    if float && row.len() < SHORT && row.iter().any(|&word| f32::from_bits(word).is_nan()) {
        let mut entries: [u64; SHORT] =
            core::array::from_fn(|i| row.get(i).map_or(0, |&word| entry(word, i, true)));
        order::insertion_sort(&mut entries[..row.len()]);
        return entries.iter().take_while(|&&entry| entry as u32 != index as u32).count();
    }
    let own = key(row[index], float);
    let (before, after) = row.split_at(index);
    let count = |words: &[u32], ahead: fn(&u32, &u32) -> bool| {
        words.iter().map(|&word| usize::from(ahead(&key(word, float), &own))).sum::<usize>()
    };
    count(before, u32::le) + count(after, u32::lt)
}
