//! The numbers of `tickloom::math`, held against independent truths.

mod angles;
mod fingerprint;
mod fixed_point;
mod floats;
mod random;
mod states;
mod units;
mod vectors;
