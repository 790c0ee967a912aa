//! Sparse tensors: a matrix of indices, with a value for each of its rows.

use crate::abi::{Args, Kernel, Word, refuse};
use crate::parallel;

pub const KERNELS: &[Kernel] = &[
    ("fill_empty_rows", fill_empty_rows),
    ("readdress", readdress),
    ("sparse_segments_f32", |args| segments(args, |a: f32, b| a + b, |total, n| total / n as f32)),
    ("sparse_segments_i32", |args| segments(args, i32::wrapping_add, |total, n| total / n as i32)),
];

fn fill_empty_rows(args: &mut Args) {
    let [new_values, new_indices, moved_to] = core::array::from_fn(|_| args.output::<u32>());
    let [indices, values, default, counts] = core::array::from_fn(|_| args.input::<u32>());
    let (next_free, rank) = (args.output::<u32>(), args.usize());
    let mut start = 0;
    for ((row, &count), next) in (0..).zip(counts).zip(next_free.iter_mut()) {
        if count == 0 {
            new_values[start] = default[0];
            new_indices[start * rank..][..rank].fill(0);
            new_indices[start * rank] = row;
        }
        *next = start as u32;
        start += count.max(1) as usize;
    }
    for ((index, &value), moved) in indices.chunks_exact(rank).zip(values).zip(moved_to) {
        let next = &mut next_free[index[0] as usize];
        let place = *next as usize;
        (*moved, *next, new_values[place]) = (*next, *next + 1, value);
        // Indexing keeps this short copy from becoming a call to the host.
        (0..rank).for_each(|axis| new_indices[place * rank + axis] = index[axis]);
    }
}

/// The host has checked that both shapes hold the same number of places, which fits 64 bits.
fn readdress(args: &mut Args) {
    let (out, addresses, count) = (args.output::<u32>(), args.input::<u32>(), args.usize());
    let (old, new) = (args.list(), args.list());
    for i in 0..count {
        let mut place = 0u64;
        for (axis, (&coordinate, &size)) in addresses[i * old.len()..].iter().zip(old).enumerate() {
            if coordinate >= size {
                return refuse([coordinate as i32, axis as i32, 0]);
            }
            place = place.wrapping_mul(size.into()).wrapping_add(coordinate.into());
        }
        if let [outermost, inner @ ..] = &mut out[i * new.len()..][..new.len()] {
            for (slot, &size) in inner.iter_mut().zip(&new[1..]).rev() {
                let rest = place / u64::from(size);
                (*slot, place) = ((place - rest * u64::from(size)) as u32, rest);
            }
            *outermost = place as u32;
        }
    }
}

/// The host has checked that `ids` are sorted, and that they and `indices` are in range.
fn segments<T: Word + Default>(
    args: &mut Args,
    add: impl Fn(T, T) -> T + Sync,
    divide: impl Fn(T, usize) -> T + Sync,
) {
    let (out, data) = (args.output::<T>(), args.input::<T>());
    let (indices, ids, width, mean) =
        (args.input::<u32>(), args.input::<u32>(), args.usize(), args.bool());
    let cycles = (ids.len() / (out.len() / width) + 1).saturating_mul(width / 2 + 4);
    parallel::for_rows(out, width, cycles, |first, out| {
        out.fill(T::default());
        let mut next = ids.partition_point(|&id| (id as usize) < first);
        for (segment, totals) in (first as u32..).zip(out.chunks_exact_mut(width)) {
            let count = ids[next..].iter().take_while(|&&id| id == segment).count();
            for &row in &indices[next..next + count] {
                for (total, &value) in totals.iter_mut().zip(&data[row as usize * width..]) {
                    *total = add(*total, value);
                }
            }
            if mean && count > 1 {
                totals.iter_mut().for_each(|total| *total = divide(*total, count));
            }
            next += count;
        }
    });
}
