//! Depthwise convolution, with vectors along the channels. Its gradients are other regions.

use core::array::from_fn;
use core::ops::Range;

use crate::abi::Args;
use crate::matmul::finish::Finish;
use crate::matmul::region::{Bounds, MAX_ROWS, Region, Regions, RowTable};
use crate::parallel::{self, Shared};
use crate::simd::F4;

const MAX_TAPS: usize = 128;

/// Each run of a region is one tap: a pixel of `x`, and the row of `weights` at its depth.
pub fn depthwise(args: &mut Args) {
    let (out, x) = (Shared::new(args.output::<f32>()), args.input::<f32>());
    let (weights, width) = (args.input::<f32>(), args.usize());
    let (input, depth) = ((x.len() + 1).saturating_sub(width), weights.len() / width);
    let regions = Regions::read(args, Bounds { input, depth, output: out.len(), width });
    let finish = &Finish::read(args, width);
    let cycles = width.div_ceil(4).saturating_mul(depth / 2 + 2) + width * finish.chain.cycles();
    // Tiles are four pixels high.
    let (rows, group) = (regions.row_count(), if depth > MAX_TAPS { 4 } else { 16 });
    parallel::for_ranges(rows.div_ceil(group), cycles.saturating_mul(group), |groups| {
        for (region, rows) in regions.blocks(groups.start * group..rows.min(groups.end * group)) {
            // SAFETY: `Regions::read` checked the bounds, and each row belongs to one task.
            unsafe {
                let mut table = RowTable::new();
                region.list_rows(rows.clone(), x.as_ptr(), out.ptr(), &mut table);
                block(region, &table, rows.len(), weights, width, finish);
                finish.apply_chain(region, rows, 0..width);
            }
        }
    });
}

/// One pass over some taps. All offsets are in bytes.
struct Pass<'a> {
    table: &'a RowTable,
    /// Each tap's offset from its pixel, and the address of its weights. There is at least one.
    taps: &'a [[usize; 2]],
    /// Sums start from `start + (output & resume) + (channel & advance)`: the bias, zeros, or the
    /// sums of an earlier pass.
    start: usize,
    resume: usize,
    advance: usize,
    clamp: Option<[f32; 2]>,
}

/// # Safety
/// `table` must list `count` rows of a region that lies within its buffers.
unsafe fn block(
    region: &Region,
    table: &RowTable,
    count: usize,
    weights: &[f32],
    width: usize,
    finish: &Finish,
) {
    static ZEROS: [f32; 16] = [0.0; 16];
    const { assert!(MAX_ROWS.is_multiple_of(4)) };
    let tap_count = region.run_count();
    if tap_count == 0 {
        // SAFETY: the caller's promise.
        return unsafe { finish.without_terms(table, count, 0..width) };
    }
    let mut taps = [[0; 2]; MAX_TAPS];
    for first in (0..tap_count).step_by(MAX_TAPS) {
        let taps = &mut taps[..MAX_TAPS.min(tap_count - first)];
        region.list_runs(first, taps);
        taps.iter_mut().for_each(|tap| tap[1] = weights[tap[1] * width..].as_ptr() as usize);
        let (start, resume, advance) = match (first, finish.bias) {
            (0, []) => (ZEROS.as_ptr() as usize, 0, 0),
            (0, bias) => (bias.as_ptr() as usize, 0, !0),
            _ => (0, !0, !0),
        };
        let clamp = finish.clamp.filter(|_| first + taps.len() == tap_count);
        let pass = &Pass { table, taps, start, resume, advance, clamp };
        // One or two pixels left over are quicker alone, if they have the channels for a tile.
        let tall = if count % 4 < 3 { count & !3 } else { count };
        let (sixteens, eights, fours) = (width & !15, width & !7, width & !3);
        // SAFETY: the caller's promise.
        unsafe {
            tiles::<4, 2, 4>(pass, 0..tall, 0..sixteens);
            tiles::<1, 4, 4>(pass, tall..count, 0..sixteens);
            tiles::<4, 2, 4>(pass, 0..count, sixteens..eights);
            tiles::<4, 1, 4>(pass, 0..count, eights..fours);
            tiles::<4, 1, 1>(pass, 0..count, fours..width);
        }
    }
}

/// Tiles of `M` pixels by `N` vectors, of which `LANES` lanes are used.
///
/// # Safety
/// Every address that `pass` describes must be valid for these channels.
#[inline(never)]
unsafe fn tiles<const M: usize, const N: usize, const LANES: usize>(
    pass: &Pass,
    rows: Range<usize>,
    channels: Range<usize>,
) {
    if channels.is_empty() {
        return;
    }
    let Range { start: first_tap, end: end_tap } = pass.taps.as_ptr_range();
    // SAFETY: the caller's promise.
    unsafe {
        let read = |address: usize| -> [F4; N] {
            match LANES {
                4 => (address as *const [F4; N]).read_unaligned(),
                _ => [F4::new([*(address as *const f32), 0.0, 0.0, 0.0]); N],
            }
        };
        for row in rows.step_by(M) {
            let mut channel = 4 * channels.start;
            while channel != 4 * channels.end {
                let output = |i: usize| *pass.table.outputs().add(row + i);
                let start = pass.start + (channel & pass.advance);
                let mut sums: [[F4; N]; M] = from_fn(|i| read(start + (output(i) & pass.resume)));
                let pixels: [usize; M] = from_fn(|i| *pass.table.inputs().add(row + i) + channel);
                let mut tap = first_tap;
                'taps: loop {
                    for _ in 0..2 {
                        let [offset, weights] = *tap;
                        let weights = read(weights + channel);
                        for i in 0..M {
                            let values = read(pixels[i].wrapping_add(offset));
                            for j in 0..N {
                                sums[i][j] = values[j].mul_add(weights[j], sums[i][j]);
                            }
                        }
                        tap = tap.add(1);
                        if tap == end_tap {
                            break 'taps;
                        }
                    }
                }
                if let Some([low, high]) = pass.clamp {
                    sums = sums.map(|row| row.map(|sum| sum.at_least(low).at_most(high)));
                }
                for (i, sums) in sums.into_iter().enumerate() {
                    match LANES {
                        4 => ((output(i) + channel) as *mut [F4; N]).write_unaligned(sums),
                        _ => *((output(i) + channel) as *mut f32) = sums[0].lanes()[0],
                    }
                }
                channel += 4 * N * LANES;
            }
        }
    }
}
