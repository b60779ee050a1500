import { connect, type Socket } from "node:net";
import { refusalHostname } from "@airfield/controlplane";
import { internalHostname } from "@airfield/domain";

const handshakeRecord = 0x16;
const recordHeaderBytes = 5;
const longestRecordBytes = recordHeaderBytes + 2 ** 14;
/** A client waits for an answer to its hello, so this is all that one can honestly send. */
const mostHeldBytes = 4 * longestRecordBytes;

/** Who has sent the first bytes, once they are a whole TLS record. An API server that asks for a reason is a `review`. */
export function judgeGreeting(bytes: Buffer, clusterId: string): "incomplete" | "client" | "review" | "refused" {
  if (bytes.length > 0 && bytes[0] !== handshakeRecord) return "refused";
  if (bytes.length < recordHeaderBytes) return "incomplete";
  const length = recordHeaderBytes + bytes.readUInt16BE(3);
  if (length > longestRecordBytes) return "refused";
  if (bytes.length < length) return "incomplete";
  if (bytes.includes(refusalHostname)) return "review";
  return bytes.includes(internalHostname(clusterId)) ? "refused" : "client";
}

/** A connection that waits for its API server, or for a refusal. */
export class HeldClient {
  readonly socket: Socket;
  /** A port scan or a health check never gets this far, and so wakes nothing. */
  greeted = false;
  private received = Buffer.alloc(0);
  private readonly deadline: NodeJS.Timeout;

  constructor(socket: Socket, clusterId: string, holdMs: number, onGreeting: (from: "client" | "review") => void) {
    this.socket = socket;
    this.deadline = setTimeout(() => socket.destroy(), holdMs);
    socket.on("error", () => socket.destroy());
    socket.on("close", () => clearTimeout(this.deadline));
    socket.on("end", this.hangUp);
    socket.on("data", (chunk: Buffer) => {
      this.received = Buffer.concat([this.received, chunk]);
      const verdict = judgeGreeting(this.received, clusterId);
      if (verdict === "refused" || this.received.length > mostHeldBytes) this.hangUp();
      else if (verdict !== "incomplete" && !this.greeted) {
        this.greeted = true;
        onGreeting(verdict);
      }
    });
  }

  readonly hangUp = (): void => void this.socket.destroy();

  /** Gives up the socket as it came. It waits for nothing any more, but keeps its deadline and gives way to others. */
  release(): Socket {
    this.greeted = false;
    this.socket.pause().removeAllListeners("data").off("end", this.hangUp).unshift(this.received);
    return this.socket;
  }

  passTo(server: { host: string; port: number }): void {
    const { socket } = this;
    clearTimeout(this.deadline);
    socket.pause().removeAllListeners("data").off("end", this.hangUp);
    const upstream = connect({ ...server, allowHalfOpen: true, noDelay: true, keepAlive: true });
    upstream.on("error", this.hangUp);
    socket.on("close", () => upstream.destroy());
    upstream.write(this.received);
    socket.pipe(upstream).pipe(socket);
  }
}
