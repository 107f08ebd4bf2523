// Carries HTTP requests to a cluster, and its answers and events back.

import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { clearInterval, clearTimeout, setInterval, setTimeout } from "node:timers";
import { PatchError } from "kubepatch";
import * as glue from "#testing-glue";
import { newCredentials } from "./credentials.js";
import { withPatchErrors } from "./engine.js";
import { Caller } from "./webhooks.js";

const BOOKMARK_PERIOD_MS = 60_000;
/** Node runs a timer at once if its delay is longer. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** @internal */
export interface Addresses {
  /** For `fetch`, which cannot be told to trust an authority. */
  plainUrl: string;
  /** For kubeconfigs, as Go's clients send a token only over TLS. */
  secureUrl: string;
  /** What the clients of `secureUrl` trust, as PEM. */
  authority: string;
}

/** @internal */
export class Listener {
  readonly token = `kubepatch-${randomBytes(32).toString("base64url")}`;
  private readonly servers: Server[] = [];
  /** A server itself knows a socket only after its TLS handshake. */
  private readonly sockets = new Set<Socket>();
  private readonly watches = new Map<ServerResponse, glue.Response>();
  /** The requests that wait for a webhook. */
  private readonly waiting = new Map<ServerResponse, glue.Request>();
  private readonly caller = new Caller();
  private isClosed = false;

  constructor(private readonly cluster: glue.Cluster) {}

  async listen(): Promise<Addresses> {
    const { authority, cert, key } = newCredentials();
    const plainUrl = `http://${await this.serve(createServer())}`;
    const secureUrl = `https://${await this.serve(createSecureServer({ cert, key }))}`;
    return { plainUrl, secureUrl, authority };
  }

  /** Gives the host and the port. */
  private async serve(server: Server): Promise<string> {
    this.servers.push(server);
    // Otherwise a client may send a request just as its idle connection is closed.
    server.keepAliveTimeout = 0;
    server.on("request", (request, response) => this.receive(request, response));
    // A cluster that a test forgets to close must not keep the runner from ending.
    server.unref().on("connection", (socket: Socket) => {
      this.sockets.add(socket.unref().on("close", () => this.sockets.delete(socket)));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.caller.close();
    for (const request of this.waiting.values()) request.free();
    this.waiting.clear();
    const closed = this.servers.map((server) => once(server.close(), "close"));
    for (const socket of this.sockets) socket.destroy();
    await Promise.all(closed);
  }

  /** Does all that can be done now. Call it after whatever may have changed the cluster. */
  advance(): void {
    if (this.isClosed) return;
    for (const [response, request] of this.waiting) this.tryAnswer(request, response);
    for (const [response, watch] of this.watches) flush(watch, response);
    for (let call = this.cluster.next_call(); call; call = this.cluster.next_call()) {
      void this.caller.make(call).then(() => this.advance());
    }
  }

  private receive(request: IncomingMessage, response: ServerResponse): void {
    const chunks: Buffer[] = [];
    let room = glue.max_body_bytes();
    const answer = (): void => {
      // What follows a refused body is still read, so that the client gets to see the answer.
      request.off("data", collect).off("end", answer);
      this.answer(request, Buffer.concat(chunks), response);
    };
    const collect = (chunk: Buffer): void => {
      chunks.push(chunk);
      room -= chunk.length;
      if (room < 0) answer();
    };
    request.on("data", collect).on("end", answer);
  }

  private isOwn(token: string): boolean {
    const given = Buffer.from(token);
    return given.length === this.token.length && timingSafeEqual(given, Buffer.from(this.token));
  }

  private answer(request: IncomingMessage, body: Buffer, response: ServerResponse): void {
    const { method = "", url = "", rawHeaders } = request;
    // The cluster knows the other tokens, and says what a request with none may see.
    const token = /^bearer (.*)/i.exec(request.headers.authorization ?? "")?.[1];
    const isAdministrator = this.isOwn(token ?? "");
    try {
      const receive = () =>
        this.cluster.receive(method, url, rawHeaders, body, token, isAdministrator);
      this.waiting.set(response, withPatchErrors(receive));
    } catch (error) {
      refuseFor(error, response);
    }
    this.advance();
  }

  private tryAnswer(request: glue.Request, response: ServerResponse): void {
    let answer: glue.Response | undefined;
    try {
      answer = request.advance();
    } catch (error) {
      this.waiting.delete(response);
      refuseFor(error, response);
    }
    if (!answer) return;
    this.waiting.delete(response);
    request.free();
    response.writeHead(answer.status(), answer.headers());
    const full = answer.full();
    if (full) {
      response.end(full);
      answer.free();
    } else {
      this.stream(answer, response);
    }
  }

  private stream(watch: glue.Response, response: ServerResponse): void {
    const flushAfter = (step: () => void) => (): void => {
      step();
      this.advance();
    };
    const timeout = Math.min((watch.timeout_seconds() ?? Infinity) * 1000, LONGEST_DELAY_MS);
    const bookmark = flushAfter(() => watch.bookmark());
    const end = flushAfter(() => watch.end());
    const bookmarks = setInterval(bookmark, BOOKMARK_PERIOD_MS).unref();
    const ending = setTimeout(end, timeout).unref();
    this.watches.set(response, watch);
    response.on("drain", () => this.advance());
    response.on("close", () => {
      clearInterval(bookmarks);
      clearTimeout(ending);
      this.watches.delete(response);
      watch.free();
    });
    response.flushHeaders();
  }
}

/** Events that the socket has no room for stay with the server, which drops a watcher far behind. */
function flush(watch: glue.Response, response: ServerResponse): void {
  if (watch.is_abandoned()) response.destroy();
  while (!response.destroyed && !response.writableEnded && !response.writableNeedDrain) {
    const line = watch.next_event();
    if (line?.length === 0) return;
    if (line) response.write(line);
    else response.end();
  }
}

function refuseFor(error: unknown, response: ServerResponse): void {
  if (error instanceof PatchError) refuse(response, 400, "BadRequest", error.message);
  else refuse(response, 500, "InternalError", `this is a bug in kubepatch: ${error}`);
}

function refuse(response: ServerResponse, code: number, reason: string, message: string): void {
  const status = { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure" };
  response.writeHead(code, { "content-type": "application/json" });
  response.end(JSON.stringify({ ...status, message, reason, code }));
}
