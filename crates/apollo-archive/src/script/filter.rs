//! Sorts a dump's statements into those to run, to skip and to refuse.
//!
//! The purpose is to keep a dump that was made with the wrong options from changing another database. This is not a
//! sandbox: only the account's privileges limit what a trigger in the dump can do.

use apollo_schema::records;

use super::{
    split::Statement,
    tokens::{Token, tokens},
};

const PROGRAMS: [&str; 4] = ["TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"];
/// The tokens that start the body of a `CREATE` or an `INSERT`. The object's name comes before the first of them.
const BODY: [&str; 6] = ["(", "VALUES", "VALUE", "AS", "FOR", "DO"];

#[derive(Debug, PartialEq)]
pub(crate) enum Decision {
    Skip,
    /// The statement is run, and neither creates a table nor inserts rows.
    Run,
    CreateTable {
        name: String,
        columns: Vec<String>,
    },
    Insert {
        table: String,
    },
}

/// Decides on the statements of one dump, in order.
#[derive(Default)]
pub(crate) struct Filter {
    /// The database that the dump says it is of.
    database: Option<String>,
    /// Whether the dump has created a table or inserted a row.
    has_content: bool,
}

impl Filter {
    /// Decides whether to run a statement, and removes its `DEFINER` clause. An error says why the whole dump is
    /// refused. `is_our_backup` means that the file has db-migrator's header.
    pub fn decide(&mut self, statement: &mut Statement, is_our_backup: bool) -> Result<Decision, String> {
        let text = &statement.text;
        let has_body = tokens(text).next().is_some_and(|first| first.is_any(&["CREATE", "INSERT", "REPLACE"]));
        let head: Vec<_> = tokens(text).take_while(|token| !(has_body && token.is_any(&BODY))).take(4096).collect();
        let decision = match named_database(&head).filter(|_| !statement.is_compound) {
            Some(_) if is_our_backup => {
                Err("switches, creates or drops a database, which a backup by db-migrator never does")
            }
            Some(name) => self.skip_database_statement(name, head[0].is("DROP")),
            None => classify(&head, statement),
        };
        let decision = decision.map_err(|fault| format!("line {} {fault}", statement.line))?;
        self.has_content |= matches!(decision, Decision::CreateTable { .. } | Decision::Insert { .. });
        // The definer is removed because only an administrator may name another account, and the account may not exist
        // on this server.
        if let Some([definer, _, _, _, host]) = head.windows(5).find(|five| five[0].is("DEFINER") && five[3].is("@")) {
            let clause = definer.range.start..host.range.end;
            statement.text.drain(clause);
        }
        Ok(decision)
    }

    /// A dump may name the one database that it is of. Those statements are never run, so that its tables go into the
    /// database that is being restored, whatever that is called.
    fn skip_database_statement(&mut self, name: String, is_drop: bool) -> Result<Decision, &'static str> {
        let is_same = self.database.as_ref().map_or(!self.has_content, |first| *first == name);
        if !is_same {
            return Err("switches to a second database. Dump only one database");
        }
        if is_drop && self.has_content {
            return Err("drops the database that the lines before it have filled");
        }
        self.database = Some(name);
        Ok(Decision::Skip)
    }
}

/// Returns the database in a `USE`, `CREATE DATABASE` or `DROP DATABASE` statement.
fn named_database(head: &[Token]) -> Option<String> {
    match head {
        [verb, name] if verb.is("USE") => Some(name.name()),
        [verb, object, rest @ ..] if verb.is_any(&["CREATE", "DROP"]) && object.is_any(&["DATABASE", "SCHEMA"]) => {
            rest.iter().find(|token| !token.is_any(&["IF", "NOT", "EXISTS"])).map(Token::name)
        }
        _ => None,
    }
}

/// Returns the first word of each definition in a `CREATE TABLE`, apart from those that start an index.
pub(super) fn column_names(statement: &[u8]) -> Vec<String> {
    let (mut names, mut depth, mut starts_definition) = (Vec::new(), 0, false);
    for token in tokens(statement) {
        if starts_definition && !token.is_any(&["PRIMARY", "UNIQUE", "KEY", "INDEX", "CONSTRAINT", "FOREIGN"]) {
            names.push(token.name());
        }
        depth += i64::from(token.is("(")) - i64::from(token.is(")"));
        if depth == 0 && token.is(")") {
            break;
        }
        starts_definition = depth == 1 && token.is_any(&["(", ","]);
    }
    names
}

