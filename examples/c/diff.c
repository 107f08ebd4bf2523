/* Prints the strategic merge patch between two manifests: diff OLD.yaml NEW.yaml */
#include <kubepatch.h>
#include <stdio.h>
#include <stdlib.h>

static KubepatchText text_of(const KubepatchResult *result) {
    KubepatchText text;
    text.data = kubepatch_result_json(result, &text.length);
    return text;
}

/* Makes a call, and ends the program on an error. */
static KubepatchResult *call(const char *operation, const KubepatchText *documents, size_t count,
                             const char *options) {
    KubepatchResult *result = kubepatch_call(NULL, operation, documents, count, options);
    if (!kubepatch_result_ok(result)) {
        fprintf(stderr, "%s\n", text_of(result).data);
        exit(EXIT_FAILURE);
    }
    return result;
}

/* The list of documents in a YAML file, as JSON. */
static KubepatchResult *load(const char *path) {
    static char bytes[3 << 20]; /* A server accepts no more. */
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    KubepatchText yaml = {bytes, fread(bytes, 1, sizeof bytes, file)};
    if (!feof(file)) {
        fprintf(stderr, "%s: too long, or not readable\n", path);
        exit(EXIT_FAILURE);
    }
    fclose(file);

    return call("loadYaml", &yaml, 1, NULL);
}

/* A list of one item without its brackets, so that this program needs no JSON library. */
static KubepatchText only_item(const KubepatchResult *list) {
    KubepatchText text = text_of(list);
    return (KubepatchText){text.data + 1, text.length - 2};
}

int main(int count, char **arguments) {
    if (count != 3) {
        fprintf(stderr, "usage: %s OLD.yaml NEW.yaml\n", arguments[0]);
        return EXIT_FAILURE;
    }
    KubepatchResult *original = load(arguments[1]), *modified = load(arguments[2]);
    KubepatchText versions[] = {only_item(original), only_item(modified)};
    KubepatchResult *patch = call("diff", versions, 2, NULL);
    puts(text_of(patch).data);

    kubepatch_result_free(patch);
    kubepatch_result_free(modified);
    kubepatch_result_free(original);
    return EXIT_SUCCESS;
}
