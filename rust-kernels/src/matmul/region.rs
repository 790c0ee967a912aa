//! Where the rows of a product's left side lie in memory. `_lowering/regions.py` writes these.
//!
//! A convolution is a product whose left side is never built: the row of an output pixel is a few
//! runs of the input. Pixels whose windows meet the input with the same taps form a region.

use core::ops::Range;

use crate::abi::Args;

/// Evenly spaced places in two buffers. Steps wrap, so they can go backwards.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Axis {
    pub count: usize,
    pub input: usize,
    pub other: usize,
}

#[repr(C)]
pub struct Region {
    /// How many rows the regions before this one have.
    first: usize,
    input: usize,
    depth: usize,
    output: usize,
    /// The length of each run.
    pub run: usize,
    /// The rows, innermost axis first, in the input and the output.
    pub rows: [Axis; 4],
    /// The runs of one row, in the input and along the depth of the right side.
    pub runs: [Axis; 3],
}

/// Call `visit(input, other, count)` for each stretch of `range` along the innermost axis.
#[inline(always)]
fn walk(axes: &[Axis], range: Range<usize>, mut visit: impl FnMut(usize, usize, usize)) {
    let mut at = range.start;
    while at < range.end {
        let (mut rest, mut input, mut other) = (at, 0usize, 0usize);
        let mut count = range.end - at;
        for (index, axis) in axes.iter().enumerate() {
            let place = if rest < axis.count { rest } else { rest % axis.count };
            input = input.wrapping_add(place.wrapping_mul(axis.input));
            other = other.wrapping_add(place.wrapping_mul(axis.other));
            if index == 0 {
                count = count.min(axis.count - place);
            }
            if rest < axis.count {
                break;
            }
            rest /= axis.count;
        }
        visit(input, other, count);
        at += count;
    }
}

/// The least and the greatest sum of steps that the axes reach.
fn reach(axes: &[Axis], step: fn(&Axis) -> usize) -> [i64; 2] {
    axes.iter().fold([0, 0], |[low, high], axis| {
        let far = (axis.count as i64 - 1) * step(axis) as isize as i64;
        [low + far.min(0), high + far.max(0)]
    })
}

impl Region {
    pub fn row_count(&self) -> usize {
        self.rows.iter().map(|axis| axis.count).product()
    }

    pub fn run_count(&self) -> usize {
        self.runs.iter().map(|axis| axis.count).product()
    }

    /// Call `visit(input, output, count)` for each evenly spaced stretch of these rows.
    #[inline(always)]
    pub fn walk_rows(&self, rows: Range<usize>, mut visit: impl FnMut(usize, usize, usize)) {
        walk(&self.rows, rows, |input, output, count| {
            visit(input.wrapping_add(self.input), output.wrapping_add(self.output), count)
        });
    }

    /// Fill `table` with runs from number `first` on: each one's bytes from the start of its row,
    /// and its depth.
    pub fn list_runs(&self, first: usize, table: &mut [[usize; 2]]) {
        let (step, range) = (self.runs[0], first..first + table.len());
        let mut entries = table.iter_mut();
        walk(&self.runs, range, |mut input, mut depth, count| {
            for entry in entries.by_ref().take(count) {
                *entry = [input.wrapping_mul(4), depth.wrapping_add(self.depth)];
                (input, depth) = (input.wrapping_add(step.input), depth.wrapping_add(step.other));
            }
        });
    }
}

#[derive(Clone, Copy)]
pub struct Regions(&'static [Region]);

/// What regions must stay within.
pub struct Bounds {
    pub input: usize,
    pub depth: usize,
    pub output: usize,
    /// The length of a row of the output.
    pub width: usize,
}

impl Regions {
    pub fn read(args: &mut Args, bounds: Bounds) -> Regions {
        // SAFETY: a region is only words, and any words make one.
        let (_, regions, _) = unsafe { args.list().align_to::<Region>() };
        let within = |start: usize, [low, high]: [i64; 2], len: usize, limit: usize| {
            assert!(start as i64 + low >= 0 && start as i64 + high + len as i64 <= limit as i64);
        };
        let mut rows = 0;
        for region in regions {
            assert!(region.first == rows && region.row_count() > 0);
            rows += region.row_count();
            within(region.output, reach(&region.rows, |a| a.other), bounds.width, bounds.output);
            if region.run_count() > 0 {
                let [rows, runs] = [&region.rows[..], &region.runs].map(|x| reach(x, |a| a.input));
                let both = [rows[0] + runs[0], rows[1] + runs[1]];
                assert!(region.run > 0);
                within(region.input, both, region.run, bounds.input);
                within(region.depth, reach(&region.runs, |a| a.other), region.run, bounds.depth);
            }
        }
        Regions(regions)
    }

    pub fn row_count(self) -> usize {
        self.0.last().map_or(0, |last| last.first + last.row_count())
    }

    /// Each region that has some of these rows, with their numbers within it.
    pub fn parts(
        self,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (&'static Region, Range<usize>)> {
        let first = self.0.partition_point(|region| region.first <= rows.start) - 1;
        self.0[first..].iter().take_while(move |region| region.first < rows.end).map(
            move |region| {
                let end = region.row_count().min(rows.end - region.first);
                (region, rows.start.saturating_sub(region.first)..end)
            },
        )
    }
}
