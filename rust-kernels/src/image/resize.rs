//! Resizing of `[batch, height, width, channels]`, and its gradient.

use crate::abi::Args;
use crate::parallel;
use crate::simd::{F4, floor};

/// The offsets of the two pixels around a place on one axis, and the bits of the second's share.
pub type Tap = [u32; 3];

#[inline(always)]
pub fn parts([low, high, fraction]: Tap) -> (usize, usize, f32) {
    (low as usize, high as usize, f32::from_bits(fraction))
}

pub fn taps(args: &mut Args) {
    let (taps, [old, step]) = (args.output::<u32>().as_chunks_mut::<3>().0, args.sizes());
    let (nearest, corners, centers) = (args.bool(), args.bool(), args.bool());
    let ends = usize::from(corners && taps.len() > 1);
    let ratio = (old - ends) as f64 / (taps.len() - ends) as f64;
    let shift = if centers { 0.5 } else { 0.0 };
    let offset = |pixel: f64| ((pixel as usize).min(old - 1) * step) as u32;
    for (i, tap) in taps.iter_mut().enumerate() {
        let place = ratio * (i as f64 + shift);
        *tap = if nearest {
            let up = corners && place - floor(place) >= 0.5;
            let pixel = offset(floor(place) + f64::from(u8::from(up)));
            [pixel, pixel, 0]
        } else {
            let place = (place - shift).max(0.0);
            [offset(place), offset(-floor(-place)), ((place - floor(place)) as f32).to_bits()]
        };
    }
}

/// What a resize reads after its two tensors.
struct Grid {
    rows: &'static [Tap],
    columns: &'static [Tap],
    batch: usize,
    channels: usize,
}

impl Grid {
    fn read(args: &mut Args) -> Grid {
        let (rows, columns) = (args.input().as_chunks().0, args.input().as_chunks().0);
        Grid { rows, columns, batch: args.usize(), channels: args.usize() }
    }

    fn row_len(&self) -> usize {
        self.columns.len() * self.channels
    }

    /// The two input rows of an output row, each with all that follows it, and the second's share.
    fn source<'a>(&self, images: &'a [f32], row: usize) -> (&'a [f32], &'a [f32], f32) {
        let image = &images[row / self.rows.len() * (images.len() / self.batch)..];
        let (top, bottom, fraction) = parts(self.rows[row % self.rows.len()]);
        (&image[top..], &image[bottom..], fraction)
    }

    /// Fill a row with `vector(tap, channel)`, which may read four floats within `readable`.
    /// Narrow pixels spill into the next, which then overwrites them. Returns the pixels done.
    #[inline(always)]
    fn fill(&self, out: &mut [f32], readable: usize, vector: impl Fn(Tap, usize) -> F4) -> usize {
        let channels = self.channels;
        let span = channels.max(4);
        let room = (out.len() + channels).saturating_sub(span) / channels;
        let count = self.columns[..room].partition_point(|tap| tap[1] as usize + span <= readable);
        let mut pixel = out.as_mut_ptr();
        for &tap in &self.columns[..count] {
            let mut channel = 0;
            // SAFETY: each of the first `room` pixels has `span` floats of `out` from its start.
            unsafe {
                while channel < span - 4 {
                    vector(tap, channel).write(pixel.add(channel));
                    channel += 4;
                }
                vector(tap, span - 4).write(pixel.add(span - 4));
                pixel = pixel.add(channels);
            }
        }
        count
    }
}

#[inline(always)]
pub fn blend([a, b, c, d]: [F4; 4], across: F4, down: F4) -> F4 {
    let (top, bottom) = ((b - a).mul_add(across, a), (d - c).mul_add(across, c));
    (bottom - top).mul_add(down, top)
}

