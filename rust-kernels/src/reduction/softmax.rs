//! Softmax along the last axis.

use super::fold::row;
use super::folds::{Extreme, Fold, SUM, Wide};
use crate::abi::Args;
use crate::parallel;
use crate::simd::F4;
use crate::vecmath::exp_of_negative;

pub fn softmax(args: &mut Args) {
    let (out, x, len) = (args.output::<f32>(), args.input::<f32>(), args.usize());
    parallel::for_rows(out, len, len * 4 + 30, |first, out| {
        let x = &x[first * len..][..out.len()];
        if len <= SHORT {
            for (out, x) in out.chunks_mut(4 * len).zip(x.chunks(4 * len)) {
                four_short_rows(out, x, len);
            }
        } else {
            for (out, x) in out.chunks_exact_mut(len).zip(x.chunks_exact(len)) {
                one_row(out, x);
            }
        }
    });
}

const SHORT: usize = 12;

/// Up to four rows, one in each lane.
fn four_short_rows(out: &mut [f32], x: &[f32], len: usize) {
    let starts = [0, 1, 2, 3].map(|lane| (lane * len).min(x.len() - len));
    let mut columns = [F4::splat(0.0); SHORT];
    let columns = &mut columns[..len];
    let read = super::short_rows(x, len);
    let mut largest = F4::splat(f32::NEG_INFINITY);
    for (i, column) in columns.iter_mut().enumerate() {
        *column = read(i);
        largest = largest.at_least(*column);
    }
    let mut total = F4::splat(0.0);
    for column in columns.iter_mut() {
        *column = exp_of_negative(*column - largest);
        total = total + *column;
    }
    for (i, &column) in columns.iter().enumerate() {
        for (start, value) in starts.into_iter().zip((column / total).lanes()) {
            out[start + i] = value;
        }
    }
}

fn one_row(out: &mut [f32], x: &[f32]) {
    let one = F4::splat(1.0);
    let largest = F4(Extreme::<true>::across(row::<Extreme<true>>(x, one)));
    let mut total = Wide::<SUM>::lift(F4::splat(0.0), one);
    // Short runs are summed in floats, and the runs in doubles.
    for (out, x) in out.chunks_mut(256).zip(x.chunks(256)) {
        let ((out, out_rest), (x, x_rest)) = (out.as_chunks_mut::<4>(), x.as_chunks::<4>());
        let mut run = F4::splat(0.0);
        for (out, x) in out.iter_mut().zip(x) {
            let powers = exp_of_negative(F4::load(x) - largest);
            powers.store(out);
            run = run + powers;
        }
        if !x_rest.is_empty() {
            let powers = exp_of_negative(F4::load_partial(x_rest, f32::NEG_INFINITY) - largest);
            powers.store_partial(out_rest);
            run = run + powers;
        }
        total = Wide::<SUM>::merge(total, run.widen());
    }
    let scale = 1.0 / F4::narrow(total).sum();
    out.iter_mut().for_each(|value| *value *= scale);
}
