//! Every test that needs a cluster, one module a topic. See the `e2e` crate for how to write and run them.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod backup;
mod backup_faults;
mod backup_recreated;
mod backup_storage;
mod backup_support;
mod bad_input;
mod cli;
mod content;
mod database;
mod database_embedded;
mod database_support;
mod exclusive;
mod exposure;
mod faults;
mod fields;
mod gateway;
mod good_controller;
mod harness;
mod healing;
mod outage;
mod outside;
mod portal;
mod production;
mod readiness;
mod recovery;
mod release;
mod resources;
mod retention;
mod samples;
mod sizing;
mod spelling;
mod tokens;
mod tutorial;
mod twins;
mod upgrade;
mod workload;
