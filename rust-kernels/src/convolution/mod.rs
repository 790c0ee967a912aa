//! Convolutions and their gradients, as plain loops.

use crate::abi::{Args, Kernel};
use crate::elementwise::Chain;

pub const KERNELS: &[Kernel] = &[("conv_plain", conv_plain)];

fn conv_plain(args: &mut Args) {
    let (out, a, b) = (args.output::<f32>(), args.input::<f32>(), args.input::<f32>());
    let [mode, batch, cin, cout] = args.sizes();
    let axes: [[usize; 6]; 3] = core::array::from_fn(|_| args.sizes());
    let [pixels, cells, taps] = [0, 1, 2].map(|i| axes.iter().map(|a| a[i]).product::<usize>());
    out.fill(0.0);
    for pixel in 0..batch * pixels {
        'tap: for tap in 0..taps {
            let (mut p, mut t, mut cell, mut step) = (pixel, tap, 0, 1);
            for &[outs, ins, window, stride, dilation, before] in axes.iter().rev() {
                let at = (p % outs * stride + t % window * dilation).wrapping_sub(before);
                if at >= ins {
                    continue 'tap;
                }
                (p, t, cell, step) = (p / outs, t / window, cell + at * step, step * ins);
            }
            let (x, y) = ((p * cells + cell) * cin, pixel * cout);
            for c in 0..cin {
                let n = if mode < 3 { cout } else { cout / cin };
                let (w, y) = if mode < 3 {
                    ((tap * cin + c) * n, y)
                } else {
                    (tap * cout + c * n, y + c * n)
                };
                match mode % 3 {
                    0 => axpy(&mut out[y..][..n], a[x + c], &b[w..]),
                    1 => {
                        out[x + c] +=
                            a[y..][..n].iter().zip(&b[w..]).map(|(a, b)| a * b).sum::<f32>()
                    }
                    _ => axpy(&mut out[w..][..n], a[x + c], &b[y..]),
                }
            }
        }
    }
    finish(out, args);
}

pub fn axpy(out: &mut [f32], scale: f32, values: &[f32]) {
    out.iter_mut().zip(values).for_each(|(out, value)| *out += scale * value);
}

pub fn finish(out: &mut [f32], args: &mut Args) {
    let (bias, low, high) = (args.input::<f32>(), args.f32(), args.f32());
    out.iter_mut().zip(bias.iter().cycle()).for_each(|(out, bias)| *out += bias);
    out.iter_mut().for_each(|out| *out = out.clamp(low, high));
    // SAFETY: no other thread is at work.
    unsafe { Chain::read(args).apply(0..out.len()) };
}
