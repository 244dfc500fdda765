//! Apps, configs and mirrors, and the commands for them. These tests run on real Apollo too.

mod commands;
mod keys;
mod mirrors;
mod people;
mod publishing;
pub mod support;
mod tenancy;
