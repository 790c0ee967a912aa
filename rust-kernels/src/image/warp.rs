//! Rotations and projective transforms. A place is a vector of two doubles, x and y, so that it
//! rounds to the same pixel as in tfjs.

use core::arch::wasm32::*;

use super::{load, store};
use crate::abi::Args;
use crate::parallel;
use crate::simd::{F4, floor};

/// The fill modes after `constant`, as the host numbers them.
const REFLECT: u32 = 1;
const WRAP: u32 = 2;
const NEAREST: u32 = 3;

#[derive(Clone, Copy)]
struct Image {
    values: &'static [f32],
    /// One value, or one for each channel.
    fill: &'static [f32],
    height: usize,
    width: usize,
    channels: usize,
}

impl Image {
    fn read(args: &mut Args) -> Image {
        let (values, fill, [height, width, channels]) = (args.input(), args.input(), args.sizes());
        Image { values, fill, height, width, channels }
    }

    /// The column and row of a whole place. Far away or NaN, it stays outside after a step of 1.
    #[inline(always)]
    fn pixel(place: v128) -> [usize; 2] {
        let far = f64x2_splat(2_147_483_648.0);
        let near = i64x2_relaxed_laneselect(place, far, f64x2_lt(f64x2_abs(place), far));
        // Adding 1.5 * 2^52 leaves a whole number in the low bits of a double.
        let bits = f64x2_add(near, f64x2_splat(6_755_399_441_055_744.0));
        [u32x4_extract_lane::<0>(bits) as usize, u32x4_extract_lane::<2>(bits) as usize]
    }

    /// Four channels of a pixel, which may lie outside.
    #[inline(always)]
    fn at(&self, x: usize, y: usize, channel: usize) -> F4 {
        if x < self.width && y < self.height {
            load(self.values, (y * self.width + x) * self.channels + channel)
        } else if let [fill] = self.fill {
            F4::splat(*fill)
        } else {
            load(self.fill, channel)
        }
    }

    #[inline(always)]
    fn nearest(&self, place: v128, out: &mut [f32], start: usize) {
        let low = f64x2_floor(place);
        let up = v128_and(f64x2_ge(f64x2_sub(place, low), f64x2_splat(0.5)), f64x2_splat(1.0));
        let [x, y] = Image::pixel(f64x2_add(low, up));
        let mut channel = 0;
        while channel < self.channels {
            store(self.at(x, y, channel), out, start + channel);
            channel += 4;
        }
    }

    #[inline(always)]
    fn bilinear(&self, place: v128, out: &mut [f32], start: usize) {
        let low = f64x2_floor(place);
        let high = f64x2_add(low, f64x2_splat(1.0));
        let shares = F4::narrow([f64x2_sub(high, place), f64x2_sub(place, low)]).0;
        let left = F4(i32x4_shuffle::<0, 0, 0, 0>(shares, shares));
        let upper = F4(i32x4_shuffle::<1, 1, 1, 1>(shares, shares));
        let right = F4(i32x4_shuffle::<2, 2, 2, 2>(shares, shares));
        let lower = F4(i32x4_shuffle::<3, 3, 3, 3>(shares, shares));
        let [x, y] = Image::pixel(low);
        let mut channel = 0;
        while channel < self.channels {
            let along = |y| {
                self.at(x, y, channel).mul_add(left, self.at(x.wrapping_add(1), y, channel) * right)
            };
            store(along(y).mul_add(upper, along(y.wrapping_add(1)) * lower), out, start + channel);
            channel += 4;
        }
    }
}

pub fn rotate(args: &mut Args) {
    let (out, images) = (args.output::<f32>(), Image::read(args));
    let [sin, cos, center_x, center_y] = core::array::from_fn(|_| args.f64());
    let len = images.width * images.channels;
    parallel::for_rows(out, len, len.saturating_mul(4), |first, out| {
        for (row, out) in (first..).zip(out.chunks_exact_mut(len)) {
            let values = &images.values[(row - row % images.height) * len..];
            let image = Image { values, ..images };
            let down = (row % image.height) as f64 - center_y;
            let (from_row, center) = (f64x2(-(down * sin), down * cos), f64x2(center_x, center_y));
            let mut column = 0.0;
            for start in (0..len).step_by(image.channels) {
                let from_column = f64x2_mul(f64x2_splat(column - center_x), f64x2(cos, sin));
                image.nearest(f64x2_add(f64x2_add(from_column, from_row), center), out, start);
                column += 1.0;
            }
        }
    });
}

/// Bring a place that lies outside an axis back into it. NaN stays NaN.
#[inline(always)]
fn folded(mut place: f64, size: f64, mode: u32) -> f64 {
    if mode != NEAREST && size > 1.0 && (place < 0.0 || place > size - 1.0) {
        let period = if mode == REFLECT { 2.0 * size } else { size - 1.0 };
        let laps = floor(place.abs() / period);
        if mode == WRAP {
            place += size * if place < 0.0 { laps + 1.0 } else { -laps };
        } else if place < 0.0 {
            place += period * laps;
            place = if place < -size { place + period } else { -place - 1.0 };
        } else {
            place -= period * laps;
            place = if place >= size { period - place - 1.0 } else { place };
        }
    }
    let place = if place > size - 1.0 { size - 1.0 } else { place };
    if place < 0.0 { 0.0 } else { place }
}

pub fn transform(args: &mut Args) {
    let (out, image) = (args.output::<f32>(), Image::read(args));
    let [a0, a1, a2, b0, b1, b2, c0, c1] = args.input::<f32>().as_chunks().0[0].map(f64::from);
    let (len, nearest, mode) = (args.usize() * image.channels, args.bool(), args.u32());
    let (width, height) = (image.width as f64, image.height as f64);
    parallel::for_rows(out, len, len.saturating_mul(8), |first, out| {
        let image = image;
        for (row, out) in (first..).zip(out.chunks_exact_mut(len)) {
            let (from_row, tilt) = (f64x2(a1 * row as f64, b1 * row as f64), c1 * row as f64);
            let mut column = -1.0;
            for start in (0..len).step_by(image.channels) {
                column += 1.0;
                let projection = c0 * column + tilt + 1.0;
                if projection == 0.0 {
                    out[start..][..image.channels].fill(image.fill[0]);
                    continue;
                }
                let from_column = f64x2_mul(f64x2_splat(column), f64x2(a0, b0));
                let sum = f64x2_add(f64x2_add(from_column, from_row), f64x2(a2, b2));
                let mut place = f64x2_div(sum, f64x2_splat(projection));
                if mode != 0 {
                    let (x, y) = (f64x2_extract_lane::<0>(place), f64x2_extract_lane::<1>(place));
                    place = f64x2(folded(x, width, mode), folded(y, height, mode));
                }
                if nearest {
                    image.nearest(place, out, start);
                } else {
                    image.bilinear(place, out, start);
                }
            }
        }
    });
}
