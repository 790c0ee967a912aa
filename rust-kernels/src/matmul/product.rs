//! Cutting a product into tasks, and each task into passes of a micro-kernel.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::finish::Finish;
use super::region::{Bounds, Region, Regions};
use super::tile::{Pass, ROW_MULTIPLE, WIDEST};
use super::{dot, tile};
use crate::abi::Args;
use crate::movement::copy_run;
use crate::parallel::{self, Shared};

/// Rows go through the panels this many at a time.
const MAX_ROWS: usize = 16 * ROW_MULTIPLE;
const MAX_RUNS: usize = 64;

static ZEROS: [f32; WIDEST] = [0.0; WIDEST];

/// How the right side is laid out: `Form` in `_lowering/product.py`.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Panels,
    Rows,
    Columns,
}

/// One matrix of each stack.
struct Product<'a> {
    out: Shared<f32>,
    /// Where this matrix starts in `out`.
    out_start: usize,
    a: &'a [f32],
    b: &'a [f32],
    form: Form,
    depth: usize,
    columns: usize,
    /// The depth of one pass.
    pass_depth: usize,
    finish: &'a Finish,
}

pub fn product(args: &mut Args) {
    let (out, a, b) = (Shared::new(args.output::<f32>()), args.input::<f32>(), args.input::<f32>());
    let form = [Form::Panels, Form::Rows, Form::Columns][args.usize()];
    let [a_count, b_count, depth, columns] = args.sizes();
    let [task_rows, task_panels, pass_depth] = args.sizes();
    let count = a_count.max(b_count);
    let (a_len, b_len, out_len) = (a.len() / a_count, b.len() / b_count, out.len() / count);
    let padded = if form == Form::Panels { columns.next_multiple_of(4) } else { columns };
    assert!(b_len as u64 == depth as u64 * padded as u64);
    assert!(form != Form::Rows || columns > WIDEST || columns.is_multiple_of(4));
    let regions =
        Regions::read(args, Bounds { input: a_len, depth, output: out_len, width: columns });
    let finish = &Finish::read(args, columns);

    let widest = if form == Form::Columns { dot::WIDEST } else { WIDEST };
    let (rows, panels) = (regions.row_count(), columns.div_ceil(widest));
    let (down, across) = (rows.div_ceil(task_rows), panels.div_ceil(task_panels));
    let outputs = rows.min(task_rows) * columns.min(task_panels * widest).max(4);
    let cycles = outputs.saturating_mul(depth / 8 + 1 + finish.chain.cycles()).saturating_add(200);
    parallel::for_ranges(count * across * down, cycles, |tasks| {
        for task in tasks {
            let (index, top) = (task / down / across, task % down * task_rows);
            let left = task / down % across * task_panels;
            let (a, b) = (&a[index % a_count * a_len..], &b[index % b_count * b_len..]);
            let out_start = index * out_len;
            let product =
                Product { out, out_start, a, b, form, depth, columns, pass_depth, finish };
            for (region, part) in regions.parts(top..rows.min(top + task_rows)) {
                for start in part.clone().step_by(MAX_ROWS) {
                    let rows = start..part.end.min(start + MAX_ROWS);
                    // SAFETY: `Regions::read` checked the bounds, and no two tasks share an output.
                    unsafe { product.block(region, rows, left..panels.min(left + task_panels)) };
                }
            }
        }
    });
}

/// A table of addresses, with room to write whole vectors past its end.
type Table = MaybeUninit<[usize; MAX_ROWS + ROW_MULTIPLE]>;

/// # Safety
/// `count` entries, rounded up to a whole vector, must be writable at `table`.
#[inline(always)]
unsafe fn series(table: *mut usize, first: usize, step: usize, count: usize) {
    use core::arch::wasm32::*;
    let step = u32x4_splat(step as u32);
    let mut next = u32x4_add(u32x4_splat(first as u32), u32x4_mul(step, u32x4(0, 1, 2, 3)));
    for at in (0..count).step_by(4) {
        // SAFETY: the caller's promise.
        unsafe { v128_store(table.add(at).cast(), next) };
        next = u32x4_add(next, u32x4_shl(step, 2));
    }
}

