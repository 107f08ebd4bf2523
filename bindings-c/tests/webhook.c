/* Starts a cluster, seeds it with the first argument, and routes a service as the second says. It
 * prints the cluster's address, and serves until its input ends.
 */
#include <kubepatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void call(const KubepatchCluster *cluster, const char *operation, const char *document) {
    KubepatchText text = {document, strlen(document)};
    KubepatchResult *result = kubepatch_cluster_call(cluster, operation, &text, 1);
    if (!kubepatch_result_ok(result)) {
        fprintf(stderr, "%s: %s\n", operation, kubepatch_result_json(result, NULL));
        exit(EXIT_FAILURE);
    }
    kubepatch_result_free(result);
}

int main(int argc, char **argv) {
    if (argc != 3) abort();
    KubepatchCluster *cluster;
    KubepatchResult *started = kubepatch_cluster_new(NULL, &cluster);
    if (!cluster) abort();
    call(cluster, "seed", argv[1]);
    call(cluster, "routeService", argv[2]);
    puts(kubepatch_result_json(started, NULL));
    fflush(stdout);
    while (getchar() != EOF) continue;
    kubepatch_result_free(started);
    kubepatch_cluster_free(cluster);
    return EXIT_SUCCESS;
}
