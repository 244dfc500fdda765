//! Splits an SQL script into statements, as the `mysql` client does.

use std::io::{self, BufRead, Read};

use super::tool_message::{ToolMessage, tool_message};
use crate::manifest::{HEADER, TRAILER};

/// The greatest length of a statement that any server accepts.
const STATEMENT_LIMIT: usize = 1 << 30;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
/// The dump tool's prompt, which is in a dump that was captured through a terminal.
const PASSWORD_PROMPT: &[u8] = b"Enter password:";
const TOOL_HEADERS: [&str; 2] = ["-- MySQL dump ", "-- MariaDB dump "];

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Statement {
    pub line: u64,
    pub text: Vec<u8>,
    /// Whether the statement contains a semicolon, which is possible after a `DELIMITER` command.
    pub is_compound: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum LexerState {
    Code,
    Quotes(u8),
    Comment,
}

/// What the comments that have been read so far say about the script.
#[derive(Default)]
pub(crate) struct Comments {
    /// The text that follows [`HEADER`] on the first line, if the script starts with it.
    pub header: Option<Vec<u8>>,
    /// Whether the script has the header of a tool that ends its output with [`TRAILER`].
    pub expects_trailer: bool,
    /// Whether a [`TRAILER`] line has been read, and only comments have followed it.
    pub has_trailer: bool,
    /// Whether the script starts with Navicat's header.
    pub is_navicat: bool,
}

pub(crate) struct Splitter<R> {
    input: R,
    line: Vec<u8>,
    line_number: u64,
    position: usize,
    state: LexerState,
    delimiter: Vec<u8>,
    /// Whether the script's first line ends in CRLF, which shows that all its line ends were converted.
    has_crlf: bool,
    pub comments: Comments,
    /// The line at which the current statement or comment started, until that has ended.
    pub unfinished_since: Option<u64>,
}

impl<R: BufRead> Splitter<R> {
    pub fn new(input: R) -> Self {
        let (line, delimiter) = (Vec::new(), b";".to_vec());
        Self {
            input,
            line,
            line_number: 0,
            position: 0,
            state: LexerState::Code,
            delimiter,
            has_crlf: false,
            comments: Comments::default(),
            unfinished_since: None,
        }
    }

    /// Returns the next statement. An unterminated statement at the end of the input is dropped, and leaves
    /// `unfinished_since` set.
    pub fn next(&mut self) -> io::Result<Option<Statement>> {
        let mut statement = Statement::default();
        loop {
            if self.position == self.line.len() {
                let room = STATEMENT_LIMIT.saturating_sub(statement.text.len());
                if !self.read_line(room)? {
                    return Ok(None);
                }
                if statement.text.is_empty() && self.state == LexerState::Code && self.take_directive()? {
                    self.position = self.line.len();
                    continue;
                }
            }
            if self.scan(&mut statement) {
                self.unfinished_since = None;
                return Ok(Some(statement));
            }
        }
    }

    fn read_line(&mut self, room: usize) -> io::Result<bool> {
        self.line.clear();
        self.position = 0;
        self.line_number += 1;
        if self.input.by_ref().take(room as u64).read_until(b'\n', &mut self.line)? == room {
            return Err(io::Error::other("it has a statement that is longer than 1 GiB"));
        }
        if self.line_number == 1 {
            self.has_crlf = self.line.ends_with(b"\r\n");
            for prefix in [BYTE_ORDER_MARK, PASSWORD_PROMPT] {
                if self.line.starts_with(prefix) {
                    self.line.drain(..prefix.len());
                }
            }
        }
        // The `mysql` client does the same, so that a string of several lines gets the value that it was written with.
        if self.has_crlf && self.line.ends_with(b"\r\n") {
            self.line.remove(self.line.len() - 2);
        }
        if self.line_number <= 3 && self.state == LexerState::Comment {
            self.comments.is_navicat |= self.line.trim_ascii().starts_with(b"Navicat ");
        }
        Ok(!self.line.is_empty())
    }

    /// Handles the current line if it is meant for the client instead of the server, and returns whether it was.
    fn take_directive(&mut self) -> io::Result<bool> {
        let line = self.line.trim_ascii();
        if let Some(header) = line.strip_prefix(HEADER.as_bytes()).filter(|_| self.line_number == 1) {
            self.comments.header = Some(header.to_vec());
            self.comments.expects_trailer = true;
        } else if TOOL_HEADERS.iter().any(|header| line.starts_with(header.as_bytes())) {
            (self.comments.expects_trailer, self.comments.has_trailer) = (true, false);
        } else if line.starts_with(TRAILER.as_bytes()) {
            self.comments.has_trailer = true;
        } else if let Some((_, rest)) =
            line.split_at_checked(10).filter(|(word, _)| word.eq_ignore_ascii_case(b"DELIMITER "))
        {
            self.delimiter = rest.trim_ascii().to_vec();
        } else if let Some(message) = tool_message(line) {
            if message == ToolMessage::Error {
                return Err(io::Error::other(format!(
                    "line {} is an error message of the dump tool",
                    self.line_number
                )));
            }
        } else {
            // MariaDB's dumps start by switching off its client's commands.
            return Ok(line.starts_with(b"/*!999999\\-") || line.starts_with(b"/*M!999999\\-"));
        }
        Ok(true)
    }

    /// Appends the current line to `statement`, up to the delimiter if there is one. Returns whether the statement has
    /// ended.
    fn scan(&mut self, statement: &mut Statement) -> bool {
        while self.position < self.line.len() {
            let rest = &self.line[self.position..];
            let (length, is_code) = match self.state {
                LexerState::Quotes(quote) => match closing(rest, quote) {
                    Some(length) => {
                        self.state = LexerState::Code;
                        (length, true)
                    }
                    None => (rest.len(), true),
                },
                LexerState::Comment if rest.starts_with(b"*/") => {
                    self.state = LexerState::Code;
                    if statement.text.is_empty() {
                        self.unfinished_since = None;
                    }
                    (2, false)
                }
                LexerState::Comment => (1, false),
                LexerState::Code if Some(&rest[0]) == self.delimiter.first() && rest.starts_with(&self.delimiter) => {
                    self.position += self.delimiter.len();
                    if statement.text.is_empty() {
                        continue;
                    }
                    return true;
                }
                LexerState::Code => match rest {
                    [quote @ (b'\'' | b'"' | b'`'), ..] => {
                        self.state = LexerState::Quotes(*quote);
                        (1, true)
                    }
                    // These are version comments, whose contents the server runs.
                    [b'/', b'*', b'!', ..] | [b'/', b'*', b'M', b'!', ..] => (2, true),
                    [b'/', b'*', ..] => {
                        self.state = LexerState::Comment;
                        self.unfinished_since.get_or_insert(self.line_number);
                        (2, false)
                    }
                    [b'#', ..] | [b'-', b'-'] | [b'-', b'-', 0..=b' ', ..] => (rest.len(), false),
                    _ => {
                        statement.is_compound |= rest[0] == b';';
                        (1, !rest[0].is_ascii_whitespace())
                    }
                },
            };
            if is_code && statement.text.is_empty() {
                statement.line = self.line_number;
                self.unfinished_since = Some(self.line_number);
                self.comments.has_trailer = false;
            }
            // A comment within a statement stays, as it may be part of a routine's text.
            if is_code || !statement.text.is_empty() {
                statement.text.extend_from_slice(&rest[..length]);
            }
            self.position += length;
        }
        false
    }
}

/// Returns the length of `text` up to and including the closing quote. A doubled quote is treated as the end of one
/// string and the start of another.
pub(super) fn closing(text: &[u8], quote: u8) -> Option<usize> {
    // JSON in a dump is full of backslashes, so it is quicker to look for quotes and then at what stands before them.
    let backslashes_before = |index: usize| text[..index].iter().rev().take_while(|byte| **byte == b'\\').count();
    memchr::memchr_iter(quote, text)
        .find(|index| quote == b'`' || backslashes_before(*index) % 2 == 0)
        .map(|index| index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(script: &str) -> (Vec<String>, bool) {
        let mut splitter = Splitter::new(script.as_bytes());
        let statements = std::iter::from_fn(|| splitter.next().unwrap());
        let texts = statements.map(|statement| String::from_utf8(statement.text).unwrap()).collect();
        (texts, splitter.comments.has_trailer)
    }

    #[test]
    fn only_a_delimiter_in_code_ends_a_statement() {
        let statements = [
            r"A ';\';'';\\'",
            "B \";\" `;\\`",
            "C /* ; ' */ -- ; '\n # ;\n 1--1",
            "D '\nDELIMITER $\n;'",
            "/*!40101 E */",
        ];
        assert_eq!(split(&format!("-- ; '\n/* ;\n */ ;{};", statements.join(";\n"))).0, statements);
        assert_eq!(split("DELIMITER ;;\r\nA; B;;\ndelimiter ;\nC;D;").0, ["A; B", "C", "D"]);
    }

    #[test]
    fn a_script_is_complete_only_if_the_trailer_ends_it() {
        assert!(split("A;\n-- Dump completed on 2030-01-01\n\n").1);
        for cut in ["", "A;\n", "A '\n-- Dump completed\n", "-- Dump completed\nA;", "-- Dump completed\nA"] {
            assert!(!split(cut).1, "{cut}");
        }
    }
}
