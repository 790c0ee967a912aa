//! The loops that apply a [`Fold`] along an axis.

use super::folds::Fold;
use super::{STRIP, for_strips};
use crate::abi::Args;
use crate::parallel;
use crate::simd::F4;

/// A long row is cut into at most this many parts, whatever the number of threads.
const PARTS: usize = 64;
const SHORTEST_PART: usize = 32_768;

#[inline(always)]
fn neutral<F: Fold>() -> F::Lanes {
    F::lift(F4::splat(F::NEUTRAL), F4::splat(1.0))
}

/// The axis must not be empty.
pub fn reduce<F: Fold>(args: &mut Args) {
    let (out, x) = (args.output::<f32>(), args.input::<f32>());
    let [len, inner] = args.sizes();
    let count = F4::splat(len as f32);
    let total = |lanes| F::finish(F::across(lanes)).lanes()[0];
    if inner > 1 {
        for_strips(out, x, [len, inner], |out, x| columns::<F>(out, x, len, inner, count));
    } else if len >= 2 * SHORTEST_PART {
        for (slot, x) in out.iter_mut().zip(x.chunks_exact(len)) {
            *slot = total(long_row::<F>(x, count));
        }
    } else {
        parallel::for_rows(out, 1, len / 2 + 8, |first, out| {
            for (slot, x) in out.iter_mut().zip(x[first * len..].chunks_exact(len)) {
                *slot = total(row::<F>(x, count));
            }
        });
    }
}

#[inline(always)]
pub fn row<F: Fold>(x: &[f32], count: F4) -> F::Lanes {
    let (blocks, rest) = x.as_chunks::<8>();
    let mut running = [neutral::<F>(); 2];
    for block in blocks {
        running = [0, 1].map(|i| F::merge(running[i], F::lift(F4::load(&block[4 * i..]), count)));
    }
    let lifted = rest.chunks(4).map(|values| F::lift(F4::load_partial(values, F::NEUTRAL), count));
    lifted.fold(F::merge(running[0], running[1]), F::merge)
}

fn long_row<F: Fold>(x: &[f32], count: F4) -> F::Lanes {
    let part_len = x.len().div_ceil(PARTS).max(SHORTEST_PART);
    let mut parts = [neutral::<F>(); PARTS];
    parallel::for_rows(&mut parts[..x.len().div_ceil(part_len)], 1, part_len, |first, parts| {
        for (part, x) in parts.iter_mut().zip(x[first * part_len..].chunks(part_len)) {
            *part = row::<F>(x, count);
        }
    });
    parts.into_iter().fold(neutral::<F>(), F::merge)
}

fn columns<F: Fold>(out: &mut [f32], x: &[f32], len: usize, stride: usize, count: F4) {
    let mut running = [neutral::<F>(); STRIP / 4];
    let (whole, edge) = running.split_at_mut(out.len() / 4);
    for row in 0..len {
        let (vectors, rest) = x[row * stride..][..out.len()].as_chunks::<4>();
        for (lanes, values) in whole.iter_mut().zip(vectors) {
            *lanes = F::merge(*lanes, F::lift(F4::load(values), count));
        }
        if !rest.is_empty() {
            edge[0] = F::merge(edge[0], F::lift(F4::load_partial(rest, F::NEUTRAL), count));
        }
    }
    for (out, lanes) in out.chunks_mut(4).zip(running) {
        F::finish(lanes).store_partial(out);
    }
}
