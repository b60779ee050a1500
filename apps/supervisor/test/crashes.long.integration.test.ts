import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { idle, pidsWithVariable, startSupervisor, until } from "./harness.ts";

it("neither leaks nor doubles a process when killed in the middle of changes", async () => {
  const { client, root, kill, ensure } = await startSupervisor();
  const group = (round) => ({
    name: "g",
    processes: ["a", "b", "c", "d", "e", "f", `only-${round}`].map((name) =>
      idle(name, { env: { OWNER: root, ROUND: String(round) }, stopGraceMs: 200 }),
    ),
  });
  for (const [round, delayMs] of [0, 2, 5, 10, 20, 40].entries()) {
    const declaring = client.declare(group(round)).catch(() => {});
    await sleep(delayMs);
    await kill();
    await declaring;
    await ensure();
    await client.declare(group(round));
    await until(async () => {
      const { processes } = await client.status("g");
      expect(processes.map(({ ready }) => ready)).toEqual(Array(7).fill(true));
      expect(pidsWithVariable(`OWNER=${root}`).sort()).toEqual(processes.map(({ pid }) => pid).sort());
    });
  }
});
