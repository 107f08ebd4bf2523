//! A server's kubeconfig, and writing it without harm to any other.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use tempfile::NamedTempFile;

use crate::access::TOKEN_PREFIX;

/// Of the cluster, the user and the context.
const NAME: &str = "kubepatch";
/// Far more than one of ours takes.
const MOST_BYTES: u64 = 64 << 10;

pub(super) fn text(url: &str, authority: &str, token: &str) -> String {
    let authority = BASE64_STANDARD.encode(authority);
    format!(
        "\
apiVersion: v1
kind: Config
current-context: {NAME}
clusters:
- name: {NAME}
  cluster:
    server: {url}
    certificate-authority-data: {authority}
users:
- name: {NAME}
  user:
    token: {token}
contexts:
- name: {NAME}
  context:
    cluster: {NAME}
    user: {NAME}
    namespace: default
"
    )
}

pub(super) fn write(path: &Path, text: &str) -> io::Result<()> {
    let exists = path.symlink_metadata().is_ok();
    if exists && !is_replaceable(path)? {
        let message =
            "it exists, and is not a kubeconfig that kubepatch wrote; choose another path";
        return Err(io::Error::new(ErrorKind::AlreadyExists, message));
    }
    // A link stays, and its file is replaced.
    let path = if exists { path.canonicalize()? } else { std::path::absolute(path)? };
    // The folder is looked up first, so that an error does not name the temporary file.
    let folder = path.parent().unwrap_or(&path).canonicalize()?;
    // This makes a file of mode 0600.
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    if exists { file.persist(path) } else { file.persist_noclobber(path) }?;
    Ok(())
}

pub(super) fn remove(path: &Path, url: &str) -> io::Result<()> {
    let server = fs::read(path).ok().and_then(|bytes| server_of_ours(&bytes));
    if server.is_some_and(|server| server == url) { fs::remove_file(path) } else { Ok(()) }
}

/// Removes a kubeconfig of ours whose port nobody listens on.
pub(super) fn remove_stale(path: &Path) -> io::Result<()> {
    if !is_replaceable(path).unwrap_or(false) {
        return Ok(());
    }
    let server = server_of_ours(&fs::read(path)?).unwrap_or_default();
    let port = server.strip_prefix("https://127.0.0.1:").and_then(|port| port.parse::<u16>().ok());
    match port {
        Some(port) if TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err() => {
            fs::remove_file(path)
        }
        _ => Ok(()),
    }
}

fn is_replaceable(path: &Path) -> io::Result<bool> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES) {
        return Ok(false);
    }
    let bytes = fs::read(path)?;
    Ok(bytes.trim_ascii().is_empty() || server_of_ours(&bytes).is_some())
}

/// It stays ours when `kubectl config` rewrites it, unless that adds a cluster, a user or a context.
fn server_of_ours(bytes: &[u8]) -> Option<String> {
    let documents = kubepatch::load_yaml(bytes).ok()?;
    let [config] = documents.as_slice() else { return None };
    let has_only_ours = |list: &str| config[list][0]["name"] == NAME && config[list][1].is_null();
    let is_ours = ["clusters", "users", "contexts"].into_iter().all(has_only_ours)
        && config["users"][0]["user"]["token"].as_str()?.starts_with(TOKEN_PREFIX);
    config["clusters"][0]["cluster"]["server"].as_str().filter(|_| is_ours).map(str::to_owned)
}
