//! An exact SIMD triangle rasterizer for the CPU.
