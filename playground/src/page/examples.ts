import dnsModified from "../../examples/dns.modified.yaml";
import dnsOriginal from "../../examples/dns.original.yaml";
import proxyLive from "../../examples/kube-proxy.live.yaml";
import proxyManifest from "../../examples/kube-proxy.manifest.yaml";
import securityBase from "../../examples/pod-security.base.yaml";
import securityManifests from "../../examples/pod-security.manifests.yaml";
import staleLive from "../../examples/stale.live.yaml";
import staleManifest from "../../examples/stale.manifest.yaml";
import tolerationObject from "../../examples/toleration.object.yaml";
import tolerationPatch from "../../examples/toleration.patch.yaml";
import type { Question } from "../question.js";

export interface Example {
  readonly title: string;
  readonly story: string;
  readonly question: Omit<Question, "release">;
}

/** The page opens on the first, and each job starts with the first of its own. */
export const EXAMPLES: readonly [Example, ...Example[]] = [
  {
    title: "53/TCP beside 53/UDP",
    story:
      "You add a UDP port beside a TCP one. Kubernetes’ own diff knows a port by its number alone, so the new port is lost, with no error.",
    question: { job: "diff", texts: { original: dnsOriginal, modified: dnsModified } },
  },
  {
    title: "A lost toleration",
    story:
      "This patch seems to add a toleration. Tolerations have no merge key, so it replaces them all.",
    question: { job: "patch", texts: { object: tolerationObject, patch: tolerationPatch } },
  },
  {
    title: "The kube-proxy conflict",
    story:
      "kubeadm created kube-proxy, and somebody set its image by hand. Now your deploy tool applies over both. Try the Force switch.",
    question: {
      job: "preview",
      texts: { live: proxyLive, manifest: proxyManifest },
      fieldManager: "deployer",
    },
  },
  {
    title: "A stale replace",
    story:
      "You read version 41, and an operator wrote 42 before you replaced it. Change 41 to 42 to see what the refusal saved.",
    question: {
      job: "preview",
      texts: { live: staleLive, manifest: staleManifest },
      via: "update",
      fieldManager: "deployer",
    },
  },
  {
    title: "Pods that Pod Security refuses",
    story:
      "kubectl apply accepts this Deployment, and then none of its new Pods can be created. Try privileged: false.",
    question: { job: "check", texts: { manifests: securityManifests, base: securityBase } },
  },
];
