// A thread that sends requests one after another until it is told to stop, and then says how long each took.
import { parentPort, workerData } from "node:worker_threads";
import { type PlainRequest, send } from "@airfield/testkit/send";
import { timeFinely } from "./report.ts";

export interface Errand {
  caller: Parameters<typeof send>[0];
  requests: PlainRequest[];
  valid: boolean;
}

const { caller, requests, valid } = workerData as Errand;
const times: number[] = [];
let stopped = false;
parentPort?.once("message", () => (stopped = true));
parentPort?.postMessage("started");

async function sendChecked(request: PlainRequest): Promise<void> {
  const { status, text } = await send(caller, request);
  if (valid ? status === 200 : status >= 400 && status < 429 && Buffer.byteLength(text) < 64 * 1024) return;
  throw new Error(`${request.path.slice(0, 80)} answered ${status}: ${text.slice(0, 200)}`);
}

while (!stopped)
  times.push(await timeFinely(() => sendChecked(requests[times.length % requests.length] as PlainRequest)));
parentPort?.postMessage(times);
