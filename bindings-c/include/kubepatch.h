/* kubepatch: compute, apply and preview Kubernetes patches with no cluster.
 *
 * Documents, options, answers and errors are JSON in UTF-8.
 *
 * Every function may be called from any thread, and threads may share a schema, a snapshot or a
 * result until one of them frees it. No function keeps a pointer of its caller, or changes an input.
 * A call on a thread with little stack left runs on a temporary stack of its own.
 *
 * Bad input and bugs in kubepatch give an error result. A failed allocation aborts the process.
 */
#ifndef KUBEPATCH_H
#define KUBEPATCH_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `length` bytes, which need not end with a zero. */
typedef struct {
    const char *data;
    size_t length;
} KubepatchText;

/* The kinds that a call knows, and the Kubernetes version that it predicts. It never changes. */
typedef struct KubepatchSchema KubepatchSchema;

/* The other objects of a cluster, which admission reads. It never changes. */
typedef struct KubepatchSnapshot KubepatchSnapshot;

/* An in-memory Kubernetes API for tests, served by a thread of its own. */
typedef struct KubepatchCluster KubepatchCluster;

/* An answer or an error. */
typedef struct KubepatchResult KubepatchResult;

/* Runs an operation on `count` documents. The result is never NULL, and the caller frees it.
 *
 * `schema` may be NULL, for the built-in kinds. `options_json` is an object, such as
 * {"type":"merge"}, or NULL. An operation ignores the options of the others. A `live` object that
 * does not exist yet is the text null.
 *
 * Each operation, with its documents and [options], and its answer:
 *
 *   diff(original, modified) [type, lock, faithful, kind]
 *       The patch.
 *   diff3(original, modified, current) [type, overwrite, lock, faithful, kind]
 *       The patch for `current`.
 *   patch(obj, patch) [type, kind]
 *       The patched object.
 *   overlay(obj, patch) [kind, unkeyedLists]
 *       The object as a person who edits a manifest means it, or null if the patch deletes it.
 *   combine(patches) [type, kind]
 *       One strategic patch. Each of the patches is a document.
 *   patchType(obj) []
 *       "strategic" or "merge": what a server accepts for the kind.
 *   contentType() [type]
 *       The HTTP Content-Type, as a JSON string.
 *   loadYaml(text) []
 *       The list of documents in a YAML text, as kubectl reads them.
 *   dumpYaml(documents) []
 *       The YAML of any number of documents, as a JSON string.
 *   clientSideApply(live, manifest) [faithful, lock]
 *       {patchType, patch, manifest}: what `kubectl apply` sends. A Secret's also has
 *       `masked: true`, as it must stay out of logs.
 *   serverSideApply(live, manifest) [fieldManager, force, subresource, now, validate]
 *   serverCreate(obj) [fieldManager, now, validate]
 *   serverUpdate(live, obj) [fieldManager, subresource, now, validate]
 *   serverPatch(live, patch) [type, fieldManager, subresource, now, validate]
 *       The object that a server would store. With {"validate":false}, a sketch will do.
 *   validate(obj) [kind]
 *       A list of {reason, field, message, path, segments}: why `kubectl create` would be refused.
 *   preview(live, body) [via, type, fieldManager, force, subresource, now, showSecrets]
 *       {changed, needsWrite, needsReplace, changes, conflicts, errors, warnings, object, text}.
 *       A Secret's values are masked everywhere but in `object`.
 *   check(manifests, base, live) [via, fieldManager, force, subresource, namespace, prune, complete, failOn, ignore, showSecrets, helm]
 *       {ok, summary, notes, outcomes, rendered: {text, markdown, github, ...}}. Each document is
 *       an object, a List, YAML text as a JSON string, a file as {"file":name,"text":text}, or a
 *       list of these. `base` and `live` may be the text null.
 *   owners(live) []
 *       A list of {path, segments, manager, operation, subresource}.
 *   extract(live) [fieldManager]
 *       That manager's fields, as a manifest.
 *   migrate(live) [fromManagers, toManager]
 *       The JSON patch from client-side to server-side ownership.
 *
 * The operation "describe" takes nothing, and answers with this table and each option's type.
 */
KubepatchResult *kubepatch_call(const KubepatchSchema *schema, const char *operation,
                                const KubepatchText *documents, size_t count,
                                const char *options_json);

/* The same, in a cluster that has the objects of `snapshot`, which may be NULL. Only the
 * operations that predict a write read it.
 */
KubepatchResult *kubepatch_call_with_snapshot(const KubepatchSchema *schema,
                                              const KubepatchSnapshot *snapshot,
                                              const char *operation, const KubepatchText *documents,
                                              size_t count, const char *options_json);

