import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { createSecureContext, type SecureContext, TLSSocket } from "node:tls";
import { refusalHostname, refusalReview } from "@airfield/controlplane";
import type { CertifiedKey } from "@airfield/domain";
import { issueCertificate } from "@airfield/pki";
import type { ReconcilerServices } from "../../ports.ts";
import { loadVault, type Vault } from "../../tenant/vault.ts";

/** Whoever can connect reads it, with or without credentials. */
export interface Refusal {
  code: 403 | 429 | 503;
  message: string;
}

const reasons = { 403: "Forbidden", 429: "TooManyRequests", 503: "ServiceUnavailable" };
const keptMs = 10_000;

type Answer = (request: IncomingMessage, response: ServerResponse) => void;

/** Says why something is refused: to an API server that asks, and to the clients of a cluster that has none. */
export class Refuser {
  private readonly services: ReconcilerServices;
  /** For a moment, so that a flood does not reach Postgres. */
  private readonly contexts = new Map<string, Promise<SecureContext>>();

  constructor(services: ReconcilerServices) {
    this.services = services;
  }

  /** An API server would also obey "allowed", so it checks the answer against a CA that no tenant ever holds. */
  answerReview(clusterId: string, socket: Socket): void {
    const profile = { commonName: refusalHostname, organizations: [], names: [refusalHostname], lifetimeSeconds: 3600 };
    const context = this.contextOf(clusterId, "review", (vault) =>
      issueCertificate({
        profile: { ...profile, usages: ["server"] },
        signer: vault.open("people-ca"),
        now: this.services.clock.now(),
      }),
    );
    this.serve(socket, context, ({ url = "" }, response) => response.end(JSON.stringify(refusalReview(url))));
  }

  refuseClient(clusterId: string, socket: Socket, { code, message }: Refusal): void {
    const status = { apiVersion: "v1", kind: "Status", status: "Failure", reason: reasons[code], code, message };
    const context = this.contextOf(clusterId, "client", (vault) => vault.open("api-server"));
    // kubectl does not read the body of a failed discovery, but it prints warnings.
    const headers = { warning: `299 - ${JSON.stringify(message)}` };
    this.serve(socket, context, (_, response) => response.writeHead(code, headers).end(JSON.stringify(status)));
  }

  private contextOf(
    clusterId: string,
    purpose: string,
    pairOf: (vault: Vault) => CertifiedKey | Promise<CertifiedKey>,
  ): Promise<SecureContext> {
    const name = `${clusterId} ${purpose}`;
    const kept = this.contexts.get(name);
    if (kept) return kept;
    const context = loadVault(this.services, clusterId)
      .then(pairOf)
      .then(({ certificate: cert, privateKey: key }) => createSecureContext({ cert, key }));
    this.contexts.set(name, context);
    setTimeout(() => this.contexts.delete(name), keptMs).unref();
    return context;
  }

  private serve(socket: Socket, context: Promise<SecureContext>, answer: Answer): void {
    const server = createServer((request, response) => {
      response.setHeader("content-type", "application/json").setHeader("connection", "close");
      // An answer before the end of the request could be lost in a reset.
      request.resume().once("end", () => answer(request, response));
    });
    context
      .then((secureContext) => {
        if (!socket.destroyed) server.emit("connection", new TLSSocket(socket, { isServer: true, secureContext }));
      })
      .catch((error: unknown) => {
        this.services.log.debug({ error }, "could not say why a request is refused");
        socket.destroy();
      });
  }
}
