import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { AirfieldError } from "@airfield/domain";
import type { Call } from "../call.ts";
import type { Answer, Question, Readers } from "./readers.ts";

/** The thread then ends, and gives its memory back. */
const idleMs = 60_000;

let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;
const lines = new Map<string, Promise<unknown>>();

function inLine<Result>(line: string, work: () => Promise<Result>): Promise<Result> {
  const result = (lines.get(line) ?? Promise.resolve()).then(work, work);
  lines.set(line, result);
  return result.finally(() => lines.get(line) === result && lines.delete(line));
}

function endThread(): void {
  void thread?.terminate();
  thread = undefined;
}

async function ask(question: Question): Promise<Answer> {
  clearTimeout(idle);
  thread ??= new Worker(new URL("./thread.ts", import.meta.url));
  thread.ref();
  thread.postMessage(question);
  try {
    const [answer] = await once(thread, "message");
    thread.unref();
    idle = setTimeout(endThread, idleMs).unref();
    return answer;
  } catch (error) {
    endThread();
    throw error;
  }
}

/** Reads a user's file in a thread, so that other requests go on. Callers take turns there, one file each. */
export async function readAside<Name extends keyof Readers>(
  { actor }: Pick<Call, "actor">,
  reader: Name,
  ...inputs: Parameters<Readers[Name]>
): Promise<ReturnType<Readers[Name]>> {
  const answer = await inLine(actor.id, () => inLine("thread", () => ask({ reader, inputs })));
  if ("value" in answer) return answer.value as ReturnType<Readers[Name]>;
  throw new AirfieldError(answer.refusal.code, answer.refusal.message, answer.refusal.issues);
}