#[inline(never)]
fn bilinear_row(grid: &Grid, out: &mut [f32], (top, bottom, down): (&[f32], &[f32], f32)) {
    let (down, channels) = (F4::splat(down), grid.channels);
    let top = &top[..bottom.len()];
    let done = if channels == 1 {
        for (out, taps) in out.as_chunks_mut::<4>().0.iter_mut().zip(grid.columns.as_chunks().0) {
            let taps: &[Tap; 4] = taps;
            assert!((taps[3][1] as usize) < bottom.len());
            let gather = |row: &[f32], side: usize| {
                // SAFETY: offsets rise along the table, and the largest was just checked.
                F4::new(taps.map(|tap| unsafe { *row.get_unchecked(tap[side] as usize) }))
            };
            let corners = [gather(top, 0), gather(top, 1), gather(bottom, 0), gather(bottom, 1)];
            blend(corners, F4::new(taps.map(|tap| parts(tap).2)), down).store(out);
        }
        out.len() / 4 * 4
    } else {
        grid.fill(out, bottom.len(), |tap, channel| {
            let (left, right, across) = parts(tap);
            // SAFETY: `fill` keeps within `bottom`, which is as long as `top`.
            let at = |row: &[f32], pixel| unsafe { F4::read(row.as_ptr().add(pixel + channel)) };
            let corners = [at(top, left), at(top, right), at(bottom, left), at(bottom, right)];
            blend(corners, F4::splat(across), down)
        })
    };
    for (pixel, &tap) in out.chunks_exact_mut(channels).zip(grid.columns).skip(done) {
        let (left, right, across) = parts(tap);
        let corners = [&top[left..], &top[right..], &bottom[left..], &bottom[right..]];
        blend(corners.map(|at| F4::load_partial(at, 0.0)), F4::splat(across), down)
            .store_partial(pixel);
    }
}

pub fn bilinear(args: &mut Args) {
    let (out, images, grid) = (args.output::<f32>(), args.input::<f32>(), Grid::read(args));
    parallel::for_rows(out, grid.row_len(), grid.row_len() * 2 + 40, |first, out| {
        for (row, out) in (first..).zip(out.chunks_exact_mut(grid.row_len())) {
            bilinear_row(&grid, out, grid.source(images, row));
        }
    });
}

#[inline(never)]
fn nearest_row(grid: &Grid, out: &mut [f32], source: &[f32]) {
    let done = grid.fill(out, source.len(), |tap, channel| {
        // SAFETY: `fill` keeps within `source`.
        unsafe { F4::read(source.as_ptr().add(tap[0] as usize + channel)) }
    });
    for (pixel, tap) in out.chunks_exact_mut(grid.channels).zip(grid.columns).skip(done) {
        F4::load_partial(&source[tap[0] as usize..], 0.0).store_partial(pixel);
    }
}

/// Only moves bits, so it serves int32 too.
pub fn nearest(args: &mut Args) {
    let (out, images, grid) = (args.output::<f32>(), args.input::<f32>(), Grid::read(args));
    let len = grid.row_len();
    parallel::for_rows(out, len, len / 2 + 40, |first, out| {
        let mut previous = core::ptr::null();
        for (row, start) in (first..).zip((0..out.len()).step_by(len)) {
            let source = grid.source(images, row).0;
            if source.as_ptr() == previous {
                out.copy_within(start - len..start, start);
            } else {
                nearest_row(&grid, &mut out[start..][..len], source);
            }
            previous = source.as_ptr();
        }
    });
}

/// Adds to an output that is already zero.
pub fn grad(args: &mut Args) {
    let (dx, dy, grid) = (args.output::<f32>(), args.input::<f32>(), Grid::read(args));
    let sides = if args.bool() { 1 } else { 2 };
    let shares = |tap: Tap| {
        let (low, high, fraction) = parts(tap);
        [(low, 1.0 - fraction), (high, fraction)]
    };
    let (dx_len, dy_len) = (dx.len() / grid.batch, dy.len() / grid.batch);
    parallel::for_rows(dx, dx_len, dy_len.saturating_mul(4), |first, dx| {
        let mut rows = dy[first * dy_len..].chunks_exact(grid.row_len());
        for dx in dx.chunks_exact_mut(dx_len) {
            for (&row, dy) in grid.rows.iter().zip(&mut rows) {
                for &(y, y_share) in &shares(row)[..sides] {
                    for (&column, dy) in grid.columns.iter().zip(dy.chunks_exact(grid.channels)) {
                        for &(x, x_share) in &shares(column)[..sides] {
                            let share = y_share * x_share;
                            dx[y + x..].iter_mut().zip(dy).for_each(|(dx, dy)| *dx += dy * share);
                        }
                    }
                }
            }
        }
    });
}