/* Makes a schema, and stores it in `*made`, or NULL on an error. The caller frees both it and the
 * result, whose answer is {"version":"1.36"}, or has null if no version was chosen.
 *
 *   "builtin"      takes no documents, and gives the built-in kinds.
 *   "fromOpenapi"  takes a cluster's OpenAPI documents, of version 2 or 3.
 *   "withCrds"     takes CustomResourceDefinitions, and adds them to the kinds of `base`.
 *   "withJsonSchemas" takes one object of JSON schemas by "GROUP/VERSION/KIND", and does the same.
 *
 * The first two ignore `base`, and take the options `version`, `featureGates` and
 * `disableAdmissionPlugins`, as in {"version":"1.33","featureGates":{"ImageVolume":true}} or
 * {"disableAdmissionPlugins":["ServiceAccount"]}. A NULL `base` is the built-in schema.
 * The new schema does not need `base` to stay.
 */
KubepatchResult *kubepatch_schema_new(const KubepatchSchema *base, const char *operation,
                                      const KubepatchText *documents, size_t count,
                                      const char *options_json, KubepatchSchema **made);

/* Frees a schema that no call is using. NULL is ignored. */
void kubepatch_schema_free(KubepatchSchema *schema);

/* Makes a snapshot, and stores it in `*made`, or NULL on an error. Each document is an object, an
 * array of them, or a `List`. With {"complete":true} the cluster has no other objects, so a write
 * that needs a missing one is refused. The answer is {"unreadable":[...]}, with a message for each
 * object that was left out.
 */
KubepatchResult *kubepatch_snapshot_new(const KubepatchText *documents, size_t count,
                                        const char *options_json, KubepatchSnapshot **made);

/* Frees a snapshot that no call is using. NULL is ignored. */
void kubepatch_snapshot_free(KubepatchSnapshot *snapshot);

/* Starts a cluster on loopback, and stores it in `*made`, or NULL on an error. It takes the options
 * of the schema "builtin", and "controllers": "none", "basic" or "workloads". The answer is
 * {"url":...,"kubeconfig":...}, with the path of a file. A forked child cannot call it.
 */
KubepatchResult *kubepatch_cluster_new(const char *options_json, KubepatchCluster **made);

/* Does to a cluster what a client cannot. Most operations answer with null.
 *
 *   "seed"           stores the objects of any number of YAML or JSON texts, or none if one fails.
 *   "requests"       lists the latest requests of clients, as {method, path, query, verb, apiGroup,
 *                    resource, subresource, namespace, name, body, code}.
 *   "clearRequests"  forgets them.
 *   "fail"           takes one document, with any of {code, message, times} and of the parts from
 *                    `verb` to `name`, and makes the requests that match fail.
 *   "clearFailures"  lets every request through again.
 *   "routeService"   takes one document, {namespace, name, url}, and says where on loopback the
 *                    webhooks that name this `service` are.
 *   "kubeconfigFor"  takes one document, {user, groups}, and answers with the path of a kubeconfig
 *                    of that user, who may do only what the roles grant.
 */
KubepatchResult *kubepatch_cluster_call(const KubepatchCluster *cluster, const char *operation,
                                        const KubepatchText *documents, size_t count);

/* Stops a cluster that no call is using, and removes its kubeconfig. NULL is ignored. */
void kubepatch_cluster_free(KubepatchCluster *cluster);

/* Whether the result is an answer. NULL counts as an error. */
bool kubepatch_result_ok(const KubepatchResult *result);

/* The answer or the error, which ends with a zero and is valid until the result is freed. Unless
 * `length` is NULL, it receives the number of bytes before the zero. An error has these members:
 *
 *   kind       "syntax", "invalid-value", "limit", "invalid-schema", "unknown-kind",
 *              "unknown-field", "invalid-patch", "missing-merge-key", "unrepresentable",
 *              "conflict", "stale", "rejected", or "internal" for a bug in kubepatch.
 *   message    The place, the problem and its cures, for people.
 *   problem    The message without the cures.
 *   hints      The cures as codes, such as "load-crd", for a binding to spell in its own words.
 *   path       The place, such as ".spec.replicas", or "" if the whole input is at fault.
 *   segments   The steps of the path.
 *   conflicts  A list of {manager, path, segments}.
 *   causes     For a 422, a list like the answer of `validate`.
 *   status     The server's Status, only for a write that a server would refuse.
 *   line       From one, only for text that cannot be read.
 *   document   The position of a document, only if it could not be read.
 */
const char *kubepatch_result_json(const KubepatchResult *result, size_t *length);

/* Frees a result. NULL is ignored. */
void kubepatch_result_free(KubepatchResult *result);

#ifdef __cplusplus
}
#endif

#endif
