//! Hostile bytes: seeded runs of the fuzz targets, misbehaving clients, and the table of limits.

mod donors;
mod limits;
mod misbehaviour;
mod properties;
mod security;
mod verdicts;
