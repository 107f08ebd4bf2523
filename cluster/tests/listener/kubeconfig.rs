//! What writing a kubeconfig replaces, and what it leaves alone.

use std::fs;
use std::io::ErrorKind;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::server;

/// The kubeconfig of another server, edited and written anew as `kubectl config` does.
fn edited(edit: impl FnOnce(&mut Value)) -> String {
    let mut config = kubepatch::load_yaml(server().kubeconfig()).unwrap().remove(0);
    edit(&mut config);
    config.to_string()
}

#[test]
fn an_empty_file_or_an_earlier_kubeconfig_is_replaced() {
    let (server, folder) = (server(), TempDir::new().unwrap());
    let path = folder.path().join("config");
    let in_shop = edited(|config| config["contexts"][0]["context"]["namespace"] = json!("shop"));
    for earlier in ["", "\n", crate::server().kubeconfig(), &in_shop] {
        fs::write(&path, earlier).unwrap();
        server.write_kubeconfig(&path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), server.kubeconfig());
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn any_other_file_is_kept() {
    let (server, folder) = (server(), TempDir::new().unwrap());
    let path = folder.path().join("config");
    let with_another = |list: &str| {
        edited(|config| config[list].as_array_mut().unwrap().push(json!({"name": "production"})))
    };
    for precious in [
        with_another("clusters"),
        with_another("users"),
        with_another("contexts"),
        edited(|config| config["users"][0]["user"]["token"] = json!("secret")),
        format!("{}---\nkind: Secret\n", server.kubeconfig()),
        "# notes\n".to_owned(),
        "not: [yaml".to_owned(),
    ] {
        fs::write(&path, &precious).unwrap();
        assert_eq!(server.write_kubeconfig(&path).unwrap_err().kind(), ErrorKind::AlreadyExists);
        assert_eq!(fs::read_to_string(&path).unwrap(), precious);
    }
    assert_eq!(server.write_kubeconfig(&folder).unwrap_err().kind(), ErrorKind::AlreadyExists);
    let in_no_folder = folder.path().join("missing/config");
    assert_eq!(server.write_kubeconfig(in_no_folder).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
#[cfg(unix)]
fn the_file_is_private_and_links_and_special_files_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (server, folder) = (server(), TempDir::new().unwrap());
    let [new, empty, link, socket] =
        ["new", "empty", "link", "socket"].map(|name| folder.path().join(name));
    fs::write(&empty, "").unwrap();
    fs::set_permissions(&empty, fs::Permissions::from_mode(0o666)).unwrap();
    symlink(&empty, &link).unwrap();
    for (path, file) in [(&new, &new), (&link, &empty)] {
        server.write_kubeconfig(path).unwrap();
        assert_eq!(fs::read_to_string(file).unwrap(), server.kubeconfig());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert!(link.is_symlink());
    // It has no length, as /dev/null has none.
    let _bound = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    assert_eq!(server.write_kubeconfig(&socket).unwrap_err().kind(), ErrorKind::AlreadyExists);
}
