/* The promises of the header. This is compiled as C and as C++. */
#include <kubepatch.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, __LINE__, #condition)
#define ANSWERS(result, part) expect(result, true, part, __LINE__)
#define FAILS(result, part) expect(result, false, part, __LINE__)

static const char MERGE[] = "{\"type\":\"merge\"}";
static const char CRD[] =
    "{\"apiVersion\":\"apiextensions.k8s.io/v1\",\"kind\":\"CustomResourceDefinition\","
    "\"metadata\":{\"name\":\"widgets.example.test\"},\"spec\":{\"group\":\"example.test\","
    "\"scope\":\"Cluster\",\"names\":{\"kind\":\"Widget\",\"plural\":\"widgets\"},\"versions\":["
    "{\"name\":\"v1\",\"served\":true,\"storage\":true,\"schema\":{\"openAPIV3Schema\":"
    "{\"type\":\"object\",\"properties\":{\"size\":{\"type\":\"integer\",\"default\":7}}}}}]}}";
static const char WIDGET[] =
    "{\"apiVersion\":\"example.test/v1\",\"kind\":\"Widget\",\"metadata\":{\"name\":\"w\"}}";

static void check(bool holds, int line, const char *what) {
    if (!holds) {
        fprintf(stderr, "api.c:%d: %s\n", line, what);
        exit(EXIT_FAILURE);
    }
}

static void expect(KubepatchResult *result, bool ok, const char *part, int line) {
    size_t length;
    const char *json = kubepatch_result_json(result, &length);
    check(kubepatch_result_ok(result) == ok && strstr(json, part) && strlen(json) == length, line,
          json);
    kubepatch_result_free(result);
}

static KubepatchText text(const char *string) {
    KubepatchText result = {string, strlen(string)};
    return result;
}

static KubepatchResult *call(const char *operation, const char *first, const char *second,
                             const char *options) {
    KubepatchText documents[] = {text(first), text(second)};
    return kubepatch_call(NULL, operation, documents, 2, options);
}

static void bad_arguments_are_errors(void) {
    KubepatchText missing[] = {text("{}"), {NULL, 0}}, endless[] = {text("{}"), {"{}", SIZE_MAX}};
    FAILS(kubepatch_call(NULL, NULL, NULL, 0, NULL), "the operation must not be a null pointer");
    FAILS(kubepatch_call(NULL, "diff", NULL, 2, NULL), "the documents must not be a null pointer");
    FAILS(kubepatch_call(NULL, "diff", missing, 2, NULL), "\"document\":1");
    FAILS(kubepatch_call(NULL, "diff", endless, 2, NULL), "\"kind\":\"limit\"");
    FAILS(kubepatch_call(NULL, "diff", missing, 1, NULL), "but got 1");
    FAILS(kubepatch_schema_new(NULL, "builtin", NULL, 0, NULL, NULL), "null pointer");
    FAILS(call("dif", "{}", "{}", NULL), "there is no operation");
    FAILS(call("diff\xff", "{}", "{}", NULL), "UTF-8");
    FAILS(call("diff", "{}", "{\"a\":\"\xff\"}", MERGE), "UTF-8");
    FAILS(call("diff", "{}", "{}", "{\"kind\":\"\xff\"}"), "UTF-8");
    FAILS(call("diff", "{}", "{}", "{\"forse\":true}"), "there is no option");
    FAILS(call("diff", "{", "{}", MERGE), "\"kind\":\"syntax\"");
    FAILS(call("serverUpdate", "null", "{", "{\"fieldManager\":\"ci\"}"), "\"code\":400");
    FAILS(NULL, "the result must not be a null pointer");
    kubepatch_schema_free(NULL);
}

static void texts_need_no_zero_and_are_not_kept(void) {
    char *modified = (char *)malloc(9);
    memcpy(modified, "{\"a\":\"b\"}", 9);
    KubepatchText documents[] = {{"{}ignored", 2}, {modified, 9}};
    KubepatchResult *result = kubepatch_call(NULL, "diff", documents, 2, MERGE);
    memset(modified, 0, 9);
    free(modified);
    CHECK(strcmp(kubepatch_result_json(result, NULL), "{\"a\":\"b\"}") == 0);
    kubepatch_result_free(result);
    ANSWERS(call("diff", "{}", "{\"a\":\"\\u0000\"}", MERGE), "{\"a\":\"\\u0000\"}");
}

static KubepatchResult *create_widget(const KubepatchSchema *schema) {
    KubepatchText widget = text(WIDGET);
    return kubepatch_call(schema, "serverCreate", &widget, 1, "{\"fieldManager\":\"ci\"}");
}

static void *create_widgets(void *schema) {
    for (int i = 0; i < 50; i++) ANSWERS(create_widget((KubepatchSchema *)schema), "\"size\":7");
    return NULL;
}

