//! The controller's name.

pub const NAME: &str = "config-operator";
