/* Times one diff through the C library, and prints the figures as JSON: bench ORIGINAL MODIFIED */
#include <kubepatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 7, CALLS = 5000, MOST_BYTES = 1 << 20 };

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int count, char **paths) {
    static char bytes[2][MOST_BYTES];
    KubepatchText documents[2];
    for (int i = 0; i < 2; i++) {
        FILE *file = count == 3 ? fopen(paths[i + 1], "rb") : NULL;
        if (!file) return EXIT_FAILURE;
        documents[i] = (KubepatchText){bytes[i], fread(bytes[i], 1, MOST_BYTES, file)};
        fclose(file);
    }

    double micros[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        clock_t start = clock();
        for (int i = 0; i < CALLS; i++) {
            kubepatch_result_free(kubepatch_call(NULL, "diff", documents, 2, NULL));
        }
        micros[batch] = (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC / CALLS;
    }
    qsort(micros, BATCHES, sizeof *micros, ascending);

    KubepatchResult *patch = kubepatch_call(NULL, "diff", documents, 2, NULL);
    printf("{\"patch\":%s,\"micros\":{\"text\":%.2f}}\n", kubepatch_result_json(patch, NULL),
           micros[BATCHES / 2]);
    kubepatch_result_free(patch);
    return EXIT_SUCCESS;
}
