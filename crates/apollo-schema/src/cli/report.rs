//! Formats the result of each command as text and as JSON, and chooses its exit status.

use serde_json::{Value, json};

use super::{
    exit_code::{DONE, FAILED, NEEDS_ATTENTION, USAGE},
    json::{
        AdminLogin, ApplyOutput, ErrorDetail, ErrorOutput, InspectOutput, PendingWork, PhasedStep, PlanOutput,
        PurgeOutput, VerifyOutput,
    },
};
use crate::{
    Applied, DatabaseKind, DatabaseState, Error, Inspection, MigrationPhase, MigrationPlan, MigrationStep, Problem,
    TableSummary, portal::ADMIN_USER, records::HistoryEntry, script::comment,
};

pub struct Report {
    pub code: u8,
    pub text: String,
    pub json: Value,
}

fn status(is_fine: bool) -> u8 {
    if is_fine { DONE } else { NEEDS_ATTENTION }
}

fn list<T: ToString>(heading: &str, items: impl IntoIterator<Item = T>) -> String {
    let lines: String = items.into_iter().map(|item| format!("  - {}\n", item.to_string())).collect();
    if lines.is_empty() { lines } else { format!("{heading}:\n{lines}") }
}

fn required(steps: &[MigrationStep]) -> impl Iterator<Item = &String> {
    steps.iter().filter(|step| !step.optional).map(|step| &step.summary)
}

fn left_to_do(plan: &MigrationPlan) -> String {
    list("Left for the expand phase", required(&plan.setup).chain(required(&plan.expand)))
        + &list("Left for the contract phase", required(&plan.contract))
        + &list("Left out", &plan.left_out)
}

fn warnings(inspection: &Inspection) -> String {
    inspection.warnings.iter().map(|warning| format!("Warning: {warning}\n")).collect()
}

pub fn failure(error: &Error) -> Report {
    let code = match error {
        Error::InvalidSettings(_) | Error::UnsupportedVersion(_) => USAGE,
        Error::DatabaseUnavailable { .. } => NEEDS_ATTENTION,
        _ => FAILED,
    };
    Report {
        code,
        text: String::new(),
        json: json!(ErrorOutput {
            error: ErrorDetail { reason: error.reason(), message: &error.to_string() },
            problems: None
        }),
    }
}

pub fn blocked(problems: &[Problem]) -> Report {
    let error = ErrorDetail { reason: "Blocked", message: "nothing was changed" };
    Report {
        code: NEEDS_ATTENTION,
        text: list("Nothing was changed, because of these problems", problems),
        json: json!(ErrorOutput { error, problems: Some(problems) }),
    }
}

pub fn purged(tables: &[TableSummary], dry_run: bool) -> Report {
    let heading = if dry_run { "This was a dry run. A purge would delete" } else { "Deleted" };
    let lines = tables.iter().map(|it| format!("{}: {} rows, {} bytes", it.table, it.rows, it.bytes));
    let text = if tables.is_empty() { "There is nothing to delete.\n".to_owned() } else { list(heading, lines) };
    Report { code: DONE, text, json: json!(PurgeOutput { dry_run, tables }) }
}

/// With a plan, a contract phase of which only the changes that were left out remain does not count as pending.
fn describe(inspection: &Inspection, plan: Option<&MigrationPlan>) -> String {
    let kind = inspection.kind.map(|kind| format!(" {kind}")).unwrap_or_default();
    match (inspection.state, inspection.same_shape_since.zip(inspection.release)) {
        (DatabaseState::Missing, _) => "missing".to_owned(),
        (DatabaseState::Empty, _) => "empty".to_owned(),
        (DatabaseState::Installing, _) if inspection.restoring => "an unfinished restore".to_owned(),
        (DatabaseState::Installing, _) => format!("an unfinished install of an Apollo{kind} database"),
        (DatabaseState::Foreign, _) => "not Apollo's".to_owned(),
        (DatabaseState::Newer, _) => "newer than this program knows".to_owned(),
        (DatabaseState::Apollo, None) => {
            format!("an Apollo{kind} database that matches no release (the plan command shows why)")
        }
        (DatabaseState::Apollo, Some((oldest, newest))) => {
            let lines =
                if oldest == newest { newest.to_string() } else { format!("{oldest} to {newest} (same shape)") };
            let is_done_online = plan.is_some_and(|plan| !plan.left_out.is_empty() && !plan.contract_pending);
            let contract = if inspection.contracted || is_done_online { "" } else { ", contract phase pending" };
            format!("an Apollo{kind} database, release {lines}{contract}")
        }
    }
}

