//! Batch and local response normalization.

use core::ops::Range;

use crate::abi::{Args, Kernel};
use crate::parallel;
use crate::simd::F4;
use crate::vecmath::{exp, log, wide_pow};

pub const KERNELS: &[Kernel] = &[
    ("batch_norm_factor", batch_norm_factor),
    ("local_response", local_response),
    ("local_response_grad", local_response_grad),
];

/// `scale / sqrt(variance + epsilon)`. An empty `scale` stands for ones.
fn batch_norm_factor(args: &mut Args) {
    let (out, variances, scales) = (args.output::<f32>(), args.input::<f32>(), args.input::<f32>());
    let epsilon = args.f64();
    for (i, (out, &variance)) in out.iter_mut().zip(variances).enumerate() {
        let scale = f64::from(*scales.get(i).unwrap_or(&1.0));
        *out = (scale / libm::sqrt(f64::from(variance) + epsilon)) as f32;
    }
}

/// Room on the stack for one pixel's squares, with zeros on both sides.
const SQUARES: usize = 4096;

struct Response {
    channels: usize,
    radius: isize,
    bias: f64,
    alpha: f64,
    beta: f64,
}

impl Response {
    fn read(args: &mut Args) -> Response {
        let (channels, radius) = (args.usize(), args.u32() as isize);
        Response { channels, radius, bias: args.f64(), alpha: args.f64(), beta: args.f64() }
    }

    fn cycles(&self) -> usize {
        self.channels.saturating_mul(self.radius.unsigned_abs() + 8)
    }

    /// A channel's neighbours, and the base of its power.
    fn around(&self, x: &[f32], channel: usize) -> (Range<usize>, f64) {
        let end = channel.saturating_add_signed(self.radius + 1).min(x.len());
        let near = channel.saturating_add_signed(-self.radius).min(end)..end;
        let squares: f64 = x[near.clone()].iter().map(|&v| f64::from(v) * f64::from(v)).sum();
        (near, self.bias + self.alpha * squares)
    }

    /// Whether single precision will do: nothing cancels, and the power magnifies errors little.
    fn is_tame(&self) -> bool {
        let fits = self.radius >= 0 && self.channels + 2 * self.radius as usize + 4 <= SQUARES;
        fits && self.bias >= 0.0 && (0.0..1e9).contains(&self.alpha) && self.beta.abs() <= 2.0
    }

    /// One pixel in single precision. Returns false if a sum was out of range for it.
    fn quickly(&self, out: &mut [f32], x: &[f32], squares: &mut [f32]) -> bool {
        let radius = self.radius as usize;
        squares[radius..].iter_mut().zip(x).for_each(|(square, x)| *square = x * x);
        let (alpha, bias, beta) = (self.alpha as f32, self.bias as f32, self.beta as f32);
        for start in (0..x.len()).step_by(4) {
            let start = start.min(x.len().saturating_sub(4));
            let near = squares[start..][..2 * radius + 4].windows(4);
            let base = near.fold(F4::splat(0.0), |sum, v| sum + F4::load(v)).mul_add(alpha, bias);
            let x = if x.len() < 4 { F4::load_partial(x, 0.0) } else { F4::load(&x[start..]) };
            if !(base.gt(1e-15) & base.lt(1e15)).all() {
                return false;
            }
            let y = match beta {
                0.5 => x / base.sqrt(),
                0.75 => x / (base * base.sqrt()).sqrt(),
                _ => x * exp(log(base) * -beta),
            };
            y.store_partial(&mut out[start..]);
        }
        true
    }
}

fn local_response(args: &mut Args) {
    let (out, x, response) = (args.output::<f32>(), args.input::<f32>(), Response::read(args));
    let (channels, tame) = (response.channels, response.is_tame());
    parallel::for_rows(out, channels, response.cycles(), |first, out| {
        let mut squares = [0.0; SQUARES];
        for (out, x) in out.chunks_exact_mut(channels).zip(x[first * channels..].chunks(channels)) {
            if !(tame && response.quickly(out, x, &mut squares)) {
                for (channel, out) in out.iter_mut().enumerate() {
                    let factor = wide_pow(response.around(x, channel).1, -response.beta);
                    *out = (f64::from(x[channel]) * factor) as f32;
                }
            }
        }
    });
}

fn local_response_grad(args: &mut Args) {
    let dx = args.output::<f32>();
    let (x, y, dy) = (args.input::<f32>(), args.input::<f32>(), args.input::<f32>());
    let response = Response::read(args);
    let Response { channels, alpha, beta, .. } = response;
    parallel::for_rows(dx, channels, response.cycles().saturating_mul(8), |first, dx| {
        dx.fill(0.0);
        for (pixel, dx) in (first..).zip(dx.chunks_exact_mut(channels)) {
            let [x, y, dy] = [x, y, dy].map(|tensor| &tensor[pixel * channels..][..channels]);
            for channel in 0..channels {
                let (near, base) = response.around(x, channel);
                let through_sum = -2.0 * alpha * beta * f64::from(y[channel]) / base;
                let direct = wide_pow(base, -beta);
                for i in near {
                    let own = if i == channel { direct } else { 0.0 };
                    let slope = through_sum * f64::from(x[i]) + own;
                    dx[i] = (f64::from(dx[i]) + slope * f64::from(dy[channel])) as f32;
                }
            }
        }
    });
}
