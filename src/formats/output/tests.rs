use super::*;
use crate::{Error, ErrorKind, Result};
use std::fs;
use std::io::{self, Write};

#[test]
fn each_refusal_has_its_kind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.svg");
    let kind = |result: Result<()>| result.unwrap_err().kind();
    assert_eq!(kind(check_writable(&path.join("below"))), ErrorKind::Io);
    assert_eq!(kind(check_extension(&path, &["png"])), ErrorKind::Invalid);
    assert_eq!(kind(check_not_input(&path, &[folder.path().join("./a.svg")])), ErrorKind::Conflict);
    assert_eq!(kind(check_distinct([&path, &path])), ErrorKind::Conflict);
    assert_eq!(kind(write_atomically(&path, |_| Err(io::Error::other("full")))), ErrorKind::Io);
    assert_eq!(kind(write_atomically(&path, |_| Err(io::Error::other(Error::invalid("NaN"))))), ErrorKind::Invalid);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_rename_that_fails_undoes_those_before_it() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new, blocked] = ["old", "new", "blocked"].map(|name| folder.path().join(name));
    fs::write(&old, "before").unwrap();
    let set = FileSet::default();
    for path in [&old, &new, &blocked] {
        set.add(path, |file| file.write_all(b"after")).unwrap();
    }
    fs::create_dir(&blocked).unwrap();
    assert_eq!(set.commit().unwrap_err().path(), Some(&*blocked));
    assert_eq!(fs::read(old).unwrap(), b"before");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_file_has_one_claim_at_a_time_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let claim = FileLock::claim(&folder.path().join("a")).unwrap();
    assert_eq!(FileLock::claim(&folder.path().join("./a")).unwrap_err().kind(), ErrorKind::Conflict);
    FileLock::claim(&folder.path().join("b")).unwrap();
    drop(claim);
    FileLock::claim(&folder.path().join("a")).unwrap();
}
