//! Reads and writes the YAML and JSON files of every command.
//!
//! A file is parsed into a tree that keeps the line and the original text of each value, so that an error can name its
//! line and `VERSION: 1.10` stays `1.10`. A value that needs a type gets it by the rules of YAML 1.1, as in kubectl and
//! Helm.

use std::{
    collections::HashMap,
    io::Read,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Serialize, Serializer};
use serde_json::Value;
use serde_saphyr::{
    DoubleQuoted,
    granit_parser::{Event, Parser, ScalarStyle},
};

const MAX_DEPTH: usize = 100;
/// The aliases of one file may expand to this many nodes. Without a limit, aliases of aliases grow exponentially.
const MAX_ALIASED_NODES: usize = 100_000;
/// The aliases of one file may expand to this many MiB of keys and values. serde-saphyr's `Budget` cannot enforce this
/// for a reader of parser events, because `check_yaml_budget` counts an alias without the text that it stands for.
const MAX_ALIASED_MIB: usize = 16;

pub struct File {
    pub name: String,
    /// The file's documents, without the empty ones.
    pub documents: Vec<Node>,
}

#[derive(Clone, Debug)]
pub struct Node {
    /// The line where the node starts. For the value of a field, this is the line of the key.
    pub line: usize,
    /// Whether this is the value of a field whose key kubectl changes, as it turns `on` into `true` and `010` into `8`.
    pub has_retyped_key: bool,
    /// The content is shared, so that anchors and aliases copy nothing until the tree is converted to JSON.
    content: Rc<Content>,
}

#[derive(Debug)]
enum Content {
    Scalar { text: String, is_plain: bool },
    List(Vec<Node>),
    Map(Vec<(Rc<str>, Node)>),
}

impl File {
    /// Reads a file, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self> {
        if path == "-" {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
            return Self::from_bytes("standard input", &bytes);
        }
        Self::from_bytes(&path.display().to_string(), &read_bytes(path)?)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Self::from_bytes(name, text.as_bytes())
    }

    fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let (text, is_utf8) = (decode(bytes), str::from_utf8(bytes).is_ok());
        let mut reader = Reader {
            name,
            is_utf8,
            parser: Parser::new_from_str(&text),
            anchors: HashMap::new(),
            aliased: Extent::default(),
        };
        let mut documents = Vec::new();
        while let Some(document) = reader.node(0)? {
            documents.push(document);
        }
        documents.retain(|document| !document.is_null());
        Ok(Self { name: name.into(), documents })
    }

    /// Returns the file's document, and fails unless there is exactly one and it is a map.
    pub fn only_map(&self) -> Result<&Node> {
        match self.documents.as_slice() {
            [] => bail!("{} is empty", self.name),
            [only] if only.fields().is_some() => Ok(only),
            [only] => bail!(self.at(only, "expected lines of the form `field: value`")),
            [_, second, ..] => bail!(self.at(second, "a second document starts here; the file may have only one")),
        }
    }

    /// Returns the Kubernetes objects in the file. A `List` is replaced by its items.
    pub fn objects(&self) -> Vec<&Node> {
        let items = |node| Node::get(node, "kind")?.text()?.ends_with("List").then(|| node.get("items")?.list())?;
        self.documents.iter().flat_map(|node| items(node).unwrap_or(std::slice::from_ref(node))).collect()
    }

    /// Puts the file's name and the node's line in front of a message.
    pub fn at(&self, node: &Node, message: impl std::fmt::Display) -> String {
        format!("{}:{}: {message}", self.name, node.line)
    }
}

impl Node {
    pub fn fields(&self) -> Option<&[(Rc<str>, Node)]> {
        if let Content::Map(fields) = &*self.content { Some(fields) } else { None }
    }

    pub fn list(&self) -> Option<&[Node]> {
        if let Content::List(list) = &*self.content { Some(list) } else { None }
    }

    /// Returns a scalar exactly as the user wrote it.
    pub fn text(&self) -> Option<&str> {
        if let Content::Scalar { text, .. } = &*self.content { Some(text) } else { None }
    }

