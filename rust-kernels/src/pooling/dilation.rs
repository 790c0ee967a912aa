//! Greyscale dilation, over an input whose depth is 1.

use super::{Geometry, number, word};
use crate::abi::Args;
use crate::simd::F4;

/// Where tfjs starts looking for a maximum: `Number.MIN_SAFE_INTEGER`.
const LOWEST: f64 = -9_007_199_254_740_991.0;

/// The offsets that one window pairs up: in x, and in the filter.
struct Pairs {
    first: [usize; 2],
    /// How many rows, and how many columns.
    counts: [usize; 2],
    row_steps: [usize; 2],
    steps: [usize; 2],
}

impl Pairs {
    #[inline(always)]
    fn each(&self, channel: usize, mut visit: impl FnMut(usize, usize)) {
        for row in 0..self.counts[0] {
            let [cell, tap] = [0, 1].map(|i| self.first[i] + row * self.row_steps[i] + channel);
            for column in 0..self.counts[1] {
                visit(cell + column * self.steps[0], tap + column * self.steps[1]);
            }
        }
    }
}

/// Writes each window's largest sum if `what` is 0, or else its int32 position: in x if `what` is
/// 1, and in the filter if it is 2.
pub fn dilation(args: &mut Args) {
    let (out, x, filter) = (args.output::<f32>(), args.input::<f32>(), args.input::<f32>());
    let (geometry, x_is_int, filter_is_int) = (Geometry::read(args), args.bool(), args.bool());
    let (what, Geometry { width, channels, .. }) = (args.u32(), &geometry);
    let (channels, plain) = (*channels, what == 0 && !x_is_int && !filter_is_int);
    let (step, filter_row) = (channels.wrapping_mul(width.dilation), width.window * channels);
    geometry.for_bands(out, &|out, band| {
        for pixel in 0..width.out {
            let span = width.span(pixel);
            let first_cell = band.start + span.cell * channels;
            let first_tap = band.rows.tap * filter_row + span.tap * channels;
            let pairs = Pairs {
                first: [first_cell, first_tap],
                counts: [band.rows.count, span.count],
                row_steps: [band.row_step, filter_row],
                steps: [step, channels],
            };
            for channel in (0..if plain { channels } else { 0 }).step_by(4) {
                let mut best = F4::splat(LOWEST as f32);
                pairs.each(channel, |cell, tap| {
                    best = best.larger(F4::load_at(x, cell) + F4::load_at(filter, tap));
                });
                best.store_at(out, pixel * channels + channel);
            }
            for channel in 0..if plain { 0 } else { channels } {
                let empty = band.rows.count == 0 || span.count == 0;
                let mut best =
                    (LOWEST, if empty { usize::MAX } else { first_cell + channel }, channel);
                pairs.each(channel, |cell, tap| {
                    let sum = number(x[cell], x_is_int) + number(filter[tap], filter_is_int);
                    best = core::hint::select_unpredictable(sum > best.0, (sum, cell, tap), best);
                });
                let (sum, cell, tap) = best;
                out[pixel * channels + channel] = match what {
                    0 => word(sum, x_is_int),
                    1 => f32::from_bits(cell as u32),
                    _ => f32::from_bits(tap as u32),
                };
            }
        }
    });
}
