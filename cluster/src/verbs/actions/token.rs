//! A TokenRequest gives a token for a ServiceAccount, which may be bound to another object.

use std::sync::Arc;

use kubepatch::internal::server::{Decoded, StatusDetails, Time, User, minor_version};
use kubepatch::internal::{Arena, Map, Node, json};
use serde_json::{Value, json};

use super::Asked;
use crate::access::{self, ISSUER, Token, texts};
use crate::registry::Target;
use crate::state::State;
use crate::status::{Result, Status, cause};
use crate::store::{Id, Stored};
use crate::uuid;

const USUAL_SECONDS: i64 = 3600;
const ALLOWED_SECONDS: std::ops::RangeInclusive<i64> = 600..=1 << 32;

pub(super) fn issue(state: &mut State, asked: Asked<'_>) -> Result<String> {
    let Asked { arena, routed, body, .. } = asked;
    let Target { namespace, name, .. } = routed.target;
    let given_name = asked.metadata("name");
    if !given_name.is_empty() && given_name != name {
        let detail = "must match the service account name if specified";
        asked.check(name, vec![cause::invalid("metadata.name", given_name.into(), detail)])?;
    }
    let account = state.existing(routed.target)?;
    let spec = body.part(&["spec"]);
    let seconds = spec.get("expirationSeconds").and_then(Node::as_int).unwrap_or(USUAL_SECONDS);
    if !ALLOWED_SECONDS.contains(&seconds) {
        let detail = match seconds < USUAL_SECONDS {
            true => "may not specify a duration less than 10 minutes",
            false => "may not specify a duration larger than 2^32 seconds",
        };
        asked.check("", vec![cause::invalid("spec.expirationSeconds", seconds.into(), detail)])?;
    }
    let mut audiences = texts(spec, "audiences");
    if audiences.is_empty() {
        audiences.push(ISSUER.to_owned());
    }

    let now = routed.exchange.now;
    let mut claims = Claims::new(&account);
    if let Some(reference) = spec.get_map("boundObjectRef") {
        claims.bind(state, &account, reference)?;
    }
    let spec = spec
        .with(arena, "audiences", arena.list(audiences.iter().map(|it| arena.str(it))))
        .with(arena, "expirationSeconds", seconds);
    let mut random = fastrand::Rng::with_seed(routed.exchange.seed.get());
    let id = uuid::random(&mut random);
    let token = claims.into_token(state, &id, audiences, now, now + seconds);

    let status = arena.map([
        ("token", arena.str(&token)),
        ("expirationTimestamp", arena.str(&Time::from_unix(now + seconds).to_string())),
    ]);
    let answer = body.with(arena, "spec", spec).with(arena, "status", status).edit(
        arena,
        &["metadata"],
        |it| {
            let it = it.with(arena, "name", name).with(arena, "namespace", namespace);
            let it = it.with(arena, "creationTimestamp", arena.str(&routed.exchange.timestamp()));
            match minor_version(&routed.target.served.schema) {
                ..34 => it,
                _ => it.with(arena, "uid", arena.str(&account.uid)),
            }
        },
    );
    Ok(json::write(answer.into()))
}

/// What a token says of its account, and of the object that it is bound to.
struct Claims {
    user: User,
    /// The claim `kubernetes.io`.
    objects: Value,
    bound_uids: Vec<String>,
}

impl Claims {
    fn new(account: &Stored) -> Self {
        let Stored { id, uid, .. } = account;
        let mut user = access::service_account(id.namespace(), id.name());
        user.uid.clone_from(uid);
        Self {
            user: access::among_authenticated(user),
            objects: json!({"namespace": id.namespace(), "serviceaccount": {"name": id.name(), "uid": uid}}),
            bound_uids: vec![uid.clone()],
        }
    }

    fn bind(&mut self, state: &State, account: &Stored, reference: Map<'_>) -> Result<()> {
        let kind = reference.text("kind");
        let object = find_bound(state, account, reference)?;
        self.bound_uids.push(object.uid.clone());
        self.name(&kind.to_lowercase(), object.id.name(), &object.uid);
        if kind != "Pod" {
            return Ok(());
        }
        let arena = &Arena::for_text(object.text.len());
        let spec = object.object(arena).part(&["spec"]);
        if spec.text("serviceAccountName") != account.id.name() {
            let name = json!(account.id.name());
            return Err(Status::bad_request(format!(
                "the Pod does not run as the ServiceAccount {name}"
            )));
        }
        if let Some(name) = spec.get_str("nodeName") {
            let node = state.store.get(&Id::new("nodes", "", name));
            self.name("node", name, node.as_ref().map_or("", |node| &node.uid));
        }
        Ok(())
    }

    /// `noun` is `pod`, `node` or `secret`. `uid` is empty for a Pod's node that does not exist.
    fn name(&mut self, noun: &str, name: &str, uid: &str) {
        for (key, value) in [("name", name), ("uid", uid)].into_iter().filter(|it| !it.1.is_empty())
        {
            self.objects[noun][key] = value.into();
            if noun != "secret" {
                self.add_extra(&format!("{noun}-{key}"), value.to_owned());
            }
        }
    }

    fn add_extra(&mut self, key: &str, value: String) {
        self.user.extra.insert(format!("authentication.kubernetes.io/{key}"), vec![value]);
    }

    fn into_token(
        mut self,
        state: &mut State,
        id: &str,
        audiences: Vec<String>,
        now: i64,
        expires: i64,
    ) -> String {
        self.add_extra("credential-id", format!("JTI={id}"));
        let Self { user, objects, bound_uids } = self;
        let claims = json!({
            "aud": audiences,
            "exp": expires,
            "iat": now,
            "iss": ISSUER,
            "jti": id,
            "kubernetes.io": objects,
            "nbf": now,
            "sub": user.name,
        });
        state.tokens.issue_with_claims(Token { user, audiences, expires, bound_uids }, &claims, now)
    }
}

fn find_bound(state: &State, account: &Stored, reference: Map<'_>) -> Result<Arc<Stored>> {
    let kind = reference.text("kind");
    let name = reference.text("name");
    let (collection, namespace) = match kind {
        _ if reference.text("apiVersion").contains('/') => ("", ""),
        "Pod" => ("pods", account.id.namespace()),
        "Secret" => ("secrets", account.id.namespace()),
        "Node" => ("nodes", ""),
        _ => ("", ""),
    };
    if collection.is_empty() {
        return Err(Status::bad_request("a token can be bound only to a Pod, a Secret or a Node"));
    }
    let served = &state.registry.builtin(collection);
    let object = state.existing(Target { served, namespace, name, subresource: "" })?;
    if reference.get_str("uid").is_some_and(|uid| uid != object.uid) {
        let why = "its uid is not that of the boundObjectRef";
        let message = format!("Operation cannot be fulfilled on {kind} {}: {why}", json!(name));
        let details = StatusDetails { name: name.into(), kind: kind.into(), ..Default::default() };
        return Err(Status::new(409, message).with_details(details));
    }
    Ok(object)
}
