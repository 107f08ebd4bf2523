/* Makes the calls on standard input, and prints each result on a line, after "ok" or "error".
 *
 * A call is a line with its operation and its number of documents. Then come its options, its CRD
 * (empty for none) and its documents, each as a length, a colon and the bytes.
 */
#include <kubepatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DOCUMENTS = 3 };

/* Only a C string gets a zero, so that a memory checker sees a read past any other text. */
static KubepatchText read_text(bool with_zero) {
    size_t length;
    if (scanf("%zu:", &length) != 1) abort();
    char *data = calloc(length + (with_zero || length == 0), 1);
    if (!data || fread(data, 1, length, stdin) != length) abort();
    return (KubepatchText){data, length};
}

int main(int argc, char **argv) {
    /* The writes were recorded on this release. The patches have the kinds of every release. */
    if (argc != 2) abort();
    const char *release = argv[1];
    KubepatchSchema *recorded;
    kubepatch_result_free(kubepatch_schema_new(NULL, "builtin", NULL, 0, release, &recorded));
    if (!recorded) abort();
    char operation[32];
    size_t count;
    while (scanf("%31s %zu", operation, &count) == 2) {
        if (count > MOST_DOCUMENTS) abort();
        KubepatchText options = read_text(true);
        KubepatchText crd = read_text(false);
        KubepatchText documents[MOST_DOCUMENTS];
        for (size_t i = 0; i < count; i++) documents[i] = read_text(false);

        const KubepatchSchema *base = strstr(operation, "server") ? recorded : NULL;
        KubepatchSchema *schema = NULL;
        if (crd.length > 0) {
            kubepatch_result_free(kubepatch_schema_new(base, "withCrds", &crd, 1, NULL, &schema));
            if (!schema) abort();
        }
        KubepatchResult *result =
            kubepatch_call(schema ? schema : base, operation, documents, count, options.data);

        /* The result must need none of these. */
        kubepatch_schema_free(schema);
        for (size_t i = 0; i < count; i++) free((void *)documents[i].data);
        free((void *)crd.data);
        free((void *)options.data);

        const char *outcome = kubepatch_result_ok(result) ? "ok" : "error";
        printf("%s %s\n", outcome, kubepatch_result_json(result, NULL));
        kubepatch_result_free(result);
    }
    kubepatch_schema_free(recorded);
    return EXIT_SUCCESS;
}
