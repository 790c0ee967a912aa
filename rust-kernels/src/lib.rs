//! The numeric kernels of `tfjs_wasm`.
//!
//! The host owns all memory. It writes a program of commands, and calls [`abi::run`].
//! Every element is a 32-bit word: a bool is 0 or 1, and a complex number is two floats.
#![no_std]

mod abi;
mod parallel;
mod simd;
mod vecmath;

mod color;
mod convolution;
mod creation;
mod elementwise;
mod linalg;
mod matmul;
mod movement;
mod normalization;
mod pixels;
mod pooling;
mod quantization;
mod ragged;
mod random;
mod ranking;
mod reduction;
mod resizing;
mod scatter;
mod searching;
mod signal;
mod sparse;
mod spectral;
mod suppression;
mod warping;

/// The host finds kernels by name, so the order here is free.
#[rustfmt::skip]
const FAMILIES: &[&[abi::Kernel]] = &[
    color::KERNELS,
    convolution::KERNELS,
    creation::KERNELS,
    elementwise::KERNELS,
    linalg::KERNELS,
    matmul::KERNELS,
    movement::KERNELS,
    normalization::KERNELS,
    pixels::KERNELS,
    pooling::KERNELS,
    quantization::KERNELS,
    ragged::KERNELS,
    random::KERNELS,
    ranking::KERNELS,
    reduction::KERNELS,
    resizing::KERNELS,
    scatter::KERNELS,
    searching::KERNELS,
    signal::KERNELS,
    sparse::KERNELS,
    spectral::KERNELS,
    suppression::KERNELS,
    warping::KERNELS,
];
