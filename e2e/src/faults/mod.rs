//! Fault injection. The controllers run as child processes, each behind a proxy that can disturb it, and a history
//! records every change that they make.

mod admin_proxy;
mod controllers;
mod history;
mod proxy;
mod supervisor;

pub use controllers::Controllers;
pub use history::{Change, History};
pub use proxy::{Crashes, Faults};
