import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import {
  AirfieldError,
  errorMessage,
  fieldPath,
  isAirfieldError,
  type Logger,
  refuseFields,
  StaleEpochError,
} from "@airfield/domain";
import {
  maxRequestBytes,
  type SupervisorReply,
  type SupervisorRequest,
  socketAddress,
  supervisorRequest,
} from "@airfield/local/supervisor";
import type { Supervisor } from "./supervisor.ts";

const maxUnreadWatchBytes = 1024 * 1024;

function readLine(socket: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const collect = (chunk: Buffer): void => {
      size += chunk.length;
      if (size <= maxRequestBytes) chunks.push(chunk);
      if (!chunk.includes("\n")) return;
      socket.off("data", collect);
      if (size <= maxRequestBytes) resolve(Buffer.concat(chunks).toString());
      else reject(new AirfieldError("invalid", `A request may have at most ${maxRequestBytes} bytes.`));
    };
    socket.on("data", collect);
  });
}

function parseRequest(line: string): SupervisorRequest {
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw new AirfieldError("invalid", "A request must be one line of JSON.");
  }
  const { data, error } = supervisorRequest.safeParse(json);
  if (error === undefined) return data;
  throw refuseFields(error.issues.map(({ path, message }) => ({ field: fieldPath(path), message })));
}

function perform(supervisor: Supervisor, request: Exclude<SupervisorRequest, { call: "watch" }>): unknown {
  switch (request.call) {
    case "ping":
      return process.pid;
    case "list":
      return supervisor.list();
    case "status":
      return supervisor.status(request.group);
    case "readySpans":
      return supervisor.readySpans(request.group);
    case "declare":
      return supervisor.declare(request.declaration, request.basedOn);
    case "deleteFile":
      return supervisor.deleteFile(request.group, request.epoch, request.path);
    case "remove":
      return supervisor.remove(request.group, request.epoch);
    case "start":
      return supervisor.start(request.group);
    case "stop":
      return supervisor.stop(request.group);
    case "tail":
      return supervisor.tail(request.group, request.process, request.lines);
    case "shutdown":
      return supervisor.shutDown();
  }
}

function streamChanges(supervisor: Supervisor, socket: Socket): void {
  const send = (group: string): void => {
    // A watcher that has stopped reading is dropped, and learns of the gap when it connects again.
    if (socket.writableLength > maxUnreadWatchBytes) socket.destroy();
    else socket.write(`${group}\n`);
  };
  supervisor.changes.on("group", send);
  socket.once("close", () => supervisor.changes.off("group", send));
  send("");
}

function refusalOf(error: unknown, log: Logger): SupervisorReply<never> {
  const message = errorMessage(error);
  if (error instanceof StaleEpochError) return { refusal: "stale", message };
  if (isAirfieldError(error)) return { refusal: error.code, message };
  log.error({ error }, "A request failed");
  return { refusal: "fault", message };
}

export async function serve(supervisor: Supervisor, socketPath: string, log: Logger): Promise<void> {
  const answer = async (socket: Socket): Promise<void> => {
    socket.on("error", () => socket.destroy());
    try {
      const request = parseRequest(await readLine(socket));
      if (request.call === "watch") return streamChanges(supervisor, socket);
      const reply = `${JSON.stringify({ result: (await perform(supervisor, request)) ?? null })}\n`;
      if (request.call !== "shutdown") return void socket.end(reply);
      // The exit is what closes this connection, so the caller knows that the supervisor is gone too.
      rmSync(socketPath, { force: true });
      socket.write(reply, () => process.exit(0));
    } catch (error) {
      socket.end(`${JSON.stringify(refusalOf(error, log))}\n`);
    }
  };
  rmSync(socketPath, { force: true });
  await once(createServer(answer).listen(socketAddress(socketPath).address), "listening");
  chmodSync(socketPath, 0o600);
}
