//! Laying out the right side of a product in the order that the micro-kernel reads it.

use core::array::from_fn;

use super::tile::WIDEST;
use crate::abi::Args;
use crate::parallel::{self, Shared};
use crate::simd::F4;

/// A task reads this many depths of this many panels, so that it reads whole stretches of memory.
const DEPTHS: usize = 32;
const PANELS: usize = 16;

/// The source is `[matrices, taps, depth, columns]`, or transposed `[matrices, taps, columns,
/// depth]`. Each matrix becomes a row of panels, each `[taps * depth, width]`.
pub fn pack(args: &mut Args) {
    let (out, source) = (Shared::new(args.output::<f32>()), args.input::<f32>());
    let [taps, depth, columns] = args.sizes();
    let transposed = args.bool();
    let Some(planes) = source.len().checked_div(depth * columns) else { return };
    let (padded, panels) = (columns.next_multiple_of(4), columns.div_ceil(WIDEST));
    let (depths, group) = if transposed { (DEPTHS * PANELS, 1) } else { (DEPTHS, PANELS) };
    let (down, across) = (depth.div_ceil(depths), panels.div_ceil(group));
    let cycles = depth.min(depths) * padded.min(group * WIDEST) + 50;
    parallel::for_ranges(planes * across * down, cycles, |tasks| {
        for task in tasks {
            let (plane, top) = (task / down / across, task % down * depths);
            let (first_panel, count) = (task / down % across * group, depths.min(depth - top));
            let source = &source[plane * depth * columns..][..depth * columns];
            for index in first_panel..panels.min(first_panel + group) {
                let (first, width) = (index * WIDEST, WIDEST.min(padded - index * WIDEST));
                let start = (plane / taps * padded + first) * taps * depth
                    + (plane % taps * depth + top) * width;
                // SAFETY: this stretch of this panel belongs to one task.
                let out = unsafe { out.slice(start..start + count * width) };
                if transposed {
                    from_columns(out, width, &source[first * depth..], depth, top);
                } else {
                    let real = width.min(columns - first);
                    from_rows(out, width, &source[top * columns + first..], columns, real);
                }
            }
        }
    });
}

fn from_rows(out: &mut [f32], width: usize, source: &[f32], step: usize, real: usize) {
    for (out, row) in out.chunks_exact_mut(width).zip(source.chunks(step)) {
        if real == WIDEST {
            for at in [0, 4, 8, 12] {
                F4::load(&row[..WIDEST][at..]).store(&mut out[..WIDEST][at..]);
            }
            continue;
        }
        for (out, values) in out.chunks_exact_mut(4).zip(row[..real].chunks(4)) {
            let whole = values.len() == 4;
            if whole { F4::load(values) } else { F4::load_partial(values, 0.0) }.store(out);
        }
    }
}

/// Columns past the last repeat it; their sums are never used.
fn from_columns(out: &mut [f32], width: usize, source: &[f32], depth: usize, top: usize) {
    let (count, last) = (out.len() / width, source.len() / depth - 1);
    for first in (0..width).step_by(4) {
        let columns: [&[f32]; 4] =
            from_fn(|j| &source[last.min(first + j) * depth + top..][..count]);
        for k in (0..count & !3).step_by(4) {
            let block = F4::transpose(columns.map(|column| F4::load(&column[k..])));
            let out = &mut out[k * width + first..][..3 * width + 4];
            for (i, row) in block.into_iter().enumerate() {
                // SAFETY: the slicing above checked the last of the four rows.
                unsafe { row.write(out.as_mut_ptr().add(i * width)) };
            }
        }
        for k in count & !3..count {
            F4::new(columns.map(|column| column[k])).store(&mut out[k * width + first..]);
        }
    }
}
