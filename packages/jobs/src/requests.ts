import { AirfieldError, type ErrorCode, type FieldIssue, isAirfieldError, newId } from "@airfield/domain";
import { type CallIds, callIds } from "@airfield/log";
import { type RequestHandlers, type RequestName, type Requests, requestQueue } from "./catalogue.ts";
import { Replies } from "./replies.ts";
import { discard, promptly, type Valkey } from "./valkey.ts";

/** Calls from the web process to whichever worker is free. */
export interface RequestChannel {
  ask<Name extends RequestName>(
    name: Name,
    input: Requests[Name]["input"],
    timeoutMs?: number,
  ): Promise<Requests[Name]["output"]>;
  answer(workerName: string, concurrency: number, handlers: RequestHandlers): void;
}

interface RequestJob {
  input: never;
  replyTo: string;
  expiresAt: number;
  ids?: CallIds;
}

type Answer = { output: unknown } | { refusal: { code: ErrorCode; message: string; issues: readonly FieldIssue[] } };

export function requestsOn(valkey: Valkey): RequestChannel {
  const { log } = valkey;
  let replies: Replies<Answer> | undefined;

  async function answerTo(handlers: RequestHandlers, name: RequestName, { input, ids }: RequestJob): Promise<Answer> {
    try {
      return { output: await handlers[name](input) };
    } catch (error) {
      if (isAirfieldError(error))
        return { refusal: { code: error.code, message: error.message, issues: error.issues } };
      log.error({ ...ids, error, request: name }, "a request failed");
      return { refusal: { code: "unavailable", message: "The worker failed; its log has the cause.", issues: [] } };
    }
  }

  return {
    async ask(name, input, timeoutMs = 15_000) {
      replies ??= new Replies(valkey.connect(null), `${valkey.prefix}:replies:${newId("r")}`);
      const ids = callIds();
      const send = async (replyTo: string): Promise<void> => {
        const job = { input, replyTo, expiresAt: Date.now() + timeoutMs, ids };
        await promptly(valkey.queue(requestQueue).add(name, job, discard));
      };
      const answer = await replies.expect(send, timeoutMs).catch((error: unknown) => {
        log.warn({ ...ids, error, request: name }, "a request got no answer");
        throw new AirfieldError("unavailable", "No worker answered. Try again; if this lasts, tell the operator.");
      });
      if ("refusal" in answer)
        throw new AirfieldError(answer.refusal.code, answer.refusal.message, answer.refusal.issues);
      return answer.output as Requests[typeof name]["output"];
    },

    answer(workerName, concurrency, handlers) {
      async function reply({ name, data }: { name: string; data: RequestJob }): Promise<void> {
        if (data.expiresAt < Date.now()) return;
        await Replies.send(valkey.producer, data.replyTo, await answerTo(handlers, name as RequestName, data));
      }
      valkey.work<RequestJob>(requestQueue, workerName, concurrency, reply, ({ ids }) => ({ ...ids }));
    },
  };
}
