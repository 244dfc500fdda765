//! Tests of the manual's hand-written pages.

use super::support::read;
use crate::files;

fn pages() -> Vec<(String, String)> {
    let pages = files::read(&files::root(), "docs").unwrap().into_iter();
    pages.chain([("README.md".into(), read("README.md"))]).collect()
}

#[test]
fn every_reason_is_explained() {
    let tables = ["troubleshooting", "databases", "backups", "retention", "content"]
        .map(|page| read(&format!("docs/{page}.md")))
        .concat();
    let missing: Vec<_> = apollo_api::reason::all().filter(|reason| !tables.contains(&format!("`{reason}`"))).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for (page, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| link.contains(".md") && !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = std::fs::read_to_string(files::root().join(&page).with_file_name(file));
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !target.is_ok_and(|text| heading.is_empty() || has_heading(text)) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

/// Each diff in the guide names a file in its first line, and shows some lines of that file around a change.
#[test]
fn the_diffs_in_the_contributors_guide_fit_the_code() {
    let guide = read("docs/contributing.md");
    let diffs: Vec<_> = guide.split("```diff\n--- ").skip(1).map(|rest| rest.split_once("```").unwrap().0).collect();
    assert!(!diffs.is_empty());
    for diff in diffs {
        let (file, lines) = diff.split_once('\n').unwrap();
        let without = |mark: char| -> String {
            lines.lines().filter(|line| !line.starts_with(mark)).map(|line| format!("{}\n", &line[1..])).collect()
        };
        // The file may also have the change already, because a reader who follows the guide runs this test too.
        let (source, before, after) = (read(file), without('+'), without('-'));
        assert!(source.contains(&before) || source.contains(&after), "{file} no longer has these lines:\n{before}");
    }
}
