//! The stand-in for kube-apiserver: the in-memory server, with no controllers.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result, bail};
use kubepatch::Release;
use kubepatch::internal::call::schemas;
use kubepatch::internal::server::is_default_admission_plugin;
use kubepatch::internal::{Arena, Node, json};
use kubepatch_cluster::call::Certificates;
use kubepatch_cluster::{Cluster, Controllers};

use super::SETTINGS;
use super::flags::{Flag, Flags};
use crate::output::printable;
use crate::schema::feature_gate;

/// These flags, and those that begin so, change no answer. They are about storage, logs, load, TLS,
/// and programs that do not run here.
const WITHOUT_EFFECT: &[&str] = &[
    "advertise-address",
    "alsologtostderr",
    "apiserver-count",
    "audit-",
    "bind-network",
    "contention-profiling",
    "default-watch-cache-size",
    "delete-collection-workers",
    "disable-http2",
    "enable-aggregator-routing",
    "enable-priority-and-fairness",
    "encryption-provider-config",
    "endpoint-reconciler-type",
    "etcd-",
    "event-ttl",
    "external-hostname",
    "goaway-chance",
    "http2-",
    "insecure-",
    "kubelet-",
    "log-",
    "logging-",
    "logtostderr",
    "max-connection-bytes-per-sec",
    "max-mutating-requests-inflight",
    "max-requests-inflight",
    "min-request-timeout",
    "permit-",
    "profiling",
    "proxy-client-",
    "request-timeout",
    "service-account-issuer",
    "service-account-key-file",
    "service-account-signing-key-file",
    "shutdown-",
    "stderrthreshold",
    "storage-",
    "tls-cipher-suites",
    "tls-min-version",
    "tracing-config-file",
    "vmodule",
    "watch-cache",
];

/// Flags that are modelled with this one value.
const FIXED: &[(&str, &str)] = &[
    ("allow-privileged", "true"),
    ("anonymous-auth", "true"),
    ("default-not-ready-toleration-seconds", "300"),
    ("default-unreachable-toleration-seconds", "300"),
    ("enable-garbage-collector", "true"),
    ("service-node-port-range", "30000-32767"),
];

pub fn run(mut flags: Flags, program: &Path) -> Result<()> {
    let mut builder =
        Cluster::builder().release(&release(&mut flags, program)?).controllers(Controllers::None);
    if let Some(range) = flags.take("service-cluster-ip-range") {
        builder = builder.service_range(&range).context("--service-cluster-ip-range")?;
    }
    for setting in flags.take_list("runtime-config") {
        builder = builder.runtime_config(&setting).context("--runtime-config")?;
    }
    for name in flags.take_list("enable-admission-plugins") {
        match name.as_str() {
            "OwnerReferencesPermissionEnforcement" => builder = builder.enforce_owner_permissions(),
            // The first only judges kubelets, and NamespaceLifecycle does the work of the second.
            "NodeRestriction" | "NamespaceExists" => {}
            _ if is_default_admission_plugin(&name) => {}
            _ => bail!("--enable-admission-plugins: {} is not modelled", printable(&name)),
        }
    }
    // The Node authorizer only judges kubelets, and none runs.
    let mut modes = flags.take_list("authorization-mode");
    modes.retain(|mode| mode != "Node");
    match modes.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["RBAC"] => {}
        [] | ["AlwaysAllow"] | ["RBAC", "AlwaysAllow"] => builder = builder.always_allow(),
        _ => bail!("--authorization-mode: only RBAC and AlwaysAllow are modelled"),
    }
    let address = address(&mut flags)?;
    let certificates = certificates(&mut flags)?;
    flags.into_rest().iter().try_for_each(check_harmless)?;

    let server = builder.build().listen_with(address, &certificates);
    let _server = server.with_context(|| format!("cannot serve on {address}"))?;
    // SIGTERM ends the process as it is, since there is nothing to save.
    loop {
        std::thread::park();
    }
}

/// That of `kubepatch envtest`, with the suite's own flags over it.
fn release(flags: &mut Flags, program: &Path) -> Result<Release> {
    let settings = match fs::read(program.with_file_name(SETTINGS)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => b"null".to_vec(),
        other => other.context(SETTINGS)?,
    };
    let arena = &Arena::new();
    let settings = json::parse_bytes_like(arena, &settings, Node::Null);
    let mut release = settings.and_then(schemas::release).context(SETTINGS)?;
    for setting in flags.take_list("feature-gates") {
        // A gate may name its component.
        let (name, enabled) = feature_gate(setting.trim_start_matches("kube:"))?;
        release = release.feature_gate(name, enabled).context("--feature-gates")?;
    }
    for name in flags.take_list("disable-admission-plugins") {
        release = release.disable_admission_plugin(&name).context("--disable-admission-plugins")?;
    }
    Ok(release)
}

fn address(flags: &mut Flags) -> Result<SocketAddr> {
    let port = flags.take("secure-port").and_then(|port| port.parse().ok());
    let port = port.context("--secure-port must be a port")?;
    let ip: Option<IpAddr> = match flags.take("bind-address") {
        Some(ip) => ip.parse().ok(),
        None => Some(Ipv4Addr::LOCALHOST.into()),
    };
    let ip = ip.filter(IpAddr::is_loopback);
    Ok(SocketAddr::new(ip.context("--bind-address must be on loopback, as 127.0.0.1 is")?, port))
}

fn certificates(flags: &mut Flags) -> Result<Certificates> {
    let folder = flags.take("cert-dir").map(PathBuf::from);
    let mut read = |flag: &str, usual_name: &str| {
        let usual = folder.as_ref().map(|folder| folder.join(usual_name));
        let path = flags.take(flag).map(PathBuf::from).or(usual);
        read_file(&path.with_context(|| format!("give --cert-dir or --{flag}"))?)
    };
    Ok(Certificates {
        chain: read("tls-cert-file", "apiserver.crt")?,
        key: read("tls-private-key-file", "apiserver.key")?,
        client_authority: flags
            .take("client-ca-file")
            .map(|it| read_file(it.as_ref()))
            .transpose()?,
    })
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", printable(&path.to_string_lossy())))
}

/// A suite would pass for the wrong reason if a flag that it relies on were passed over.
fn check_harmless(Flag { name, value }: &Flag) -> Result<()> {
    if name == "v" || WITHOUT_EFFECT.iter().any(|start| name.starts_with(start)) {
        return Ok(());
    }
    match FIXED.iter().find(|(fixed, _)| fixed == name) {
        Some((_, modelled)) if modelled == value => Ok(()),
        Some((_, modelled)) => bail!("--{name}: only {modelled} is modelled"),
        None => bail!("--{} is not modelled, and may change the answers", printable(name)),
    }
}
