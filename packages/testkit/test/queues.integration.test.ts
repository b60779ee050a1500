import { AirfieldError, newId, systemClock } from "@airfield/domain";
import { openJobs } from "@airfield/jobs";
import { createLogger } from "@airfield/log";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually } from "../src/eventually.ts";
import { MemoryQueues } from "../src/simulation/queues.ts";
import { sharedValkeyUrl } from "../src/valkey.ts";

const log = createLogger("test", "silent");

function inValkey() {
  const jobs = openJobs(sharedValkeyUrl(), newId("test"), log);
  onTestFinished(() => jobs.close());
  return jobs;
}

function inMemory() {
  const queues = new MemoryQueues(systemClock);
  const running = setInterval(() => {
    const job = queues.take();
    job?.run().then(job.release);
  }, 1);
  onTestFinished(() => clearInterval(running));
  return queues.connect(log);
}

const countsOf = async (jobs) => (await jobs.overview()).find(({ name }) => name === "provision");
const untilEmpty = (jobs) =>
  eventually(async () => expect(await countsOf(jobs)).toMatchObject({ waiting: 0, active: 0 }));

describe.each([
  ["Valkey", inValkey],
  ["memory", inMemory],
])("the queues in %s", (_, open) => {
  it("keep one job for an id that waits, in the order of arrival", async () => {
    const jobs = open();
    await jobs.enqueue("provision", "a", "b");
    await jobs.enqueue("provision", "a");
    expect((await countsOf(jobs)).waiting).toBe(2);
    const seen = [];
    jobs.consume("provision", "worker", 1, async (id) => void seen.push(id));
    await untilEmpty(jobs);
    expect(seen).toEqual(["a", "b"]);
  });

  it("run an id that is enqueued while it is worked on once more, and only afterwards", async () => {
    const jobs = open();
    const seen = [];
    jobs.consume("provision", "worker", 4, async (id) => {
      seen.push("start");
      if (seen.length === 1) for (const _ of [1, 2]) await jobs.enqueue("provision", id);
      seen.push("end");
    });
    await jobs.enqueue("provision", "a");
    await untilEmpty(jobs);
    expect(seen).toEqual(["start", "end", "start", "end"]);
  });

  it("carry a worker's answer or refusal, and keep any other error to its log", async () => {
    const jobs = open();
    const failures = { gone: new AirfieldError("conflict", "It is gone."), broken: new Error("a secret") };
    jobs.answer("worker", 1, {
      signKubeconfig: async ({ grantId }) =>
        failures[grantId] ? Promise.reject(failures[grantId]) : { certificate: grantId },
    });
    const ask = (grantId) => jobs.ask("signKubeconfig", { grantId });
    expect(await ask("g1")).toEqual({ certificate: "g1" });
    await expect(ask("gone")).rejects.toMatchObject({ code: "conflict", message: "It is gone." });
    await expect(ask("broken")).rejects.toThrow("The worker failed; its log has the cause.");
  });

  it("give a leader lease to one worker until it gives it up", async () => {
    const jobs = open();
    const claims = [];
    for (const [worker, ms] of [
      ["a", 60_000],
      ["b", 60_000],
      ["a", 0],
      ["b", 60_000],
    ]) {
      claims.push(await jobs.claim("storage", worker, ms));
    }
    expect(claims).toEqual([true, false, true, true]);
    expect([await jobs.isClaimed("storage"), await jobs.isClaimed("other")]).toEqual([true, false]);
  });
});
