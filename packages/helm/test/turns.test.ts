import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, it } from "vitest";
import { takingTurns } from "../src/turns.ts";

it("runs two at once, one for each owner, and lets no backlog keep a newcomer waiting", async () => {
  const inTurn = takingTurns(2);
  const started: string[] = [];
  let running = "";
  const work = (owner: string) => async () => {
    started.push(running + owner);
    running += owner;
    await nextTurn();
    running = running.replace(owner, "");
    if (owner === "a") throw new Error("A failure frees its slot too.");
  };
  await Promise.allSettled([..."aaabbbc"].map((owner) => inTurn(owner, work(owner))));
  expect(started).toEqual(["a", "ab", "bc", "ca", "ab", "ba", "ab"]);
});
