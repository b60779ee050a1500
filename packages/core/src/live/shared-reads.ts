import { setImmediate as nextTurn } from "node:timers/promises";
import type { Store } from "@airfield/db";

/**
 * Gives the subscribers whom one change has woken a single read between them. A read can only be joined before it
 * begins, so nobody is handed anything older than their question.
 */
export function sharedRead<Question, Answer>(
  read: (store: Store, question: Question) => Promise<Answer>,
): (store: Store, question: Question) => Promise<Answer> {
  const waitingByStore = new WeakMap<Store, Map<string, Promise<Answer>>>();
  return (store, question) => {
    const waiting = waitingByStore.get(store) ?? new Map<string, Promise<Answer>>();
    waitingByStore.set(store, waiting);
    const key = JSON.stringify(question);
    const answer =
      waiting.get(key) ??
      nextTurn().then(() => {
        waiting.delete(key);
        return read(store, question);
      });
    waiting.set(key, answer);
    return answer;
  };
}
