//! Each figure beside its target.

use std::process::ExitCode;

#[derive(Default)]
pub struct Targets {
    lines: Vec<String>,
    has_missed: bool,
}

impl Targets {
    pub fn at_most(&mut self, target: f64, found: f64, measure: &str) {
        let is_met = found <= target;
        let verdict = if is_met { "met" } else { "MISSED" };
        self.has_missed |= !is_met;
        self.lines.push(format!("{verdict:>6}  {found:>7.2}, at most {target:<4} {measure}"));
    }

    pub fn report(self) -> ExitCode {
        println!("\n{}", self.lines.join("\n"));
        if self.has_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
