//! Matrix products, as plain loops.

use crate::abi::{Args, Kernel};
use crate::convolution::{axpy, finish};

pub const KERNELS: &[Kernel] = &[("mat_mul_f32", mat_mul_f32), ("mat_mul_i32", mat_mul_i32)];

fn mat_mul_f32(args: &mut Args) {
    let (out, a, b) = (args.output::<f32>(), args.input::<f32>(), args.input::<f32>());
    let [m, k, n] = args.sizes();
    out.fill(0.0);
    for (row, out) in out.chunks_mut(n).enumerate() {
        for i in 0..k {
            axpy(out, a[(row * k + i) % a.len()], &b[(row / m * k + i) * n % b.len()..]);
        }
    }
    finish(out, args);
}

fn mat_mul_i32(args: &mut Args) {
    let (out, a, b) = (args.output::<i32>(), args.input::<i32>(), args.input::<i32>());
    let [m, k, n] = args.sizes();
    out.fill(0);
    for (row, out) in out.chunks_mut(n).enumerate() {
        for i in 0..k {
            let (scale, b) = (a[(row * k + i) % a.len()], &b[(row / m * k + i) * n % b.len()..]);
            out.iter_mut()
                .zip(b)
                .for_each(|(out, b)| *out = out.wrapping_add(b.wrapping_mul(scale)));
        }
    }
}