    /// Returns a field of a map. A null field counts as absent.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.child(key).filter(|node| !node.is_null())
    }

    /// Follows a path of keys and list indexes as far as it exists, and returns the last node that it reaches.
    pub fn nearest(&self, path: &[String]) -> &Node {
        path.split_first().and_then(|(step, rest)| Some(self.child(step)?.nearest(rest))).unwrap_or(self)
    }

    pub fn is_null(&self) -> bool {
        matches!(&*self.content, Content::Scalar { text, is_plain: true } if resolve_scalar(text).is_null())
    }

    /// Reads a scalar as a boolean, even if it is quoted.
    pub fn boolean(&self) -> Option<bool> {
        resolve_scalar(self.text()?).as_bool()
    }

    pub fn to_json(&self) -> Value {
        match &*self.content {
            Content::Scalar { text, is_plain: true } => resolve_scalar(text),
            Content::Scalar { text, .. } => text.as_str().into(),
            Content::List(list) => list.iter().map(Self::to_json).collect(),
            Content::Map(fields) => fields.iter().map(|(key, node)| (&**key, node.to_json())).collect(),
        }
    }

    fn child(&self, step: &str) -> Option<&Node> {
        match &*self.content {
            Content::Scalar { .. } => None,
            Content::List(list) => list.get(step.parse::<usize>().ok()?),
            Content::Map(fields) => fields.iter().find(|(key, _)| **key == *step).map(|(_, node)| node),
        }
    }

    fn extent(&self) -> Extent {
        let items = self.list().into_iter().flatten().map(|item| ("", item));
        let children = items.chain(self.fields().into_iter().flatten().map(|(key, value)| (&**key, value)));
        let mut total = Extent { nodes: 1, bytes: self.text().map_or(0, str::len), height: 0 };
        for (key, child) in children {
            let child = child.extent();
            total.nodes += child.nodes;
            total.bytes += key.len() + child.bytes;
            total.height = total.height.max(child.height + 1);
        }
        total
    }
}

/// The size of a subtree once all of its aliases are expanded.
#[derive(Default)]
struct Extent {
    nodes: usize,
    /// The total length of the keys and the scalars.
    bytes: usize,
    height: usize,
}

struct Reader<'a> {
    name: &'a str,
    /// In such a file, a replacement character is what the user wrote, and does not stand for an invalid byte.
    is_utf8: bool,
    parser: Parser<'a, serde_saphyr::granit_parser::StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    /// The sum of what the aliases that have been read so far expand to.
    aliased: Extent,
}

