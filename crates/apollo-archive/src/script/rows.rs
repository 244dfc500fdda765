//! Reads the rows that a dump's `INSERT` statements hold.

use std::collections::HashMap;

use super::{
    filter::column_names,
    tokens::{Token, tokens},
};

/// Follows a dump statement by statement, to know the columns of each table when its rows come.
#[derive(Default)]
pub(crate) struct RowReader {
    /// The columns of each table, by its name in lower case.
    columns: HashMap<String, Vec<String>>,
}

/// One row. Its values are decoded only when they are asked for.
pub struct Row<'a> {
    /// The table's name, in lower case.
    pub table: &'a str,
    columns: &'a [String],
    /// The tokens of each value, such as `_binary` and `'\0'`.
    values: &'a [Vec<Token<'a>>],
}

impl RowReader {
    /// Hands each row that the statement inserts into one of `tables`, given in lower case, to `take`.
    pub fn read(&mut self, statement: &[u8], tables: &[&str], take: &mut impl FnMut(&Row)) {
        let mut tokens = tokens(statement).peekable();
        let Some(verb) = tokens.next() else { return };
        let name = tokens.find(|token| !token.is_any(&["IGNORE", "INTO", "TABLE", "IF", "NOT", "EXISTS"]));
        let Some(table) = name.map(|name| name.name().to_lowercase()).filter(|name| tables.contains(&name.as_str()))
        else {
            return;
        };
        if verb.is("CREATE") {
            self.columns.insert(table, column_names(statement));
        } else if verb.is_any(&["INSERT", "REPLACE"]) {
            let named = tokens
                .next_if(|token| token.is("("))
                .map(|_| tuple(&mut tokens).iter().flatten().map(Token::name).collect());
            let Some(columns) = named.as_ref().or(self.columns.get(&table)) else { return };
            while tokens.any(|token| token.is("(")) {
                take(&Row { table: &table, columns, values: &tuple(&mut tokens) });
            }
        }
    }
}

impl Row<'_> {
    /// Returns a column's text. It is empty for `NULL`, and for a column that the table lacks.
    pub fn text(&self, column: &str) -> String {
        String::from_utf8_lossy(&self.bytes(column).unwrap_or_default()).into_owned()
    }

    /// Whether [`Self::text`] gives every column exactly.
    pub fn is_utf8(&self) -> bool {
        self.columns.iter().filter_map(|column| self.bytes(column)).all(|bytes| str::from_utf8(&bytes).is_ok())
    }

    /// Returns a column of an integer type or of the type `bit`, which dump tools write in several ways.
    pub fn number(&self, column: &str) -> u64 {
        let of_bytes = |bytes: Vec<u8>| bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
        let bytes = self.bytes(column).unwrap_or_default();
        // A bit is the byte 0 or 1, so it is never taken for a digit.
        str::from_utf8(&bytes).ok().and_then(|digits| digits.parse().ok()).unwrap_or_else(|| of_bytes(bytes))
    }

    fn bytes(&self, column: &str) -> Option<Vec<u8>> {
        let place = self.columns.iter().position(|name| name.eq_ignore_ascii_case(column))?;
        match self.values.get(place)?.last().filter(|token| !token.is("NULL"))?.text {
            [quote @ (b'\'' | b'"'), inner @ .., _] => Some(unescape(inner, *quote)),
            [b'0', b'x', digits @ ..] => hex::decode(digits).ok(),
            plain => Some(plain.into()),
        }
    }
}

/// Reads the values up to the closing bracket. The opening one has been read.
fn tuple<'a>(tokens: &mut impl Iterator<Item = Token<'a>>) -> Vec<Vec<Token<'a>>> {
    let (mut values, mut value) = (Vec::new(), Vec::new());
    for token in tokens.take_while(|token| !token.is(")")) {
        if token.is(",") { values.push(std::mem::take(&mut value)) } else { value.push(token) }
    }
    values.push(value);
    values
}

fn unescape(text: &[u8], quote: u8) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.iter().copied());
    while let Some(byte) = rest.next() {
        match (byte, (byte == b'\\' || byte == quote).then(|| rest.next()).flatten()) {
            (b'\\', Some(b'0')) => bytes.push(0),
            (b'\\', Some(b'b')) => bytes.push(8),
            (b'\\', Some(b'n')) => bytes.push(b'\n'),
            (b'\\', Some(b'r')) => bytes.push(b'\r'),
            (b'\\', Some(b't')) => bytes.push(b'\t'),
            (b'\\', Some(b'Z')) => bytes.push(0x1a),
            (b'\\', Some(wildcard @ (b'%' | b'_'))) => bytes.extend([byte, wildcard]),
            (_, next) => bytes.push(next.unwrap_or(byte)),
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_read_as_each_tool_writes_them() {
        let (mut reader, mut found) = (RowReader::default(), Vec::new());
        for statement in [
            "CREATE TABLE `Item` (`Id` int(10), `Value` text, `IsDeleted` bit(1), PRIMARY KEY (`Id`))",
            r"INSERT INTO `Item` VALUES (1,'a\'b''c\\n\n(中,😀)',_binary '\0'),(2,NULL,0x01)",
            "INSERT INTO `item` (`IsDeleted`, `Id`, `Value`) VALUES (b'1', 3, '007'),\n('\u{1}', 4, ''), (b'0', 5, 0x6869)",
            "INSERT INTO `Other` VALUES (6,'x',0)",
            "DROP TABLE IF EXISTS `Item`",
        ] {
            let mut take = |row: &Row| found.push((row.number("id"), row.text("Value"), row.number("IsDeleted")));
            reader.read(statement.as_bytes(), &["item"], &mut take);
        }
        let expected = [(1, "a'b'c\\n\n(中,😀)", 0), (2, "", 1), (3, "007", 1), (4, "", 1), (5, "hi", 0)];
        assert_eq!(found, expected.map(|(id, value, bit)| (id, value.to_owned(), bit)));
    }
}
