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

/** Settles `pending`, within its timeout or when `closing` aborts. It never rejects. */
export async function makeCall(pending: glue.WebhookCall, closing: AbortSignal): Promise<void> {
  const call: Call = JSON.parse(pending.describe());
  const ending = new AbortController();
  const abort = (): void => ending.abort();
  const timer = setTimeout(abort, call.timeoutMs).unref();
  closing.addEventListener("abort", abort);
  try {
    const { code, body } = await post(call, ending.signal);
    pending.answer(code, body);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (ending.signal.aborted) pending.time_out();
    else if (code === "ECONNREFUSED") pending.refuse();
    else pending.fail(message);
  } finally {
    clearTimeout(timer);
    closing.removeEventListener("abort", abort);
  }
}

async function post(call: Call, signal: AbortSignal): Promise<{ code: number; body: Buffer }> {
  const socket = await open(call.addresses, signal);
  // With no `ca`, Node would trust the system's authorities.
  if (!call.caBundle.includes("-----BEGIN CERTIFICATE-----")) {
    socket.destroy();
    throw new Error("tls: the caBundle holds no certificate, so none is trusted");
  }
  const [firstName] = call.serverNames;
  const options = {
    socket,
    signal,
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
  try {
    return await new Promise((resolve, reject) => {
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
  } finally {
    socket.destroy();
  }
}

/** The error is that of the first address. */
async function open(addresses: Address[], signal: AbortSignal): Promise<Socket> {
  let firstError: unknown;
  for (const address of addresses) {
    try {
      return await new Promise((resolve, reject) => {
        const socket = connect({ ...address, signal }, () => resolve(socket)).on("error", reject);
      });
    } catch (error) {
      firstError ??= error;
    }
  }
  throw firstError;
}
