"""The known differences. Each rule takes out of two answers only what it explains, so the rest is still compared."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from harness.cluster import CONTENT_TYPES

from .wire import Object, Request, encoded

# An answer's `code`, `warnings`, `body` and `reviews`, and what is `blanked` so far. An event has only a `body`.
Side = Object
Rule = Callable[[Request, Side, Side], bool]
RULES: dict[str, Rule] = {}

# How a real server's message starts or goes on when a library of Go's could not read something.
GO_PARSERS = re.compile(
    "json: cannot unmarshal|invalid character '|unexpected end of JSON|error decoding YAML|json parse error"
    "|strconv.Parse|parsing time|unable to parse requirement|^found '|^invalid (field )?selector|^invalid continue"
    "|cannot restore |cannot convert \\w+ to |unrecognized type: |strict decoding error: yaml: "
    "|^field label .*not supported for |: expected (string|map|list|numeric|boolean), got &"
)
GO_SCHEME = re.compile(
    "is registered for version|unknown conversion|^invalid object type|unexpected GroupVersion"
    "|Object 'Kind' is missing|^the API version in the data|^you requested PartialObjectMetadata"
)
NOT_SERVED = re.compile(r"componentstatuses|.*/(attach|exec|log|portforward|proxy)")
_ROOT, _KINDS = r"/apis/example\.com/v1", "(namespaces/[^/]+/widgets|gadgets)"
MISPLACED = re.compile(
    rf"POST {_ROOT}(/widgets|/{_KINDS}/[^/]+)?|DELETE {_ROOT}/widgets"
    rf"|(PUT|PATCH) {_ROOT}/{_KINDS}|.*{_ROOT}/.*/status/.+"
)
MAX_BODY_BYTES = 3 << 20
BUILD = ("gitVersion", "gitCommit", "gitTreeState", "buildDate", "goVersion", "compiler", "platform")


def excuse(request: Request, theirs: Side, ours: Side) -> Iterator[str]:
    for name, rule in RULES.items():
        if theirs != ours and rule(request, theirs, ours):
            yield name


def known(name: str) -> Callable[[Rule], Rule]:
    return lambda rule: RULES.setdefault(name, rule)


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _message(side: Side) -> str:
    return str(_at(side, "body", "message") or "") if _at(side, "body", "kind") == "Status" else ""


def _causes(side: Side) -> list[Object]:
    return list(_at(side, "body", "details", "causes") or ())


def _adopt(theirs: Object, ours: Object, *keys: str) -> bool:
    """Gives our side their values of these keys. Tells whether that changes it."""
    before = dict(ours)
    for key in keys:
        ours.pop(key, None)
        ours |= {key: theirs[key]} if key in theirs else {}
    return ours != before


def _both(code: int, theirs: Side, ours: Side) -> bool:
    return theirs.get("code") == ours.get("code") == code and bool(_message(theirs) and _message(ours))


def _reworded(pattern: re.Pattern[str], theirs: Side, ours: Side) -> bool:
    if not (_both(theirs.get("code", 0), theirs, ours) and pattern.search(_message(theirs))):
        return False
    if _blames_patch(theirs) and _blames_patch(ours):
        return _adopt_causes(theirs, ours)
    return not _causes(theirs) and _adopt(theirs["body"], ours["body"], "message")


def _blames_patch(side: Side) -> bool:
    return [cause.get("field") for cause in _causes(side)] == ["patch"]


def _rewrite(side: Side, edit: Callable[[str], str]) -> bool:
    """Edits the message of a refusal and those of its causes. Tells whether that changes any."""
    holders = [side["body"], *_causes(side)] if _message(side) else []
    before = [it["message"] for it in holders]
    for holder in holders:
        holder["message"] = edit(holder["message"])
    return before != [it["message"] for it in holders]


@known("a patch that cannot be decoded is not quoted")
def _quoted_patch(_request: Request, theirs: Side, _ours: Side) -> bool:
    quoted = r'(?<=Invalid value: )"(\\.|[^"\\])*": '
    return _blames_patch(theirs) and _rewrite(theirs, lambda text: re.sub(quoted, "", text, count=1))


@known("the words for a body, a selector or a number that cannot be read")
def _parser_words(_request: Request, theirs: Side, ours: Side) -> bool:
    return _reworded(GO_PARSERS, theirs, ours)


@known("the words for a body of another kind or version")
def _scheme_words(_request: Request, theirs: Side, ours: Side) -> bool:
    return _reworded(GO_SCHEME, theirs, ours)


def _cause_kinds(side: Side) -> list[tuple[str, ...]]:
    """Sorted, as a real server finds some by walking a map."""
    return sorted((it.get("field", ""), it.get("reason", ""), it["message"].partition(":")[0]) for it in _causes(side))


def _same_refusal(theirs: Side, ours: Side) -> bool:
    subjects = {_message(side).partition(" is invalid: ")[0] for side in (theirs, ours)}
    return _both(422, theirs, ours) and len(subjects) == 1 and bool(_causes(theirs)) and not _blames_patch(theirs)


def _adopt_causes(theirs: Side, ours: Side) -> bool:
    changed = _adopt(theirs["body"]["details"], ours["body"]["details"], "causes")
    return _adopt(theirs["body"], ours["body"], "message") or changed


@known("a 422 has the same fields and reasons, in other words or another order")
def _cause_words(_request: Request, theirs: Side, ours: Side) -> bool:
    return _same_refusal(theirs, ours) and _cause_kinds(theirs) == _cause_kinds(ours) and _adopt_causes(theirs, ours)


@known("a 422 gives once a cause that a real server repeats")
def _repeated_cause(_request: Request, theirs: Side, ours: Side) -> bool:
    real, own = _cause_kinds(theirs), _cause_kinds(ours)
    is_repeated = set(real) == set(own) and len(real) > len(own)
    return _same_refusal(theirs, ours) and is_repeated and _adopt_causes(theirs, ours)


@known("several warnings or unknown fields come in another order")
def _warning_order(_request: Request, theirs: Side, ours: Side) -> bool:
    def in_order(message: str) -> str:
        start, strict, problems = message.partition("strict decoding error: ")
        return start + strict + ", ".join(sorted(problems.split(", ")))

    if _message(theirs) != _message(ours) and in_order(_message(theirs)) == in_order(_message(ours)):
        return _rewrite(theirs, in_order) | _rewrite(ours, in_order)
    return sorted(theirs.get("warnings", ())) == sorted(ours.get("warnings", ())) and _adopt(theirs, ours, "warnings")


@known("a failed uid precondition does not name etcd's key")
def _storage_error(_request: Request, theirs: Side, ours: Side) -> bool:
    plain = re.sub(r"StorageError: .*AdditionalErrorMsg: ", "", _message(theirs))
    return _both(409, theirs, ours) and plain == _message(ours) and _adopt(theirs["body"], ours["body"], "message")


@known("a failed JSON patch says which operation failed")
def _json_patch(request: Request, theirs: Side, ours: Side) -> bool:
    is_vague = _message(theirs) == "the server rejected our request due to an error in our request"
    is_case = is_vague and request.content_type.endswith("json-patch+json") and "JSON patch" in _message(ours)
    return is_case and _both(422, theirs, ours) and _adopt(theirs["body"], ours["body"], "message", "details")


@known("an apply with several unknown fields names only the first")
def _first_unknown(_request: Request, theirs: Side, ours: Side) -> bool:
    start, _, errors = _message(theirs).partition("errors:\n  ")
    is_one = _message(ours) in (start + error for error in errors.split("\n  "))
    return bool(errors) and is_one and _adopt(theirs["body"], ours["body"], "message")


@known("the words for an apply to a custom resource's scale, which fails on both")
def _custom_scale(_request: Request, theirs: Side, ours: Side) -> bool:
    return _reworded(re.compile("convert CR to an invalid group/version: autoscaling/v1"), theirs, ours)


@known("a faulty Scale of a custom resource is refused for its fault, where a real server names its own scheme")
def _faulty_custom_scale(_request: Request, theirs: Side, ours: Side) -> bool:
    return _reworded(re.compile(r"^no kind is registered for the type v1\.Scale in scheme"), theirs, ours)


@known("a warning tells of a rule that is not checked, such as an admission policy's CEL")
def _unchecked(_request: Request, _theirs: Side, ours: Side) -> bool:
    checked = [it for it in ours.get("warnings", ()) if not it.startswith('299 - "not checked: ')]
    return "warnings" in ours and _adopt({"warnings": checked}, ours, "warnings")


@known("a 406 or 415 lists the formats that are served here")
def _formats(_request: Request, theirs: Side, ours: Side) -> bool:
    if not re.match(
        "406: |415: |only the following media types|the body of the request was in an unknown format", _message(theirs)
    ):
        return False
    is_same_code = _both(theirs["code"], theirs, ours)
    return is_same_code and _adopt(theirs["body"], ours["body"], "message", "details")


@known("a body past the limit gets 413 before its format is looked at")
def _oversized(request: Request, theirs: Side, ours: Side) -> bool:
    is_case = len(request.body or "") > MAX_BODY_BYTES and (theirs.get("code"), ours.get("code")) == (415, 413)
    return is_case and _adopt(theirs, ours, "code", "body")


@known("a path that is not served gets a Status, and not plain text")
def _plain_404(_request: Request, theirs: Side, ours: Side) -> bool:
    is_unserved = _message(ours) == "the server could not find the requested resource"
    return theirs["body"] == "404 page not found\n" and is_unserved and _adopt(theirs, ours, "body")


@known("unreadable DeleteOptions or a watch's unreadable version get 400, and not 500")
def _unclassified(request: Request, theirs: Side, ours: Side) -> bool:
    is_unreadable = GO_PARSERS.search(_message(theirs)) or GO_SCHEME.search(_message(theirs))
    is_case = request.method in ("DELETE", "GET") and (theirs.get("code"), ours.get("code")) == (500, 400)
    return bool(is_case and is_unreadable) and _adopt(theirs, ours, "code", "body")


@known("a body of null gets 400, where Go takes it for an empty object")
def _null_body(request: Request, theirs: Side, ours: Side) -> bool:
    is_refused = ours.get("code") == 400 and _message(ours).endswith("must be an object, not null")
    return request.body == "null" and is_refused and _adopt(theirs, ours, "code", "body")


@known("an apply to a custom resource with a malformed creationTimestamp is refused, and not ignored")
def _timestamp(request: Request, theirs: Side, ours: Side) -> bool:
    is_refused = ours.get("code") == 422 and _message(ours).startswith(".metadata.creationTimestamp: the time is not")
    is_case = is_refused and "apply-patch" in request.content_type and theirs["code"] == 200
    return is_case and _adopt(theirs, ours, "code", "body")


@known("the write that ends an object answers an empty list as a stored one, with null")
def _last_write(request: Request, theirs: Side, ours: Side) -> bool:
    metadata = _at(ours, "body", "metadata") or {}
    if request.method not in ("PUT", "PATCH") or "deletionTimestamp" not in metadata or "finalizers" in metadata:
        return False
    nulls = [key for key, it in ours["body"].items() if it is None and _at(theirs, "body", key) == []]
    return _adopt(theirs["body"], ours["body"], *nulls)


@known("an empty selfLink that is applied to a custom resource is dropped at once, and not only by storage")
def _empty_link(request: Request, theirs: Side, ours: Side) -> bool:
    """So it shows in reviews, and in the answer to the write that ends the object."""
    if "example.com/" not in request.url or '"selfLink":""' not in (request.body or ""):
        return False
    objects = [review["object"] for review in theirs["reviews"]]
    if _at(ours, "body", "metadata", "deletionTimestamp") and not _at(ours, "body", "metadata", "finalizers"):
        objects.append(theirs["body"])
    linked = [it["metadata"] for it in objects if _at(it, "metadata", "selfLink") == ""]
    for metadata in linked:
        del metadata["selfLink"]
    return bool(linked)


@known("the status of a missing Service or validating policy gets 404, where a real server tries to create the object")
def _missing_parent(request: Request, theirs: Side, ours: Side) -> bool:
    is_apply = request.content_type == CONTENT_TYPES["apply"]
    kind = _at(ours, "body", "details", "kind")
    is_created = (kind == "services" and request.method == "PUT") or (
        kind in ("services", "validatingadmissionpolicies") and is_apply
    )
    is_case = is_created and ours["code"] == 404 and request.url.partition("?")[0].endswith("/status")
    # One that is created would change all that follows.
    return is_case and theirs["code"] >= 400 and _adopt(theirs, ours, "code", "body", "warnings", "reviews")


@known("`Accept: application/*` is served")
def _wildcard(request: Request, theirs: Side, ours: Side) -> bool:
    is_case = request.accept == "application/*" and (theirs.get("code"), ours.get("code")) == (406, 200)
    return is_case and _adopt(theirs, ours, "code", "body")


@known("a custom resource refuses a misplaced method, path or `as=` like a built-in kind")
def _custom_routes(request: Request, theirs: Side, ours: Side) -> bool:
    is_misplaced = MISPLACED.fullmatch(f"{request.method} {request.url.partition('?')[0]}")
    is_case = (is_misplaced and ours.get("code") in (404, 405)) or _message(theirs) == "content is not a list"
    is_generic = re.match("the server (could not find|does not allow)|you requested ", _message(ours))
    return bool(is_case and is_generic) and _adopt(theirs, ours, "code", "body")


@known("the 422 for a custom resource of another kind or version has no such cause")
def _custom_type(_request: Request, theirs: Side, ours: Side) -> bool:
    fields = {cause.get("field") for cause in _causes(theirs)}
    is_case = fields <= {"kind", "apiVersion", "metadata.resourceVersion"} and "invalid object type" in _message(ours)
    return is_case and _both(422, theirs, ours) and _adopt(theirs["body"], ours["body"], "message", "details")


@known("a version from the future is answered as by a server with a watch cache")
def _retry(_request: Request, theirs: Side, ours: Side) -> bool:
    return _both(504, theirs, ours) and _adopt(theirs["body"]["details"], ours["body"]["details"], "retryAfterSeconds")


@known("a bookmark lacks the empty fields of its kind")
def _bookmark(_request: Request, theirs: Side, ours: Side) -> bool:
    is_bookmark = "code" not in ours and set(_at(ours, "body", "metadata") or ()) == {"resourceVersion", "annotations"}
    if not is_bookmark or ours["body"].keys() != {"kind", "apiVersion", "metadata"}:
        return False
    # A DaemonSet's is a field that conversion makes an annotation.
    counter = (_at(theirs, "body", "metadata", "annotations") or {}).pop("deprecated.daemonset.template.generation", "")
    empty = [key for key, it in theirs["body"].items() if _is_empty(it)]
    return _adopt(theirs["body"], ours["body"], *empty) or bool(counter)


def _is_empty(value: Any) -> bool:
    return all(map(_is_empty, value.values())) if isinstance(value, dict) else not value


@known("the server's own build and port")
def _identity(request: Request, theirs: Side, ours: Side) -> bool:
    real, own = theirs["body"], ours["body"]
    match request.url:
        case "/version":
            return _adopt(real, own, *BUILD)
        case "/api":
            return _adopt(real, own, "serverAddressByClientCIDRs")
        case "/api/v1/namespaces/default/services/kubernetes":
            return _adopt(real["spec"]["ports"][0], own["spec"]["ports"][0], "targetPort")
    return False


def _listed(side: Side) -> list[Object]:
    """The entries of a document of discovery, to be changed in place."""
    is_discovery = _at(side, "body", "kind") in ("APIGroupList", "APIResourceList")
    entries: list[Object] = side["body"].get("groups") or side["body"]["resources"] if is_discovery else []
    return entries


@known("discovery leaves out what is not served: exec, logs and the like")
def _unserved(_request: Request, theirs: Side, _ours: Side) -> bool:
    entries = _listed(theirs)
    before = len(entries)
    entries[:] = (it for it in entries if not NOT_SERVED.fullmatch(it["name"]))
    return len(entries) < before


@known("discovery has no storageVersionHash")
def _hashes(_request: Request, theirs: Side, _ours: Side) -> bool:
    hashes = [entry.pop("storageVersionHash", None) for entry in _listed(theirs)]
    return any(hashes)


@known("discovery lists groups, resources and verbs in another order")
def _discovery_order(_request: Request, theirs: Side, ours: Side) -> bool:
    real, own = _listed(theirs), _listed(ours)
    differed = real != own
    for entries in (real, own):
        entries.sort(key=lambda entry: entry["name"])
        for entry in entries:
            entry.get("verbs", []).sort()
    return differed and real == own


@known("a review, a token request or a default role has no managedFields")
def _unowned(request: Request, theirs: Side, _ours: Side) -> bool:
    is_default_roles = "bootstrapping" in request.url
    if not is_default_roles and not re.search("(reviews|/token)$", request.url):
        return False
    objects = theirs["body"]["items"] if is_default_roles else [theirs["body"]]
    return any([it.get("metadata", {}).pop("managedFields", None) for it in objects])  # noqa: C419


@known("of several bindings or rules, a review names another or has another order")
def _binding_order(request: Request, theirs: Side, ours: Side) -> bool:
    real, own = (_at(side, "body", "status") for side in (theirs, ours))
    if not (request.url.endswith("reviews") and isinstance(real, dict) and isinstance(own, dict)) or real == own:
        return False
    for rules in (it.get(key) or [] for it in (real, own) for key in ("resourceRules", "nonResourceRules")):
        rules.sort(key=encoded)
    if all(it.get("reason", "").startswith("RBAC: allowed by ") for it in (real, own)):
        _adopt(real, own, "reason")
    return real == own


@known("the missing roles of several bindings are named in another order")
def _missing_roles(_request: Request, theirs: Side, ours: Side) -> bool:
    def in_order(found: re.Match[str]) -> str:
        return str(sorted(found[1].split(", ")))

    for parent, key in (("status", "evaluationError"), ("status", "reason"), (None, "message")):
        real, own = (_at(side, "body", *filter(None, [parent])) for side in (theirs, ours))
        texts = [_at(it, key) for it in (real, own)]
        if all(isinstance(it, str) for it in texts) and texts[0] != texts[1]:
            ordered = {re.sub(r"\[((?:cluster)?role\.rbac[^]]* not found)\]", in_order, it) for it in texts}
            if len(ordered) == 1:
                return _adopt(real, own, key)
    return False


@known("an escalation lists each missing permission on its own")
def _missing_permissions(_request: Request, theirs: Side, ours: Side) -> bool:
    (real, found, _), (own, _, _) = (_message(side).partition("not currently held:") for side in (theirs, ours))
    return bool(found) and real == own and _adopt(theirs["body"], ours["body"], "message")


@known("the words for why a token is refused")
def _token_words(request: Request, theirs: Side, ours: Side) -> bool:
    if not (request.url.endswith("/tokenreviews") and all(_at(it, "body", "status", "error") for it in (theirs, ours))):
        return False
    return _adopt(theirs["body"]["status"], ours["body"]["status"], "error")


@known("the words for a webhook's faulty answer, or a patch of it that does not apply")
def _webhook_words(_request: Request, theirs: Side, ours: Side) -> bool:
    real, own = (
        re.match(r'Internal error occurred: failed calling webhook "[^"]+"', _message(it)) for it in (theirs, ours)
    )
    is_failed_call = real and own and real[0] == own[0]
    is_bad_patch = not real and re.search(r'admission webhook "[^"]+" (gave a patch|cannot patch)', _message(ours))
    is_case = _both(500, theirs, ours) and bool(is_failed_call or is_bad_patch)
    return is_case and _adopt(theirs["body"], ours["body"], "message", "details")


@known("the words of the warning for managedFields that a webhook has spoilt")
def _spoilt_owners(_request: Request, theirs: Side, ours: Side) -> bool:
    def reworded(side: Side, words: str) -> list[str]:
        return ["spoilt" if words in it else it for it in side.get("warnings", ())]

    real, own = (
        reworded(theirs, "was in an invalid state after admission"),
        reworded(ours, "left invalid managedFields"),
    )
    return "spoilt" in real and sorted(real) == sorted(own) and _adopt(theirs, ours, "warnings")


def _edit_reviews(theirs: Side, ours: Side, edit: Callable[[list[Object]], list[Object]]) -> bool:
    """Edits reviews that differ. Tells whether that changes any."""
    if theirs.get("reviews") == ours.get("reviews"):
        return False
    before = encoded([theirs["reviews"], ours["reviews"]])
    for side in (theirs, ours):
        side["reviews"] = edit(side["reviews"])
    return before != encoded([theirs["reviews"], ours["reviews"]])


@known("a review of a Scale has the stored object's metadata and status, and no managedFields")
def _scale_review(request: Request, theirs: Side, ours: Side) -> bool:
    def reduced(review: Object) -> Object:
        review["oldObject"]["metadata"].pop("managedFields", None)
        return review | {"object": review["object"]["spec"]}

    is_scale = request.url.partition("?")[0].endswith("/scale")
    return is_scale and _edit_reviews(theirs, ours, lambda reviews: list(map(reduced, reviews)))


@known("an invalid Scale is refused before any webhook sees it")
def _invalid_scale(_request: Request, theirs: Side, ours: Side) -> bool:
    is_case = ours.get("code") == 422 and _at(ours, "body", "details", "kind") == "Scale" and theirs["code"] >= 400
    is_asked = is_case and (theirs["reviews"] or "resulted in error" in _message(theirs))
    return bool(is_asked) and _adopt(theirs, ours, "code", "body", "warnings", "reviews")


@known("a deletion is reviewed once, with its options as they were given")
def _deletion_review(request: Request, theirs: Side, ours: Side) -> bool:
    def each_once(reviews: list[Object]) -> list[Object]:
        """A real server asks again about a Pod that it has marked and then removes."""
        first: dict[tuple[str, str], Object] = {}
        for review in reviews:
            review["options"].pop("gracePeriodSeconds", None)
            if review["options"].get("preconditions") == {}:
                del review["options"]["preconditions"]
            first.setdefault((review["webhook"], review["oldObject"]["metadata"]["name"]), review)
        return list(first.values())

    return request.method == "DELETE" and _edit_reviews(theirs, ours, each_once)


@known("the objects of a deleted collection are reviewed side by side")
def _collection_review(request: Request, theirs: Side, ours: Side) -> bool:
    def name(review: Object) -> str:
        return str(review["oldObject"]["metadata"]["name"])

    if request.method != "DELETE" or not theirs["reviews"] or "name" in theirs["reviews"][0]:
        return False
    # A real server asks about none after the first that is refused.
    last = max(map(name, theirs["reviews"]))

    def in_order(reviews: list[Object]) -> list[Object]:
        return sorted((it for it in reviews if theirs["code"] == 200 or name(it) <= last), key=name)

    return _edit_reviews(theirs, ours, in_order)


@known("a validating webhook sees no resourceVersion in a new object that was given one")
def _new_version(_request: Request, theirs: Side, ours: Side) -> bool:
    def unversioned(reviews: list[Object]) -> list[Object]:
        for review in reviews:
            if (review["stage"], review["operation"]) == ("validating", "CREATE"):
                review["object"]["metadata"]["resourceVersion"] = False
        return reviews

    return _edit_reviews(theirs, ours, unversioned)


@known("the 422 for an object that a webhook has renamed gives no other cause")
def _renamed(_request: Request, theirs: Side, ours: Side) -> bool:
    own = _causes(ours)
    is_renamed = len(own) == 1 and own[0].get("field") == "metadata.name" and "immutable" in own[0]["message"]
    is_case = is_renamed and _both(422, theirs, ours) and own[0] in _causes(theirs) and bool(ours["reviews"])
    return is_case and _adopt(theirs["body"], ours["body"], "message", "details")


@known("a null or an empty list that a webhook puts in a custom resource's metadata is dropped before the next review")
def _blank_metadata(_request: Request, theirs: Side, ours: Side) -> bool:
    def without_blanks(reviews: list[Object]) -> list[Object]:
        for subject in filter(None, (review["object"] for review in reviews)):
            if "example.com/" in subject["apiVersion"]:
                subject["metadata"] = {key: it for key, it in subject["metadata"].items() if it not in (None, [])}
        return reviews

    return _edit_reviews(theirs, ours, without_blanks)


def blanked_in(reviews: list[Object]) -> Iterator[str]:
    """The uids of the custom resources that have a null or an empty list in their metadata."""
    for subject in filter(None, (review["object"] for review in reviews)):
        if "example.com/" in subject["apiVersion"] and any(it in (None, []) for it in subject["metadata"].values()):
            yield subject["metadata"].get("uid", "")


@known("a blank that a webhook puts in a custom resource's metadata is no change, and is not in the last answer")
def _stored_blank(request: Request, theirs: Side, ours: Side) -> bool:
    real, own = (_at(side, "body", "metadata") or {} for side in (theirs, ours))
    if request.method not in ("PUT", "PATCH") or real.get("uid") not in theirs["blanked"]:
        return False
    keys = [key for key, it in real.items() if it in (None, []) and "deletionTimestamp" in real]
    # Ours must be a version that the object has had already.
    is_unchanged = f": {own.get('resourceVersion')}}}" in real.get("resourceVersion", "")
    return _adopt(real, own, *keys, *["resourceVersion"] * is_unchanged)


# Last, as it needs the reviews to be equal but for the repeats.
@known("a patch that changes nothing gets no webhook called again")
def _idle_patch(_request: Request, theirs: Side, ours: Side) -> bool:
    """A real server takes it for a change, as JSON drops the nanoseconds from the times of managedFields."""
    if len(theirs.get("reviews", ())) <= len(ours.get("reviews", ())):
        return False
    distinct = list({encoded(review): review for review in theirs["reviews"]}.values())
    return distinct == ours["reviews"] and _adopt(ours, theirs, "reviews")
