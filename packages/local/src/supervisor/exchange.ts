import { connect } from "node:net";
import { createInterface } from "node:readline";
import { AirfieldError, errorMessage, StaleEpochError } from "@airfield/domain";
import type { z } from "zod";
import type { SupervisorReply, supervisorRequest } from "./protocol.ts";
import { socketAddress } from "./socket.ts";

export type RequestInput = z.input<typeof supervisorRequest>;

/** Sends a request and passes on each line of the answer. Ends when the supervisor closes the connection. */
export function exchange(
  socketPath: string,
  request: RequestInput,
  onLine: (line: string) => void,
  signal: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const { address, release } = socketAddress(socketPath);
    const socket = connect({ path: address });
    const abort = (): void => void socket.destroy(signal.reason);
    signal.addEventListener("abort", abort);
    socket.on("error", reject).once("close", () => {
      signal.removeEventListener("abort", abort);
      release();
      resolve();
    });
    createInterface({ input: socket }).on("line", onLine).on("error", reject);
    socket.write(`${JSON.stringify(request)}\n`);
  });
}

export async function call<Result>(socketPath: string, request: RequestInput, timeoutMs = 15_000): Promise<Result> {
  let reply: SupervisorReply<Result>;
  try {
    const lines: string[] = [];
    await exchange(socketPath, request, (line) => lines.push(line), AbortSignal.timeout(timeoutMs));
    if (lines[0] === undefined) throw new Error("it closed the connection");
    reply = JSON.parse(lines[0]);
  } catch (error) {
    const message = `The supervisor does not answer (${errorMessage(error)}). Run \`airfield up\` to start it.`;
    throw new AirfieldError("unavailable", message);
  }
  if ("result" in reply) return reply.result;
  if (reply.refusal === "stale") throw new StaleEpochError(reply.message);
  if (reply.refusal === "fault") throw new Error(`The supervisor failed: ${reply.message}`);
  throw new AirfieldError(reply.refusal, reply.message);
}