pub fn inspection(
    inspection: &Inspection,
    expected: Option<DatabaseKind>,
    plan: Option<&MigrationPlan>,
    well_known_password: bool,
    history: &[HistoryEntry],
) -> Report {
    let mut text =
        format!("{} is {}.\nServer: {}\n", inspection.database, describe(inspection, plan), inspection.server_version);
    let wrong_kind = expected.zip(inspection.kind).filter(|(expected, found)| expected != found);
    if let Some((expected, _)) = wrong_kind {
        text += &format!("It is not a {expected} database.\n");
    }
    match inspection.compatible {
        Some(range) if range.min == range.max => text += &format!("Can run: Apollo {}\n", range.min),
        Some(range) => text += &format!("Can run: Apollo {} to {}\n", range.min, range.max),
        None if inspection.release.is_some() => text += "Can run: no Apollo version (the plan command shows why)\n",
        None => {}
    }
    if let Some(record) = &inspection.record {
        text += &format!(
            "Id: {} ({})\n",
            record.id,
            if record.installed_by_us { "installed by db-migrator" } else { "adopted" }
        );
    }
    if well_known_password {
        text += &format!("Warning: the account {ADMIN_USER} still has Apollo's well-known password.\n");
    }
    text += &warnings(inspection);
    let claims = inspection.claims.iter();
    text += &list(
        "Claimed by",
        claims.map(|claim| format!("{} as {}", claim.claimant, claim.env.as_deref().unwrap_or("portal"))),
    );
    text += &list(
        "Latest steps",
        history.iter().map(|entry| format!("{} {}: {}", entry.started_at, entry.outcome, entry.step)),
    );

    if let Some(plan) = plan {
        text += &(left_to_do(plan) + &list("Problems", &plan.problems));
    }
    let json = json!(InspectOutput { inspection, well_known_password, history, pending: plan.map(PendingWork::of) });
    let is_usable = match inspection.state {
        // With `--to`, an empty database is ready for an install. Without it, the name was probably mistyped.
        DatabaseState::Missing | DatabaseState::Empty => plan.is_some(),
        DatabaseState::Installing => !inspection.restoring,
        DatabaseState::Apollo => inspection.compatible.is_some(),
        DatabaseState::Foreign | DatabaseState::Newer => false,
    };
    Report {
        code: status(is_usable && wrong_kind.is_none() && plan.is_none_or(|plan| plan.problems.is_empty())),
        text,
        json,
    }
}

pub fn plan(plan: &MigrationPlan, phase: Option<MigrationPhase>) -> Report {
    let sql = phase.map_or_else(|| plan.sql_by_phase(), |phase| plan.sql(phase));
    let phases = match phase {
        Some(phase) => vec![(phase, plan.steps(phase))],
        None => vec![
            (MigrationPhase::Expand, plan.steps(MigrationPhase::Expand)),
            (MigrationPhase::Contract, plan.contract.iter().collect()),
        ],
    };
    let mut steps = Vec::new();
    for (phase, own) in phases.into_iter().filter(|_| plan.problems.is_empty()) {
        steps.extend(own.into_iter().map(|step| PhasedStep { step, phase }));
    }
    let access_problems = plan.access_problems(phase.unwrap_or(MigrationPhase::All));
    let notes: String =
        access_problems.iter().map(|problem| comment(&format!("To apply it yourself: {problem}"))).collect();
    let json = json!(PlanOutput { plan, steps, access_problems, sql: &sql });
    Report { code: status(plan.problems.is_empty()), text: sql + &notes, json }
}

pub fn verification(plan: &MigrationPlan) -> Report {
    let matches = plan.problems.is_empty() && !plan.expand_pending && !plan.contract_pending;
    let verdict = if matches { "has everything that" } else { "differs from what" };
    let text = format!("{} is {}.\n", plan.inspection.database, describe(&plan.inspection, Some(plan)))
        + &format!("It {verdict} Apollo {} needs.\n", plan.target.line())
        + &list("Problems", &plan.problems)
        + &left_to_do(plan)
        + &list("Harmless differences", &plan.differences)
        + &warnings(&plan.inspection);
    let left = required(&plan.setup).chain(required(&plan.expand)).chain(required(&plan.contract)).collect();
    let json = json!(VerifyOutput { plan, matches, left });
    Report { code: status(matches), text, json }
}

pub fn applied(applied: &Applied, generated_password: Option<&str>) -> Report {
    let plan = &applied.plan;
    let mut text = match applied.steps.len() {
        0 => "Nothing to do.\n".to_owned(),
        count => format!("Ran {count} step(s).\n"),
    };
    text += &format!("{} is {}.\n", plan.inspection.database, describe(&plan.inspection, Some(plan)));
    text +=
        &list("Skipped, because they are optional and not allowed", applied.skipped.iter().map(|step| &step.summary));
    text += &left_to_do(plan);
    text += &warnings(&plan.inspection);
    if plan.contract_pending {
        let (kind, line) = (plan.target.kind(), plan.target.line());
        let online = if plan.target.is_online() { " --online" } else { "" };
        text += &format!(
            "When no server older than {line} is left, run: db-migrator apply --kind {kind} --to {line} --phase \
             contract{online}\n"
        );
    }
    if let Some(password) = generated_password {
        text += &format!(
            "The portal's first login is shown only this once.\n  user: {ADMIN_USER}\n  password: {password}\n"
        );
    }
    let json = json!(ApplyOutput {
        plan,
        steps: &applied.steps,
        skipped: &applied.skipped,
        installed: applied.installed,
        left: required(&plan.contract).collect(),
        admin_login: generated_password.map(|password| AdminLogin { user: ADMIN_USER, password }),
    });
    Report { code: DONE, text, json }
}
