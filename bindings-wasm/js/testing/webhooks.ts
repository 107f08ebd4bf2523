// Makes the webhook calls that a cluster asks for.

import { request } from "node:https";
import { connect, isIP, type Socket } from "node:net";
import { clearTimeout, setTimeout } from "node:timers";
import { checkServerIdentity, type PeerCertificate } from "node:tls";
import * as glue from "#testing-glue";

interface Address {
  host: string;
  port: number;
}

/** What `glue.WebhookCall.describe` gives. */
interface Call {
  /** To try in turn. All are on loopback. */
  addresses: Address[];
  /** The certificate must be valid for one of these. */
  serverNames: [string, ...string[]];
  caBundle: string;
  host: string;
  path: string;
  body: string;
  timeoutMs: number;
}

class TimedOut extends Error {}

/** @internal It ends a call by destroying its socket: under jsdom, an `AbortSignal` is not Node's. */
export class Caller {
  private readonly sockets = new Set<Socket>();

  /** Settles `pending`, within its timeout. It never rejects. */
  async make(pending: glue.WebhookCall): Promise<void> {
    const call: Call = JSON.parse(pending.describe());
    const opened: Socket[] = [];
    const onOpen = (socket: Socket): void => {
      opened.push(socket);
      this.sockets.add(socket);
    };
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new TimedOut()), call.timeoutMs).unref();
    });
    try {
      const answer = open(call.addresses, onOpen).then((socket) => post(call, socket));
      const { code, body } = await Promise.race([answer, timeout]);
      pending.answer(code, body);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (error instanceof TimedOut) pending.time_out();
      else if (code === "ECONNREFUSED") pending.refuse();
      else pending.fail(message);
    } finally {
      clearTimeout(timer);
      for (const socket of opened) this.sockets.delete(socket.destroy());
    }
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
  }
}

async function post(call: Call, socket: Socket): Promise<{ code: number; body: Buffer }> {
  // With no `ca`, Node would trust the system's authorities.
  if (!call.caBundle.includes("-----BEGIN CERTIFICATE-----")) {
    throw new Error("tls: the caBundle holds no certificate, so none is trusted");
  }
  const [firstName] = call.serverNames;
  const options = {
    socket,
    agent: false,
    method: "POST",
    path: call.path,
    headers: { Host: call.host, "Content-Type": "application/json", Accept: "application/json" },
    servername: isIP(firstName) ? "" : firstName,
    ca: call.caBundle,
    // As in Go, the bundle may hold the server's own certificate.
    allowPartialTrustChain: true,
    // NODE_TLS_REJECT_UNAUTHORIZED would turn it off.
    rejectUnauthorized: true,
    checkServerIdentity: (_: string, certificate: PeerCertificate) => {
      const errors = call.serverNames.map((name) => checkServerIdentity(name, certificate));
      return errors.includes(undefined) ? undefined : errors[0];
    },
  };
  return new Promise((resolve, reject) => {
    const sent = request(options, (response) => {
      const chunks: Buffer[] = [];
      let room = glue.max_reply_bytes();
      const finish = (): void =>
        resolve({ code: response.statusCode ?? 0, body: Buffer.concat(chunks) });
      response.on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        room -= chunk.length;
        if (room < 0) finish();
      });
      response.on("end", finish).on("error", reject);
    });
    sent.on("error", reject).end(call.body);
  });
}

/** The error is that of the first address. */
async function open(addresses: Address[], onOpen: (socket: Socket) => void): Promise<Socket> {
  let firstError: unknown;
  for (const address of addresses) {
    try {
      return await new Promise((resolve, reject) => {
        const socket = connect(address, () => resolve(socket)).on("error", reject);
        onOpen(socket);
      });
    } catch (error) {
      firstError ??= error;
    }
  }
  throw firstError;
}