impl Reader<'_> {
    /// Reads the next node. Returns `None` at the end of a list, a map or the file.
    fn node(&mut self, depth: usize) -> Result<Option<Node>> {
        let name = self.name;
        while let Some(next) = self.parser.next_event() {
            let (event, span) = next.map_err(|error| anyhow!("{name}:{}: {}", error.marker().line(), error.info()))?;
            let line = span.start.line();
            if depth > MAX_DEPTH {
                bail!("{name}:{line}: nested too deeply");
            }
            let (content, anchor) = match event {
                Event::Scalar(text, ..) if !self.is_utf8 && text.contains(char::REPLACEMENT_CHARACTER) => {
                    bail!("{name}:{line}: this line is not UTF-8. Save the file as UTF-8")
                }
                Event::Scalar(text, style, anchor, tag) => {
                    let is_plain =
                        style == ScalarStyle::Plain && !tag.is_some_and(|it| it.is_yaml_core_schema_tag("str"));
                    (Content::Scalar { text: text.into_owned(), is_plain }, anchor)
                }
                Event::SequenceStart(_, anchor, _) => (
                    Content::List(std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Result<_>>()?),
                    anchor,
                ),
                Event::MappingStart(_, anchor, _) => (Content::Map(self.fields(depth + 1)?), anchor),
                Event::Alias(anchor) => return self.alias(anchor, line, depth).map(Some),
                Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd => break,
                _ => continue,
            };
            let node = Node { line, has_retyped_key: false, content: Rc::new(content) };
            if anchor != 0 {
                self.anchors.insert(anchor, node.clone());
            }
            return Ok(Some(node));
        }
        Ok(None)
    }

    /// Resolves an alias, unless that would take the file's aliases over a limit.
    fn alias(&mut self, anchor: usize, line: usize, depth: usize) -> Result<Node> {
        let name = self.name;
        let Some(node) = self.anchors.get(&anchor) else {
            bail!("{name}:{line}: an alias cannot refer to a value that contains it");
        };
        let extent = node.extent();
        self.aliased.nodes += extent.nodes;
        self.aliased.bytes += extent.bytes;
        if self.aliased.bytes > MAX_ALIASED_MIB << 20 {
            bail!("{name}:{line}: the aliases in this file expand to more than {MAX_ALIASED_MIB} MiB of text");
        }
        if self.aliased.nodes > MAX_ALIASED_NODES {
            bail!("{name}:{line}: the aliases in this file expand to more than {MAX_ALIASED_NODES} values");
        }
        if depth + extent.height > MAX_DEPTH {
            bail!("{name}:{line}: nested too deeply once this alias is expanded");
        }
        Ok(Node { line, has_retyped_key: false, content: Rc::clone(&node.content) })
    }

    fn fields(&mut self, depth: usize) -> Result<Vec<(Rc<str>, Node)>> {
        let name = self.name;
        let (mut fields, mut merged) = (Vec::<(Rc<str>, Node)>::new(), Vec::new());
        while let Some(key) = self.node(depth)? {
            let line = key.line;
            let text = key.text().with_context(|| format!("{name}:{line}: a key must be text. Is this a template?"))?;
            let value = self.node(depth)?.with_context(|| format!("{name}:{line}: {text} has no value"))?;
            if matches!(&*key.content, Content::Scalar { text, is_plain: true } if text == "<<") {
                for source in value.list().unwrap_or(std::slice::from_ref(&value)) {
                    merged
                        .extend_from_slice(source.fields().with_context(|| format!("{name}:{line}: << needs a map"))?);
                }
            } else if let Some((_, first)) = fields.iter().find(|(known, _)| **known == *text) {
                bail!("{name}:{line}: {text} is already given on line {}. Keep one", first.line);
            } else {
                let typed = key.to_json();
                let has_retyped_key = !typed.is_string() && typed.to_string().as_str() != text;
                fields.push((text.into(), Node { line, has_retyped_key, ..value }));
            }
        }
        for (key, value) in merged {
            if fields.iter().all(|(known, _)| *known != key) {
                fields.push((key, value));
            }
        }
        Ok(fields)
    }
}

/// Gives an unquoted scalar its type by the rules of YAML 1.1.
fn resolve_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "y" | "Y" => true.into(),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "n" | "N" => false.into(),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Value> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text.strip_prefix('+').unwrap_or(text)), |rest| (-1, rest));
    let digits = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.').then(|| digits.replace('_', ""))?;
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)].into_iter();
    let mut whole =
        prefixed.filter_map(|(prefix, radix)| u64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok());
    if let Some(whole) = whole.next().and_then(|whole| i64::try_from(whole).ok()) {
        return Some((sign * whole).into());
    }
    let real = sign as f64 * digits.parse::<f64>().ok().filter(|real| real.is_finite())?;
    // kubectl sends 2.0 as 2.
    Some(if real.fract() == 0.0 && real.abs() < 1e15 { (real as i64).into() } else { real.into() })
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&read_bytes(path)?))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Decodes UTF-8, or the UTF-16 that PowerShell's `>` writes. Invalid bytes are replaced here and rejected later only
/// if they are in a value, because they are harmless in a comment.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    };
    // Files that were joined have a byte order mark at the start of each part.
    text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n").replace("\r\n", "\n")
}

/// Reads the files that `-f` names. A folder stands for the files in it.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<File>> {
    let mut files = Vec::new();
    for path in paths {
        for path in if path.is_dir() { files_in(path)? } else { vec![path.clone()] } {
            files.push(File::read(&path)?);
        }
    }
    Ok(files)
}

/// Returns the YAML and JSON files in a folder, sorted by name. Subfolders are not searched.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let extension = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        // Editors and macOS leave hidden files with the same extension, which are not manifests.
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if ["yaml", "yml", "json"].iter().any(|known| extension == *known) && !is_hidden && !entry.path().is_dir() {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn write(documents: &[Value]) -> Result<String> {
    Ok(documents
        .iter()
        .map(|it| serde_saphyr::to_string(&ForKubectl(it)))
        .collect::<Result<Vec<_>, _>>()?
        .join("---\n"))
}

/// Quotes a text whose first line starts with a tab. kubectl refuses such a text as a block, although YAML allows it.
struct ForKubectl<'a>(&'a Value);

