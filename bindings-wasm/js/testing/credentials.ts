// The certificates of one server. Node makes the keys, which never leave memory, and the engine the rest.

import { generateKeyPairSync, sign } from "node:crypto";
import * as glue from "#testing-glue";
import { withPatchErrors } from "./engine.js";

/** An uncompressed point of P-256, with which its SubjectPublicKeyInfo ends. */
const POINT_BYTES = 65;

/** @internal Each is PEM. */
export interface Credentials {
  /** What clients trust. */
  authority: string;
  cert: string;
  key: string;
}

/** What the engine's `Key` expects. */
class Key {
  private readonly pair = generateKeyPairSync("ec", {
    namedCurve: "P-256",
    publicKeyEncoding: { type: "spki", format: "der" },
    privateKeyEncoding: { type: "pkcs8", format: "pem" },
  });
  readonly secret = this.pair.privateKey;
  readonly point = this.pair.publicKey.subarray(-POINT_BYTES);

  sign(message: Uint8Array): Uint8Array {
    return sign("sha256", message, this.secret);
  }
}

/** @internal */
export function newCredentials(): Credentials {
  const serverKey = new Key();
  const issued = withPatchErrors(() => glue.issue_certificates(new Key(), serverKey));
  return { ...JSON.parse(issued), key: serverKey.secret };
}
