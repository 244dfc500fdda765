//! Renders a migration plan as an SQL script for the `mysql` client.

use crate::{
    MigrationPhase, MigrationPlan, MigrationStep,
    connection::lock_name,
    model::mebibytes,
    records,
    sql::{SESSION, ident},
    step::StepAction,
};

impl MigrationPlan {
    /// Returns the script for one phase. The script selects its own database and contains no secret. If the plan has
    /// problems, the script consists only of comments that list them.
    pub fn sql(&self, phase: MigrationPhase) -> String {
        self.script(&[(phase, self.steps(phase))])
    }

    /// Returns one script with the expand phase and then the contract phase. A comment marks the point by which the
    /// older servers must be gone.
    pub fn sql_by_phase(&self) -> String {
        self.script(&[
            (MigrationPhase::Expand, self.steps(MigrationPhase::Expand)),
            (MigrationPhase::Contract, self.contract.iter().collect()),
        ])
    }

    fn script(&self, phases: &[(MigrationPhase, Vec<&MigrationStep>)]) -> String {
        let (database, line) = (&self.inspection.database, self.target.line());
        let mut sql = comment(&format!("Apollo's {} database {database}, to release {line}.", self.target.kind()));
        sql.extend(self.inspection.warnings.iter().map(|warning| comment(&format!("Warning: {warning}"))));
        if !self.problems.is_empty() {
            sql += &comment("Nothing can run until these problems are solved:");
            return sql + &self.problems.iter().map(|problem| comment(&problem.to_string())).collect::<String>();
        }
        sql.extend(self.left_out.iter().map(|sentence| comment(sentence)));
        if phases.iter().all(|(_, steps)| steps.is_empty()) {
            return sql + &comment("Nothing to do.");
        }
        sql +=
            &comment("A statement waits one second for its table and then fails, so that Apollo's reads never queue.");
        sql += &comment("After any failure, plan again: the new plan starts where this one stopped.");
        sql.extend(SESSION.map(statement));
        sql += &comment("Waits for a backup or a migration to end, and keeps the next out. It fails after an hour.");
        let lock = lock_name(database);
        // Plain SQL cannot raise an error, so a failure to get the lock is turned into a NULL, which the variable
        // rejects.
        sql += &statement(&format!("SET SESSION autocommit = NULLIF(GET_LOCK({lock}, 3600), 0)"));
        let select = statement(&format!("USE {}", ident(database)));
        if self.setup.iter().all(|step| !matches!(step.action, StepAction::CreateDatabase)) {
            sql += &select;
        }
        for (phase, steps) in phases.iter().filter(|(_, steps)| !steps.is_empty()) {
            sql += "\n";
            sql += &comment(&match phase {
                MigrationPhase::Expand => "==== Expand: older servers may keep running. ====".to_owned(),
                MigrationPhase::Contract => {
                    format!("==== Contract: only when no server older than {line} is left. ====")
                }
                MigrationPhase::All => {
                    format!("==== Expand and contract: only when no server older than {line} is left. ====")
                }
            });
            for step in steps {
                sql += "\n";
                sql += &comment(&step.summary);
                sql += &comment(&cost(step));
                sql.extend(step.statements.iter().map(|text| statement(text)));
                if matches!(step.action, StepAction::CreateDatabase) {
                    sql += &select;
                }
            }
            let summary = format!("ran the planned SQL, {} steps", steps.len());
            sql += "\n";
            sql += &statement(&records::insert_history(line, &phase.to_string(), &summary, "", true));
        }
        sql + &statement(&format!("DO RELEASE_LOCK({lock})"))
    }
}

/// Says whom a step holds up, and how much disk it needs.
fn cost(step: &MigrationStep) -> String {
    let effect = match (step.blocks_writers, step.rebuilds_table) {
        (true, _) => "Blocks writers while the table is copied. Reads go on.",
        (false, true) => "Rebuilds the table. Reads and writes go on.",
        (false, false) => "Reads and writes go on.",
    };
    match step.disk_bytes {
        0 => format!("{effect} Needs no free disk to speak of."),
        bytes => format!("{effect} Needs about {} of free disk, by the statistics of the table.", mebibytes(bytes)),
    }
}

fn statement(text: &str) -> String {
    format!("{text};\n")
}

/// Formats text as a one-line SQL comment. Control characters are replaced, because the text may hold names from the
/// database and a line break would end the comment.
pub(crate) fn comment(text: &str) -> String {
    format!("-- {}\n", text.replace(char::is_control, " "))
}