impl Serialize for ForKubectl<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::String(text) if text.trim_start_matches(['\n', ' ']).starts_with('\t') => {
                DoubleQuoted(text).serialize(serializer)
            }
            Value::Array(list) => serializer.collect_seq(list.iter().map(Self)),
            Value::Object(fields) => serializer.collect_map(fields.iter().map(|(key, value)| (key, Self(value)))),
            other => other.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<Value, String> {
        let file = File::from_bytes("f", bytes.as_ref()).map_err(|error| error.to_string())?;
        Ok(file.only_map().map_err(|error| error.to_string())?.to_json())
    }

    #[test]
    fn files_saved_on_windows_read_alike() {
        let text = "\u{feff}a: é # b\r\nc: |\r\n  d\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big, &little[2..]] {
            assert_eq!(read(bytes), Ok(json!({"a": "é", "c": "d\n"})));
        }
        assert_eq!(read(b"a: 1 # \xc5\xe4\xd6\xc3\n"), Ok(json!({"a": 1})));
        assert!(read(b"a: 1\nb: caf\xe9\n").unwrap_err().starts_with("f:2: this line is not UTF-8"));
    }

    #[test]
    fn scalars_get_the_types_that_kubectl_gives_them() {
        let list = read("a: [yes, Off, ~, 0440, 1_000, -0x10, 2.0, 2.10, 2.5.2, '7', !!str 7, 500m, 1e999, 0-1]");
        let expected = json!([true, false, null, 288, 1000, -16, 2, 2.1, "2.5.2", "7", "7", "500m", "1e999", "0-1"]);
        assert_eq!(list.unwrap()["a"], expected);
    }

    #[test]
    fn written_text_is_read_back_as_text() {
        let texts =
            ["yes", "n", "on", "007", "1_000", "1e3", "0o7", "1.10", "", "~", " a", "a: b", "a\n", "a\r\nb", "<<"];
        let document = json!({"texts": texts, "long": "a  b ".repeat(60), "y": "=", "on": "#"});
        assert_eq!(read(write(std::slice::from_ref(&document)).unwrap()), Ok(document));
    }

    #[test]
    fn a_field_beats_a_merged_one_wherever_it_stands() {
        assert_eq!(read("a: &a {b: 1, c: 2}\nd: {b: 3, <<: *a}").unwrap()["d"], json!({"b": 3, "c": 2}));
    }

    #[test]
    fn aliases_of_a_long_string_may_not_fill_the_memory() {
        let long = "x".repeat(500_000);
        let parse = |anchored: &str, alias: &str, count: usize| {
            let text = format!("a: &a {anchored}\nb: [{}]", format!("{alias}, ").repeat(count));
            File::parse("f", &text).map(drop).map_err(|error| error.to_string())
        };
        let map = format!("\n  ? {long}\n  : 1");
        // The smaller count comes first, so that without the limit this test fails before it runs out of memory.
        for count in [34, 20_000] {
            for (anchored, alias, line) in [(&long, "*a", 2), (&long, "{*a : 1}", 2), (&map, "{<<: *a}", 4)] {
                let expected = format!("f:{line}: the aliases in this file expand to more than 16 MiB of text");
                assert_eq!(parse(anchored, alias, count), Err(expected));
                assert_eq!(parse(anchored, alias, 33), Ok(()));
            }
        }
    }

    #[test]
    fn what_cannot_be_read_is_refused_with_its_line() {
        let doubling: String = (1..30).map(|n| format!("k{n}: &k{n} [*k{0}, *k{0}]\n", n - 1)).collect();
        for (text, start) in [
            ("a: 1\nb: 2\na: 3", "f:3: a is already given on line 1"),
            ("a:\n  b: 1\n c: 2", "f:3:"),
            ("a: 1\nb: {{ c }}", "f:2: a key must be text"),
            ("a: 1\n---\nb: 2", "f:3: a second document"),
            (&format!("k0: &k0 a\n{doubling}"), "f:16: the aliases"),
            (&"- ".repeat(200), "f:1: nested too deeply"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.starts_with(start), "{error}");
        }
    }
}