impl Product<'_> {
    /// The columns of a panel, as `(first, width)`. The last may reach past the matrix.
    fn panel(&self, index: usize) -> (usize, usize) {
        match self.form {
            Form::Columns => {
                (index * dot::WIDEST, dot::WIDEST.min(self.columns - index * dot::WIDEST))
            }
            _ => tile::panel(self.columns, index),
        }
    }

    /// Compute up to `MAX_ROWS` rows of some panels.
    ///
    /// # Safety
    /// The region must lie within the buffers, and no other thread may use these outputs.
    #[inline(never)]
    unsafe fn block(&self, region: &Region, rows: Range<usize>, panels: Range<usize>) {
        let count = rows.len();
        let mut tables = [Table::uninit(); 3];
        let [inputs, outputs, spares] = tables.each_mut().map(|t| t.as_mut_ptr().cast::<usize>());
        // The last panel's sums go here if the output has no room for all of them.
        let mut spare = MaybeUninit::<[[f32; WIDEST]; MAX_ROWS + ROW_MULTIPLE]>::uninit();
        let (last_first, last_width) = self.panel(panels.end - 1);
        let excess = (last_first + last_width).saturating_sub(self.columns);
        // Unpacked rows have no padding, so their last panel moves left instead.
        let shift = if self.form == Form::Rows { excess } else { 0 };
        let mut last_bias = ZEROS;
        let bias = self.finish.bias;

        // SAFETY: the tables have room for `count` rows and their padding.
        unsafe {
            let (a, out) = (self.a.as_ptr(), self.out.ptr().add(self.out_start));
            let (step, mut done) = (region.rows[0], 0);
            region.walk_rows(rows.clone(), |input, output, count| {
                let (input, output) = (a.wrapping_add(input), out.add(output));
                series(inputs.add(done), input as usize, step.input.wrapping_mul(4), count);
                series(outputs.add(done), output as usize, step.other.wrapping_mul(4), count);
                done += count;
            });
            for table in [inputs, outputs] {
                series(table.add(count), *table.add(count - 1), 0, ROW_MULTIPLE);
            }
            if excess > 0 {
                series(spares, spare.as_mut_ptr() as usize, 4 * WIDEST, count + ROW_MULTIPLE);
                if !bias.is_empty() {
                    last_bias[shift..][..last_width - excess].copy_from_slice(&bias[last_first..]);
                }
            }
        }

        // A pass takes several short runs, or a piece of a long one.
        let run_count = region.run_count();
        let piece = region.run.div_ceil(region.run.div_ceil(self.pass_depth).max(1)).max(1);
        let together = (self.pass_depth / piece).clamp(1, MAX_RUNS);
        let together = if piece < region.run { 1 } else { together };
        let mut runs = [[0; 2]; MAX_RUNS];
        for first_run in (0..run_count).step_by(together) {
            let runs = &mut runs[..together.min(run_count - first_run)];
            region.list_runs(first_run, runs);
            for skip in (0..region.run).step_by(piece) {
                let run = piece.min(region.run - skip);
                let is_first = first_run == 0 && skip == 0;
                let is_last = first_run + runs.len() == run_count && skip + run == region.run;
                for index in panels.clone() {
                    let (first, width) = self.panel(index);
                    let spills = first + width > self.columns;
                    let (start, step) = match self.form {
                        Form::Panels => (first * self.depth, width),
                        Form::Rows => (first - if spills { shift } else { 0 }, self.columns),
                        Form::Columns => (first * self.depth, self.depth),
                    };
                    let bias = if spills || bias.is_empty() { &last_bias } else { &bias[first..] };
                    let pass = Pass {
                        inputs,
                        outputs: if spills { spares } else { outputs },
                        rows: count,
                        column: if spills { 0 } else { 4 * first },
                        runs,
                        run,
                        panel: self.b.as_ptr().wrapping_add(start) as usize,
                        step: 4 * step,
                        start: if is_first { bias.as_ptr() as usize } else { 0 },
                        resume: if is_first { 0 } else { !0 },
                        clamp: self.finish.clamp.filter(|_| is_last),
                    };
                    // SAFETY: the caller's promise; `product` checked the size of the right side.
                    unsafe {
                        match self.form {
                            Form::Columns => dot::multiply(&pass, width),
                            _ => tile::multiply(&pass, width),
                        }
                    }
                }
                runs[0] = [runs[0][0].wrapping_add(4 * piece), runs[0][1] + piece];
            }
        }

        let span = self.panel(panels.start).0..last_first + last_width - excess;
        // SAFETY: these outputs are in bounds and ours, and the passes filled the spare rows.
        unsafe {
            for row in 0..if run_count == 0 || excess > 0 { count } else { 0 } {
                let out = *outputs.add(row) as *mut f32;
                if run_count > 0 {
                    let sums = (*spares.add(row) as *const f32).add(shift);
                    copy_run(sums, out.add(last_first), last_width - excess);
                    continue;
                }
                span.clone().for_each(|column| *out.add(column) = self.finish.of_nothing(column));
            }
            let span = self.out_start + span.start..self.out_start + span.end;
            self.finish.apply_chain(region, rows, span);
        }
    }
}
