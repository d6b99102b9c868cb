//! The thread that a stage lives on.
//!
//! `openusd` recurses deeply, and wants a resolver that borrows nothing. So it gets a thread with a large stack, whose
//! resolver asks the calling thread for each file. That thread may be rayon's only one, so nothing on the stage's
//! thread may use `math::parallel`.

use super::assets::Assets;
use crate::{Error, ErrorKind, Result};
use openusd::ar::{Asset, ResolvedPath, Resolver};
use std::io::{self, Cursor};
use std::sync::mpsc::{self, Sender};
use std::thread;

/// Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// Something to do on the calling thread. `None` says that the stage is done.
type Request = Option<Box<dyn FnOnce(&mut Assets<'_>) + Send>>;

/// Runs `read` on a new thread, and serves its resolver until it returns. A panic there becomes an error.
pub fn run<T: Send>(assets: &mut Assets, read: impl FnOnce(AssetResolver) -> Result<T> + Send) -> Result<T> {
    let (sender, requests) = mpsc::channel();
    let read = move || {
        let _goodbye = Goodbye(sender.clone());
        read(AssetResolver(sender))
    };
    thread::scope(|scope| {
        let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, read);
        let no_thread = |error| Error::of_kind(ErrorKind::Unavailable, format!("cannot start a thread: {error}"));
        let reader = started.map_err(no_thread)?;
        while let Ok(Some(request)) = requests.recv() {
            request(assets);
        }
        let outcome = reader.join().unwrap_or_else(|_| Err(Error::malformed("the file is damaged")));
        // The stage knows only that a layer could not be opened.
        assets.take_failure().map_or(outcome, Err)
    })
}

/// Ends the wait for requests, even if the stage panics or leaks its resolver.
struct Goodbye(Sender<Request>);

impl Drop for Goodbye {
    fn drop(&mut self) {
        self.0.send(None).ok();
    }
}

pub struct AssetResolver(Sender<Request>);

impl AssetResolver {
    fn ask<T: Send + 'static>(&self, question: impl FnOnce(&mut Assets<'_>) -> T + Send + 'static) -> Option<T> {
        let (reply, answer) = mpsc::channel();
        let request = move |assets: &mut Assets<'_>| drop(reply.send(question(assets)));
        self.0.send(Some(Box::new(request))).ok()?;
        answer.recv().ok()
    }
}

impl Resolver for AssetResolver {
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        let (name, anchor) = (name.to_owned(), anchor.map(ResolvedPath::to_string));
        self.ask(move |assets| assets.identify(&name, anchor.as_deref())).unwrap_or_default()
    }

    fn resolve(&self, id: &str) -> Option<ResolvedPath> {
        let id = id.to_owned();
        self.ask(move |assets| assets.resolves(&id).then(|| ResolvedPath::new(id)))?
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, resolved: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let id = resolved.to_string();
        let bytes = self.ask(move |assets| assets.layer(&id)).flatten().ok_or(io::ErrorKind::InvalidData)?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    fn get_modification_timestamp(&self, _: &str, _: &ResolvedPath) -> Option<std::time::SystemTime> {
        None
    }
}
