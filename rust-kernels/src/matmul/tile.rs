//! The micro-kernel: a few rows times one panel of columns, summed in registers.

use core::array::from_fn;

use crate::simd::F4;

/// Every tile's height divides this.
pub const ROW_MULTIPLE: usize = 12;
pub const WIDEST: usize = 16;

/// The columns of panel `index`, as `(first, width)`. Together they cover `columns` rounded up to
/// whole vectors. The last two share their columns evenly, because narrow tiles are slow.
pub fn panel(columns: usize, index: usize) -> (usize, usize) {
    let (padded, count) = (columns.next_multiple_of(4), columns.div_ceil(WIDEST));
    let second_last = if count > 1 && count * WIDEST - padded >= 8 { 12 } else { WIDEST };
    match count - index {
        1 => {
            let first = index * WIDEST + second_last - WIDEST;
            (first, padded - first)
        }
        2 => (index * WIDEST, second_last),
        _ => (index * WIDEST, WIDEST),
    }
}

/// One pass of some rows over one panel. All offsets and steps are in bytes.
pub struct Pass {
    /// The address of each row's input and output. Both tables repeat their last entry up to a
    /// multiple of `ROW_MULTIPLE`.
    pub inputs: *const usize,
    pub outputs: *const usize,
    pub rows: usize,
    /// Added to each output.
    pub column: usize,
    /// Each run's offset from the row, and its depth in the panel. There is at least one.
    pub runs: *const [[usize; 2]],
    /// The length of each run, in values; not 0.
    pub run: usize,
    pub panel: usize,
    /// From one depth of the panel to the next or, for dot products, from one column to the next.
    pub step: usize,
    /// Sums start from the values at `start + (output & resume)`: the bias, or an earlier pass.
    pub start: usize,
    pub resume: usize,
    pub clamp: Option<[f32; 2]>,
}

/// # Safety
/// `4 * N` values must be readable at this address.
#[inline(always)]
pub unsafe fn vectors<const N: usize>(address: usize) -> [F4; N] {
    let at = address as *const [F4; N];
    // SAFETY: the caller's promise.
    unsafe { at.read_unaligned() }
}

/// # Safety
/// Every address that `pass` describes must be valid for `4 * N` columns.
#[inline(never)]
unsafe fn tiles<const M: usize, const N: usize>(pass: &Pass) {
    let mut row = 0;
    // SAFETY: the caller's promise.
    unsafe {
        while row < pass.rows {
            let output = |i: usize| *pass.outputs.add(row + i) + pass.column;
            let mut sums: [[F4; N]; M] =
                from_fn(|i| vectors(pass.start + (output(i) & pass.resume)));
            let mut run = pass.runs.cast::<[usize; 2]>();
            let last = run.add(pass.runs.len());
            loop {
                let [input, depth] = *run;
                let mut a: [*const f32; M] =
                    from_fn(|i| (*pass.inputs.add(row + i)).wrapping_add(input) as *const f32);
                let mut b = pass.panel + depth * pass.step;
                let end = b + pass.run * pass.step;
                'depth: loop {
                    for k in 0..2 {
                        let columns: [F4; N] = vectors(b);
                        for i in 0..M {
                            let value = F4::splat(a[i].add(k).read_volatile());
                            for j in 0..N {
                                sums[i][j] = value.mul_add(columns[j], sums[i][j]);
                            }
                        }
                        b += pass.step;
                        if b == end {
                            break 'depth;
                        }
                    }
                    a = a.map(|at| at.add(2));
                }
                run = run.add(1);
                if run == last {
                    break;
                }
            }
            if let Some([low, high]) = pass.clamp {
                sums = sums.map(|row| row.map(|sum| sum.at_least(low).at_most(high)));
            }
            for (i, sums) in sums.into_iter().enumerate() {
                (output(i) as *mut [F4; N]).write_unaligned(sums);
            }
            row += M;
        }
    }
}

/// # Safety
/// Every address that `pass` describes must be valid for `width` columns.
pub unsafe fn multiply(pass: &Pass, width: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        match width {
            16 => tiles::<2, 4>(pass),
            12 => tiles::<3, 3>(pass),
            8 => tiles::<4, 2>(pass),
            _ => tiles::<4, 1>(pass),
        }
    }
}
