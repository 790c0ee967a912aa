//! The numeric kernels of `tfjs_wasm`.
//!
//! The host owns all memory. It writes a program of commands, and calls [`abi::run`].
//! Every element is a 32-bit word: a bool is 0 or 1, and a complex number is two floats.
#![no_std]

mod abi;
mod parallel;
mod simd;
mod vecmath;

mod convolution;
mod creation;
mod elementwise;
mod image;
mod linalg;
mod matmul;
mod movement;
mod normalization;
mod pooling;
mod quantization;
mod ragged;
mod random;
mod ranking;
mod reduction;
mod scatter;
mod searching;
mod sparse;
mod spectral;

/// The host finds kernels by name, so the order here is free.
#[rustfmt::skip]
const FAMILIES: &[&[abi::Kernel]] = &[
    convolution::KERNELS,
    creation::KERNELS,
    elementwise::KERNELS,
    image::KERNELS,
    matmul::KERNELS,
    linalg::KERNELS,
    movement::KERNELS,
    normalization::KERNELS,
    pooling::KERNELS,
    quantization::KERNELS,
    ragged::KERNELS,
    random::KERNELS,
    ranking::KERNELS,
    reduction::KERNELS,
    spectral::KERNELS,
    scatter::KERNELS,
    searching::KERNELS,
    sparse::KERNELS,
];
