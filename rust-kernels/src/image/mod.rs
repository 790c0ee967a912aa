//! Kernels on images and boxes.

mod color;
mod crop;
mod pixels;
mod resize;
mod suppression;
mod warp;

use crate::abi::Kernel;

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
