//! Cutting a product into tasks, and each task into passes of a micro-kernel.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::finish::Finish;
use super::region::{Bounds, MAX_ROWS, Region, Regions, RowTable};
use super::tile::{Pass, WIDEST};
use super::{dot, tile};
use crate::abi::Args;
use crate::movement::copy_run;
use crate::parallel::{self, Shared};

const MAX_RUNS: usize = 64;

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
            for (region, rows) in regions.blocks(top..rows.min(top + task_rows)) {
                // SAFETY: `Regions::read` checked the bounds, and no two tasks share an output.
                unsafe { product.block(region, rows, left..panels.min(left + task_panels)) };
            }
        }
    });
}

impl Product<'_> {
    /// The columns of a panel, as `(first, width)`. The last may reach past the matrix.
    fn panel(&self, index: usize) -> (usize, usize) {
        match self.form {
            Form::Columns => {
                (index * dot::WIDEST, dot::WIDEST.min(self.columns - index * dot::WIDEST))
            }
            _ => (index * WIDEST, WIDEST.min(self.columns.next_multiple_of(4) - index * WIDEST)),
        }
    }

    /// Compute up to `MAX_ROWS` rows of some panels.
    ///
    /// # Safety
    /// The region must lie within the buffers, and no other thread may use these outputs.
    #[inline(never)]
    unsafe fn block(&self, region: &Region, rows: Range<usize>, panels: Range<usize>) {
        let (run_count, bias) = (region.run_count(), self.finish.bias);
        let mut table = RowTable::new();
        let out = self.out.ptr().wrapping_add(self.out_start);
        let listed = region.list_rows(rows.clone(), self.a.as_ptr(), out, &mut table);

        // The last panel's sums go to spare rows if the output has no room for all of them.
        let mut spare = MaybeUninit::<[[f32; WIDEST]; MAX_ROWS]>::uninit();
        let (mut spare_table, mut spares) = (RowTable::new(), listed);
        let (last_first, last_width) = self.panel(panels.end - 1);
        let excess = (last_first + last_width).saturating_sub(self.columns);
        // Unpacked rows have no padding, so their last panel moves left instead.
        let shift = if self.form == Form::Rows { excess } else { 0 };
        let mut last_bias = [0.0; WIDEST];
        if excess > 0 {
            spares = spare_table.redirect(listed, spare.as_mut_ptr() as usize, 4 * WIDEST);
            if !bias.is_empty() {
                last_bias[shift..][..last_width - excess].copy_from_slice(&bias[last_first..]);
            }
        }

        // A pass takes several short runs, or a piece of a long one.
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
                    let bias = match bias {
                        [] => &last_bias,
                        _ if spills => &last_bias,
                        _ => &bias[first..],
                    };
                    let column = if spills { 0 } else { 4 * first };
                    let pass = Pass {
                        rows: if spills { spares } else { listed },
                        column,
                        runs,
                        run,
                        panel: self.b.as_ptr().wrapping_add(start),
                        step,
                        start: if is_first { bias.as_ptr() as usize } else { column },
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
            if run_count == 0 {
                self.finish.without_terms(listed, span.clone());
            } else if excess > 0 {
                for (spare, row) in spares.iter().zip(listed) {
                    let (sums, out) =
                        ((spare.output as *const f32).add(shift), row.output as *mut f32);
                    copy_run(sums, out.add(last_first), last_width - excess);
                }
            }
            let span = self.out_start + span.start..self.out_start + span.end;
            self.finish.apply_chain(region, rows, span);
        }
    }
}