static void a_schema_outlives_its_base_and_serves_threads(void) {
    KubepatchSchema *base, *schema;
    KubepatchText crd = text(CRD);
    ANSWERS(kubepatch_schema_new(NULL, "builtin", NULL, 0, "{\"version\":\"v1.36.2\"}", &base),
            "{\"version\":\"1.36\"}");
    schema = base;
    FAILS(kubepatch_schema_new(NULL, "fromOpenapi", &crd, 1, NULL, &schema), "invalid-schema");
    CHECK(schema == NULL);
    ANSWERS(kubepatch_schema_new(base, "withCrds", &crd, 1, NULL, &schema), "1.36");
    kubepatch_schema_free(base);

    pthread_t threads[8];
    for (int i = 0; i < 8; i++) CHECK(!pthread_create(&threads[i], NULL, create_widgets, schema));
    for (int i = 0; i < 8; i++) CHECK(!pthread_join(threads[i], NULL));
    kubepatch_schema_free(schema);
    FAILS(create_widget(NULL), "\"hints\":[\"load-crd\"");
}

static void a_complete_snapshot_refuses_a_missing_namespace(void) {
    static const char BY_CI[] = "{\"fieldManager\":\"ci\"}";
    KubepatchText objects[] = {text("{\"kind\":\"Namespace\"}"), text("{")};
    KubepatchText map = text("{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\","
                             "\"metadata\":{\"name\":\"a\",\"namespace\":\"shop\"}}");
    KubepatchSnapshot *snapshot;
    FAILS(kubepatch_snapshot_new(objects, 2, NULL, &snapshot), "\"document\":1");
    FAILS(kubepatch_snapshot_new(objects, 1, "{\"compleet\":true}", &snapshot), "no option");
    ANSWERS(kubepatch_call_with_snapshot(NULL, snapshot, "serverCreate", &map, 1, BY_CI), "shop");
    kubepatch_snapshot_free(snapshot);

    ANSWERS(kubepatch_snapshot_new(objects, 1, "{\"complete\":true}", &snapshot), "no apiVersion");
    FAILS(kubepatch_call_with_snapshot(NULL, snapshot, "serverCreate", &map, 1, BY_CI), ":404");
    kubepatch_snapshot_free(snapshot);
}

static void nest(char *out, int levels, const char *leaf) {
    *out = '\0';
    for (int i = 0; i < levels; i++) strcat(out, "{\"a\":");
    strcat(out, leaf);
    for (int i = 0; i < levels; i++) strcat(out, "}");
}

static void *use_the_deepest_input(void *unused) {
    char original[1000], modified[1000];
    nest(original, 128, "1");
    nest(modified, 128, "2");
    ANSWERS(call("diff", original, modified, MERGE), modified);
    ANSWERS(call("patch", original, modified, MERGE), modified);
    KubepatchText yaml = text(modified);
    ANSWERS(kubepatch_call(NULL, "loadYaml", &yaml, 1, NULL), modified);
    nest(modified, 129, "2");
    FAILS(call("diff", original, modified, MERGE), "\"kind\":\"limit\"");
    return unused;
}

static void a_small_stack_is_enough(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(!pthread_attr_init(&attributes));
    /* Some platforms allow no stack as small as the first. */
    CHECK(!pthread_attr_setstacksize(&attributes, 32 << 10) ||
          !pthread_attr_setstacksize(&attributes, 128 << 10));
    CHECK(!pthread_create(&thread, &attributes, use_the_deepest_input, NULL));
    CHECK(!pthread_join(thread, NULL));
    pthread_attr_destroy(&attributes);
}

static void a_cluster_starts_and_stops(void) {
    KubepatchText manifests[] = {text(WIDGET), text(CRD), text("a: [")};
    KubepatchText failure = text("{\"code\":200}");
    KubepatchCluster *cluster;
    FAILS(kubepatch_cluster_new(NULL, NULL), "null pointer");
    FAILS(kubepatch_cluster_new("{\"version\":\"1.20\"}", &cluster), "1.31");
    FAILS(kubepatch_cluster_call(cluster, "requests", NULL, 0), "null pointer");
    kubepatch_cluster_free(cluster);

    ANSWERS(kubepatch_cluster_new(NULL, &cluster), "\"url\":\"https://127.0.0.1:");
    FAILS(kubepatch_cluster_call(cluster, "seed", manifests, 3), "\"document\":2");
    FAILS(kubepatch_cluster_call(cluster, "seed", manifests, 1), "\"code\":404");
    ANSWERS(kubepatch_cluster_call(cluster, "seed", manifests, 2), "null");
    ANSWERS(kubepatch_cluster_call(cluster, "requests", NULL, 0), "[]");
    FAILS(kubepatch_cluster_call(cluster, "fail", &failure, 1), "400 to 599");
    FAILS(kubepatch_cluster_call(cluster, "diff", NULL, 0), "clearFailures");
    kubepatch_cluster_free(cluster);
}

int main(void) {
    bad_arguments_are_errors();
    texts_need_no_zero_and_are_not_kept();
    a_schema_outlives_its_base_and_serves_threads();
    a_complete_snapshot_refuses_a_missing_namespace();
    a_small_stack_is_enough();
    a_cluster_starts_and_stops();
    return EXIT_SUCCESS;
}
