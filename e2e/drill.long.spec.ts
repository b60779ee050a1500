import { projectRoot, runProgram } from "@airfield/local";
import { expect, test } from "@playwright/test";

test("a short drill strikes each service once, and everything comes right", async () => {
  test.setTimeout(900_000);
  const args = ["run", "--silent", "drill", "--", "--seed", "1", "--duration", "36s", "--clusters", "2"];
  const { code, stdout, stderr } = await runProgram("npm", args, { cwd: projectRoot });
  expect(code, stderr).toBe(0);
  const { passed, faults, actions, findings } = JSON.parse(stdout);
  expect({ passed, faults }).toEqual({ passed: true, faults: 6 });
  const ordeals = ["a revoked watch", "a full disk", "a blackout", "an undone deletion"];
  expect(Object.keys(findings)).toEqual(expect.arrayContaining(ordeals));
  for (const action of ["create", "write", "update", "rotate", "backup", "sleep and wake", "delete"]) {
    expect(actions[action], `${action}\n${stderr}`).toBeGreaterThan(0);
  }
});
