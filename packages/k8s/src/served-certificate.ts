import { createHash } from "node:crypto";
import { isIP } from "node:net";
import { connect } from "node:tls";
import { hostPort } from "@airfield/domain";

export interface TlsTarget {
  host: string;
  port: number;
  serverName?: string | undefined;
  timeoutMs?: number;
}

/** The SHA-256, in lower-case hex, of the certificate that a client is shown now. */
export function servedFingerprint({ host, port, serverName, timeoutMs = 5000 }: TlsTarget): Promise<string> {
  return new Promise((resolve, reject) => {
    const servername = serverName === undefined || isIP(serverName) ? "" : serverName;
    // Nothing is sent, and the caller compares the certificate itself.
    const socket = connect({ host, port, servername, rejectUnauthorized: false });
    const deadline = setTimeout(() => socket.destroy(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
    socket.once("close", () => clearTimeout(deadline));
    socket.on("error", (cause) => {
      reject(new Error(`No TLS handshake with ${hostPort(host, port)}: ${cause.message}`, { cause }));
    });
    socket.once("secureConnect", () => {
      const certificate = socket.getPeerX509Certificate();
      if (certificate === undefined) socket.destroy(new Error("it showed no certificate"));
      else resolve(createHash("sha256").update(certificate.raw).digest("hex"));
      socket.end();
    });
  });
}
