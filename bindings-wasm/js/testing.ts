// `kubepatch/testing`: an in-memory Kubernetes API, for Node.

import { dumpYaml, type JsonValue, loadYaml, type ReleaseOptions } from "kubepatch";
import type * as glue from "#testing-glue";
import { decode } from "./decode.js";
import { newCluster, withPatchErrors } from "./testing/engine.js";
import { removeKubeconfig, writeKubeconfig, writeKubeconfigBeside } from "./testing/kubeconfig.js";
import { type Addresses, Listener } from "./testing/listener.js";
import { isBytes } from "./values.js";

/** What a request does, in the words of RBAC. */
export type Verb =
  "get" | "list" | "watch" | "create" | "update" | "patch" | "delete" | "deletecollection";

/** A client's request, and the code of its answer. A part that it does not have is empty. */
export interface SeenRequest {
  readonly method: string;
  readonly path: string;
  readonly query: string;
  readonly verb: Verb | "";
  readonly apiGroup: string;
  /** The plural, as in `"deployments"`. */
  readonly resource: string;
  readonly subresource: string;
  readonly namespace: string;
  /** The name in the URL, or in the body of a create. */
  readonly name: string;
  /** The object or the patch, whatever its format was, or `null`. */
  readonly body: JsonValue;
  readonly code: number;
}

type Matched = "verb" | "apiGroup" | "resource" | "subresource" | "namespace" | "name";

/** Which requests fail, and how. A part that is left out matches every request. */
export interface Failure extends Partial<Pick<SeenRequest, Matched>> {
  /** From 400 to 599. The default is 500. */
  readonly code?: number;
  /** The message of the `Status`. */
  readonly message?: string;
  /** How many requests fail. The default is all, until `clearFailures`. */
  readonly times?: number;
}

/** How a cluster starts. */
export interface ClusterOptions extends ReleaseOptions {
  /**
   * With `"none"`, nothing collects garbage or empties namespaces, as under envtest. With
   * `"workloads"`, Deployments and the like also get their Pods and status.
   */
  controllers?: "none" | "basic" | "workloads" | undefined;
}

/** YAML or JSON text, a file's bytes, an object, or a list of these. */
export type Manifest = string | Uint8Array | object | readonly Manifest[];

/**
 * A Kubernetes API server in this thread, which listens on loopback until it is closed.
 *
 * It stores objects, calls webhooks, collects garbage and empties deleted namespaces. No container
 * runs. While it is open, `KUBECONFIG` names it, so a client's default is not the developer's cluster.
 */
export class Cluster {
  /** Plain HTTP, for `fetch`, as in `http://127.0.0.1:40123`. It takes the kubeconfig's token. */
  readonly url: string;
  /** The path of a kubeconfig with the server's HTTPS address, certificate authority and token. */
  readonly kubeconfig: string;
  readonly #listener: Listener;
  readonly #addresses: Addresses;
  #engine: glue.Cluster | undefined;

  private constructor(engine: glue.Cluster, listener: unknown, addresses: Addresses) {
    if (!(listener instanceof Listener)) throw new TypeError("use await Cluster.start()");
    this.#engine = engine;
    this.#listener = listener;
    this.#addresses = addresses;
    this.url = addresses.plainUrl;
    this.kubeconfig = writeKubeconfig(addresses, listener.token);
  }

  /** A cluster that is ready for requests. With no options it answers as Kubernetes 1.37 does. */
  static async start(options: ClusterOptions = {}): Promise<Cluster> {
    const engine = newCluster(options);
    const listener = new Listener(engine);
    try {
      return new Cluster(engine, listener, await listener.listen());
    } catch (error) {
      await listener.close();
      throw error;
    }
  }

  /** Stores objects, in place of any that have their names. If one is refused, none is stored. */
  seed(...manifests: Manifest[]): void {
    this.#call("seed", manifests.flatMap(textsOf));
    this.#listener.advance();
  }

  /** The latest requests of clients, oldest first. */
  requests(): SeenRequest[] {
    return decode(this.#call("requests")) as SeenRequest[];
  }

  /** Forgets the requests so far. */
  clearRequests(): void {
    this.#call("clearRequests");
  }

  /** Makes the requests that match fail. Where several failures match, the first counts. */
  fail(failure: Failure = {}): void {
    this.#call("fail", [JSON.stringify(failure)]);
  }

  /** Lets every request through again. */
  clearFailures(): void {
    this.#call("clearFailures");
  }

  /** Says where the webhooks that name this `service` are, as in `https://127.0.0.1:9443`. */
  routeService(namespace: string, name: string, url: string): void {
    this.#call("routeService", [JSON.stringify({ namespace, name, url })]);
    this.#listener.advance();
  }

  /**
   * The path of a kubeconfig for a user who may do only what the roles grant.
   *
   * A name like `system:serviceaccount:shop:web` also gets the groups of a ServiceAccount.
   */
  kubeconfigFor(user: string, groups: readonly string[] = []): string {
    const token: string = JSON.parse(this.#call("tokenFor", [JSON.stringify({ user, groups })]));
    return writeKubeconfigBeside(this.kubeconfig, this.#addresses, token);
  }

  /** Ends every connection, and removes the kubeconfig. */
  async close(): Promise<void> {
    const engine = this.#engine;
    if (!engine) return;
    this.#engine = undefined;
    await this.#listener.close();
    engine.free();
    removeKubeconfig(this.kubeconfig);
  }

  #call(operation: string, texts: string[] = []): string {
    const engine = this.#engine;
    if (!engine) throw new Error("the cluster is closed");
    return withPatchErrors(() => engine.call(operation, texts));
  }
}

function textsOf(manifest: Manifest): string[] {
  if (Array.isArray(manifest)) return manifest.flatMap(textsOf);
  if (typeof manifest === "string" && manifest.isWellFormed()) return [manifest];
  const isText = typeof manifest === "string" || isBytes(manifest);
  return [dumpYaml(isText ? (loadYaml(manifest) as object[]) : [manifest])];
}
