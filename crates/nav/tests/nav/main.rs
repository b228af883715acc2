//! Tests of navigation, against plain searches and brute force.

mod crowd;
mod fog;
mod maps;
mod moving_ai;
mod paths;
mod rollback;
