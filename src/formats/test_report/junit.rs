//! JUnit XML.

use super::entry::{Entry, Status, count};
use crate::Result;
use crate::formats::write_atomically;
use crate::formats::xml::escape;
use std::io::Write;
use std::path::Path;

/// Writes one test suite, with a test case for each scene.
pub fn write_junit(path: &Path, suite: &str, entries: &[Entry]) -> Result<()> {
    let suite = escape(suite);
    let tests = entries.len();
    let failures = count(entries, Status::Failed);
    let errors = count(entries, Status::Error);
    let seconds: f64 = entries.iter().map(|entry| entry.seconds).sum();
    let totals =
        format!(r#"name="{suite}" tests="{tests}" failures="{failures}" errors="{errors}" time="{seconds:.3}""#);
    write_atomically(path, |file| {
        writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(file, "<testsuites {totals}>\n  <testsuite {totals}>")?;
        for entry in entries {
            let name = escape(&entry.name);
            let seconds = entry.seconds;
            let body = test_case_body(entry);
            writeln!(file, r#"    <testcase classname="{suite}" name="{name}" time="{seconds:.3}">{body}</testcase>"#)?;
        }
        writeln!(file, "  </testsuite>\n</testsuites>")
    })
}

fn test_case_body(entry: &Entry) -> String {
    let summary = escape(&entry.summary);
    match entry.status {
        Status::Failed => {
            let mut facts = String::new();
            for (label, value) in &entry.facts {
                facts += &format!("\n{label}: {}", escape(value));
            }
            if let Some(command) = &entry.accept {
                facts += &format!("\nTo accept it: {}", escape(command));
            }
            format!(r#"<failure message="{summary}">{summary}{facts}</failure>"#)
        }
        Status::Error => format!(r#"<error message="{summary}">{summary}</error>"#),
        Status::Updated | Status::Passed => format!("<system-out>{summary}</system-out>"),
    }
}
