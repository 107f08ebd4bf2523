/**
 * Computes, applies and previews Kubernetes patches with no cluster. Start at {@link
 * io.kubepatch.Kubepatch}.
 */
package io.kubepatch;
