//! The micro-kernel for few columns, whose vectors run along the depth.

use core::array::from_fn;

use super::tile::Pass;
use crate::simd::F4;

pub const WIDEST: usize = 2;

/// From entry `n` on, a mask of the last `n` lanes.
static LAST_LANES: [u32; 7] = [0, 0, 0, 0, !0, !0, !0];

/// Four rows times `N` columns at a time.
///
/// # Safety
/// Every address that `pass` describes must be valid for `N` columns.
#[inline(never)]
unsafe fn dots<const N: usize>(pass: &Pass) {
    let (whole, rest) = (pass.run / 4 * 16, pass.run % 4);
    // SAFETY: the caller's promise.
    unsafe {
        let read = |address: usize| F4::read(address as *const f32);
        for row in (0..pass.rows).step_by(4) {
            let mut sums = [[F4::splat(0.0); 4]; N];
            let mut add = |rows: [F4; 4], columns: [F4; N]| {
                for j in 0..N {
                    for i in 0..4 {
                        sums[j][i] = rows[i].mul_add(columns[j], sums[j][i]);
                    }
                }
            };
            for &[input, depth] in &*pass.runs {
                let a: [usize; 4] = from_fn(|i| (*pass.inputs.add(row + i)).wrapping_add(input));
                let b: [usize; N] = from_fn(|j| pass.panel + 4 * depth + j * pass.step);
                let mut at = 0;
                while at != whole {
                    add(a.map(|a| read(a + at)), b.map(|b| read(b + at)));
                    at += 16;
                }
                if whole == 0 {
                    let first = |address: usize| F4::new([*(address as *const f32), 0.0, 0.0, 0.0]);
                    for at in (0..4 * rest).step_by(4) {
                        add(a.map(|a| first(a + at)), b.map(|b| first(b + at)));
                    }
                } else if rest != 0 {
                    let mask = F4::read(LAST_LANES.as_ptr().add(rest).cast());
                    let last = |address: usize| read(address + 4 * pass.run - 16) & mask;
                    add(a.map(last), b.map(last));
                }
            }
            for (j, sums) in sums.into_iter().enumerate() {
                let outputs: [usize; 4] = from_fn(|i| *pass.outputs.add(row + i) + pass.column);
                let start = |output| *((pass.start + (output & pass.resume)) as *const f32).add(j);
                let [a, b, c, d] = F4::transpose(sums);
                let mut totals = (a + b) + (c + d) + F4::new(outputs.map(start));
                if let Some([low, high]) = pass.clamp {
                    totals = totals.at_least(low).at_most(high);
                }
                for (output, total) in outputs.into_iter().zip(totals.lanes()) {
                    *(output as *mut f32).add(j) = total;
                }
            }
        }
    }
}

/// # Safety
/// Every address that `pass` describes must be valid for `width` columns.
pub unsafe fn multiply(pass: &Pass, width: usize) {
    // SAFETY: the caller's promise.
    unsafe { if width == 2 { dots::<2>(pass) } else { dots::<1>(pass) } }
}
