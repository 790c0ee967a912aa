//! Greyscale dilation, over an input whose depth is 1.

use super::{Geometry, number, word};
use crate::abi::Args;
use crate::simd::F4;

/// Where tfjs starts looking for a maximum: `Number.MIN_SAFE_INTEGER`.
const LOWEST: f64 = -9_007_199_254_740_991.0;

/// Writes each window's largest sum if `what` is 0, or else its int32 position: in x if `what` is
/// 1, and in the filter if it is 2.
pub fn dilation(args: &mut Args) {
    let (out, x, filter) = (args.output::<f32>(), args.input::<f32>(), args.input::<f32>());
    let (geometry, x_is_int, filter_is_int) = (Geometry::read(args), args.bool(), args.bool());
    let (what, Geometry { width, channels, .. }) = (args.u32(), &geometry);
    let (channels, plain) = (*channels, what == 0 && !x_is_int && !filter_is_int);
    let (step, filter_row) = (channels.wrapping_mul(width.dilation), width.window * channels);
    geometry.for_bands(out, &|out, band| {
        for (pixel, out) in out.chunks_exact_mut(channels).enumerate() {
            let span = width.span(pixel);
            let first_cell = band.start + span.cell * channels;
            let first_tap = band.rows.tap * filter_row + span.tap * channels;
            let pairs = |channel: usize| {
                (0..band.rows.count).flat_map(move |row| {
                    let cell = first_cell + row * band.row_step + channel;
                    let tap = first_tap + row * filter_row + channel;
                    (0..span.count).map(move |i| (cell + i * step, tap + i * channels))
                })
            };
            let wide = if plain { channels / 4 * 4 } else { 0 };
            for channel in (0..wide).step_by(4) {
                pairs(channel)
                    .map(|(cell, tap)| F4::load(&x[cell..]) + F4::load(&filter[tap..]))
                    .fold(F4::splat(LOWEST as f32), F4::larger)
                    .store(&mut out[channel..]);
            }
            for (channel, out) in out.iter_mut().enumerate().skip(wide) {
                let empty = band.rows.count == 0 || span.count == 0;
                let none = (LOWEST, if empty { usize::MAX } else { first_cell + channel }, channel);
                let (sum, cell, tap) = pairs(channel).fold(none, |best, (cell, tap)| {
                    let sum = number(x[cell], x_is_int) + number(filter[tap], filter_is_int);
                    if sum > best.0 { (sum, cell, tap) } else { best }
                });
                *out = match what {
                    0 => word(sum, x_is_int),
                    1 => f32::from_bits(cell as u32),
                    _ => f32::from_bits(tap as u32),
                };
            }
        }
    });
}