fn classify(head: &[Token], statement: &Statement) -> Result<Decision, &'static str> {
    let Some((verb, rest)) = head.split_first() else { return Ok(Decision::Skip) };
    let has = |words: &[&str]| rest.iter().any(|token| token.is_any(words));
    let is_about_database = rest.first().is_some_and(|object| object.is_any(&["DATABASE", "SCHEMA"]));
    if statement.is_compound && !(verb.is("CREATE") && has(&PROGRAMS)) {
        return Err("has several statements in one");
    }
    if verb.is("SET") {
        return match () {
            // These come from --set-gtid-purged. They affect the whole server and need an administrator's privileges.
            () if has(&["GTID_PURGED", "SQL_LOG_BIN", "gtid_slave_pos"]) => Ok(Decision::Skip),
            () if has(&["GLOBAL", "PERSIST", "PERSIST_ONLY", "PASSWORD", "ROLE", "STATEMENT"]) => {
                Err("changes the server's settings")
            }
            () => Ok(Decision::Run),
        };
    }
    // Table locks are not needed, because nothing else uses the database yet. A dump has ALTER DATABASE only around a
    // routine with another collation.
    if verb.is_any(&["LOCK", "UNLOCK"]) || (verb.is("ALTER") && is_about_database) {
        return Ok(Decision::Skip);
    }
    if verb.is("COMMIT")
        || (verb.is("BEGIN") && rest.iter().all(|word| word.is("WORK")))
        || (verb.is("START") && has(&["TRANSACTION"]))
    {
        return Ok(Decision::Run);
    }
    let defines = verb.is_any(&["CREATE", "DROP", "ALTER"]) && (has(&["TABLE", "VIEW", "SEQUENCE"]) || has(&PROGRAMS));
    if !defines && !verb.is_any(&["INSERT", "REPLACE"]) {
        return Err("has a statement that does not belong in a dump");
    }
    if has(&["."]) {
        return Err("qualifies a name with a database, so it could change another database");
    }
    let noise = ["IGNORE", "INTO", "TABLE", "IF", "NOT", "EXISTS"];
    let table = rest.iter().find(|token| !token.is_any(&noise)).map(Token::name).unwrap_or_default();
    match table.as_str() {
        records::RESTORE => Err("shows that the database was half restored when it was dumped"),
        // A dump made by hand includes the bookkeeping tables, but a restored database must get a new id.
        ours if records::TABLES.contains(&ours) => Ok(Decision::Skip),
        _ if verb.is("CREATE") && has(&["TABLE"]) => {
            Ok(Decision::CreateTable { name: table, columns: column_names(&statement.text) })
        }
        _ if !defines => Ok(Decision::Insert { table }),
        _ => Ok(Decision::Run),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::split::Splitter;

    fn filtered(sql: &str) -> Result<(Decision, String), String> {
        let script = format!("DELIMITER $$\n{sql}$$");
        let mut statement = Splitter::new(script.as_bytes()).next().unwrap().unwrap();
        // The dump has filled a database already, so every other name is that of a second database.
        let mut filter = Filter { database: Some("first".into()), has_content: true };
        filter.decide(&mut statement, false).map(|decision| (decision, String::from_utf8(statement.text).unwrap()))
    }

    #[test]
    fn whatever_could_reach_beyond_the_database_is_refused() {
        for sql in [
            "use other",
            "/* note */ /*!40000 USE `other` */",
            "use other\nINSERT INTO t VALUES (1)",
            "\\u other",
            "CREATE DATABASE /*!32312 IF NOT EXISTS*/ `other`",
            "/*!40000 DROP DATABASE IF EXISTS `other`*/",
            "DROP DATABASE first",
            "USE first; DROP TABLE a",
            "BEGIN NOT ATOMIC DROP TABLE a",
            "DROP TABLE a, other.b",
            "INSERT INTO `other` . `t` VALUES (1)",
            "CREATE TABLE other.t (a int)",
            "ALTER TABLE t ADD (a int), RENAME TO other.t",
            "CREATE TRIGGER x BEFORE INSERT ON other.t FOR EACH ROW SET @a = 1",
            "SET @a = 1; USE other",
            "SET GLOBAL read_only = 1",
            "CREATE USER u",
            "DELETE FROM t",
            "CREATE TABLE apollo_operator_restore (a int)",
        ] {
            assert!(filtered(sql).is_err_and(|fault| fault.starts_with("line 2 ")), "{sql}");
        }
    }

    #[test]
    fn data_that_looks_like_sql_is_only_data() {
        for (sql, decision) in [
            ("INSERT INTO `a.b` VALUES (1.5,'; USE other; DEFINER=a@b')", Decision::Insert { table: "a.b".into() }),
            ("SET @@SESSION.time_zone='GLOBAL'", Decision::Run),
            (
                "CREATE TABLE IF NOT EXISTS `App` (a decimal(3, 1) COMMENT ', c', `Key` int, KEY k (a, `Key`))",
                Decision::CreateTable { name: "App".into(), columns: vec!["a".into(), "Key".into()] },
            ),
        ] {
            assert_eq!(filtered(sql), Ok((decision, sql.into())));
        }
    }

    #[test]
    fn what_belongs_to_the_dumps_server_or_to_us_is_left_out() {
        for sql in [
            "SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ 'a:1-5'",
            "SET @@SESSION.SQL_LOG_BIN= 0",
            "LOCK TABLES `App` WRITE",
            "DROP TABLE IF EXISTS `apollo_operator_claims`",
            "INSERT INTO `apollo_operator_database` VALUES (1)",
        ] {
            assert_eq!(filtered(sql).unwrap().0, Decision::Skip, "{sql}");
        }
        let trigger = |definer| {
            format!(
                "/*!50003 CREATE*/ /*!50017 {definer}*/ /*!50003 TRIGGER x BEFORE INSERT ON t FOR EACH ROW BEGIN SET NEW.a = 1; END */"
            )
        };
        assert_eq!(filtered(&trigger("DEFINER=`a``b`@`10.0.0.1`")), Ok((Decision::Run, trigger(""))));
    }
}
