//! Parses a dump's SQL: finds where each statement ends, decides which statements a restore runs, and tells whether
//! the dump is complete.

mod end_mark;
mod filter;
mod first_column;
mod rows;
mod split;
mod tokens;
mod tool_message;

pub(crate) use end_mark::EndMark;
pub(crate) use filter::{Decision, Filter};
pub(crate) use first_column::highest_first_value;
pub use rows::Row;
pub(crate) use rows::RowReader;
pub(crate) use split::{Splitter, Statement};
