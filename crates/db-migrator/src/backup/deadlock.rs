//! Finds the backups that can never be taken, because their source is empty and waits to be restored from them.

use apollo_api::{ApolloBackup, Problem, reason};
use operator_kit::{Context, Metadata};

use super::object::{self, BackupExt};
use crate::{protocol::reason::JobReason, resource::DatabaseResource};

/// Returns a problem if following each source to the backup that it waits for leads in a circle.
pub fn check(context: &Context, backup: &ApolloBackup) -> Result<(), Problem> {
    let (mut passed, mut next) = (Vec::new(), Some(backup.clone()));
    while let Some(current) = next {
        let name = current.metadata.name().to_owned();
        if passed.contains(&name) {
            let message = format!(
                "{} is empty and waits to be restored from ApolloBackup {name}, which cannot be taken before that. An \
                 ApolloBackup that is applied from a bare manifest takes a new backup, and never stands for an old \
                 one. Find the file with `kubectl apollo backup list`, and give mysql.restoreFrom its storage and \
                 file in place of backupRef.",
                object::source_of(&current),
            );
            return Err(Problem::new(reason::NOTHING_TO_BACK_UP, message));
        }
        passed.push(name);
        next = awaited_by_source(context, &current);
    }
    Ok(())
}

/// Returns the untaken backup that the source of `backup` waits for, if that source has no other database to dump.
fn awaited_by_source(context: &Context, backup: &ApolloBackup) -> Option<ApolloBackup> {
    let source = object::source_of(backup);
    let source = DatabaseResource::parse(source.type_.kind(), &context.get_unparsed(&source)?).ok()?;
    let database = source.status.database.filter(|database| database.connection_secret.is_none())?;
    if JobReason::from(database.last_job?.reason?) != JobReason::NeedsRestore {
        return None;
    }
    context.get(&source.mysql.restore_from?.backup_ref?.name).filter(ApolloBackup::is_untaken)
}
