//! Kernels on images and boxes.

mod resize;
mod suppression;

use crate::abi::Kernel;

pub const KERNELS: &[Kernel] = &[
    ("resize_taps", resize::taps),
    ("resize_bilinear", resize::bilinear),
    ("resize_nearest", resize::nearest),
    ("resize_grad", resize::grad),
    ("non_max_suppression", suppression::non_max_suppression),
];
