import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { AirfieldError } from "@airfield/domain";
import { Lines } from "../lines.ts";
import type { Answer, Question, Readers } from "./readers.ts";

/** A List of 16 MiB needs 500 MB. */
const resourceLimits = { maxOldGenerationSizeMb: 768 };

/** Reads users' files in a thread, so that other requests go on. Callers take turns there, one file each. */
export class ReadingThread {
  private readonly idleMs: number;
  private readonly lines = new Lines();
  private thread: Worker | undefined;
  private idle: NodeJS.Timeout | undefined;

  /** After `idleMs` the thread ends, and gives its memory back. */
  constructor(idleMs: number) {
    this.idleMs = idleMs;
  }

  async read<Name extends keyof Readers>(
    callerId: string,
    reader: Name,
    ...inputs: Parameters<Readers[Name]>
  ): Promise<ReturnType<Readers[Name]>> {
    const answer = await this.lines.join(callerId, () => this.lines.join("thread", () => this.ask({ reader, inputs })));
    if ("value" in answer) return answer.value as ReturnType<Readers[Name]>;
    throw new AirfieldError(answer.refusal.code, answer.refusal.message, answer.refusal.issues);
  }

  private end(): void {
    void this.thread?.terminate();
    this.thread = undefined;
  }

  private async ask(question: Question): Promise<Answer> {
    clearTimeout(this.idle);
    this.thread ??= new Worker(new URL("./thread.ts", import.meta.url), { resourceLimits });
    const { thread } = this;
    thread.ref();
    thread.postMessage(question);
    try {
      const [answer] = await once(thread, "message");
      thread.unref();
      this.idle = setTimeout(() => this.end(), this.idleMs).unref();
      return answer;
    } catch (error) {
      this.end();
      if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
      throw new AirfieldError("too_large", "One document has too many values. Split it.");
    }
  }
}
