//! Kernels on images and boxes.

mod color;
mod crop;
mod pixels;
mod resize;
mod suppression;
mod warp;

use crate::abi::Kernel;
use crate::simd::{F4, floor};

pub const KERNELS: &[Kernel] = &[
    ("resize_taps", resize::taps),
    ("resize_bilinear", resize::bilinear),
    ("resize_nearest", resize::nearest),
    ("resize_grad", resize::grad),
    ("crop_taps", crop::taps),
    ("crop", crop::crop),
    ("rotate", warp::rotate),
    ("transform", warp::transform),
    ("grayscale", color::grayscale),
    ("otsu", color::otsu),
    ("unpack_pixels", pixels::unpack),
    ("pack_pixels", pixels::pack),
    ("non_max_suppression", suppression::non_max_suppression),
];

/// JavaScript's `Math.round`.
#[inline(always)]
fn round_half_up(value: f64) -> f64 {
    floor(value) + f64::from(u8::from(value - floor(value) >= 0.5))
}

/// Four values from `start`, or as many as there are. Pixels of any depth are read this way, and
/// the lanes that belong to the next pixel are worked on in vain.
#[inline(always)]
fn load(values: &[f32], start: usize) -> F4 {
    if start < values.len().saturating_sub(3) {
        // SAFETY: just checked.
        unsafe { F4::read(values.as_ptr().add(start)) }
    } else {
        core::hint::cold_path();
        F4::load_partial(&values[start..], 0.0)
    }
}

/// The counterpart of `load`. What spills into the next pixel is overwritten with that pixel.
#[inline(always)]
fn store(vector: F4, values: &mut [f32], start: usize) {
    if start < values.len().saturating_sub(3) {
        // SAFETY: just checked.
        unsafe { vector.write(values.as_mut_ptr().add(start)) }
    } else {
        core::hint::cold_path();
        vector.store_partial(&mut values[start..]);
    }
}
