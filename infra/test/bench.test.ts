import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, it, onTestFinished, vi } from "vitest";
import { projectRoot } from "../../packages/local/src/toolchain/prefixes.js";

/** Runs `body` as a benchmark. A `home` opens and closes only when its line of input comes. */
function start(body) {
  const source = `
    import { spawn } from "node:child_process";
    import { once } from "node:events";
    import { createInterface } from "node:readline";
    import { endedWithRun, withCleanup } from "./bench/support/cleanup.ts";
    const input = createInterface({ input: process.stdin });
    const step = (line) => (console.log(line), once(input, line));
    input.on("line", (line) => input.emit(line));
    const home = (name) => async () => {
      await step("open " + name);
      return { close: () => step("close " + name).then(() => console.log("closed " + name)) };
    };
    ${body}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", source], { cwd: projectRoot });
  onTestFinished(() => child.kill("SIGKILL"));
  const lines = [];
  let errors = "";
  createInterface({ input: child.stdout }).on("line", (line) => lines.push(line));
  child.stderr.on("data", (text) => (errors += text));
  const until = (line) => vi.waitFor(() => expect(lines).toContain(line), 30_000);
  const allow = (line) => until(line).then(() => child.stdin.write(`${line}\n`));
  return { child, lines, until, allow, ended: once(child, "close").then(([code]) => ({ code, errors })) };
}

it.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
])("closes every home of a benchmark at a repeated %s, also one that is still opening", async (signal, code) => {
  const run = start(`
    endedWithRun(spawn(process.execPath, ["-e", "setTimeout(() => {}, 90_000)"], { stdio: "inherit" }));
    await withCleanup(home("small"), () => withCleanup(home("large"), () => new Promise(() => {})));`);
  await run.allow("open small");
  await run.until("open large");
  run.child.kill(signal);
  await run.until("close small");
  run.child.kill(signal);
  for (const line of ["close small", "open large", "close large"]) await run.allow(line);
  // The output ends only once the child that shares it is gone too.
  expect(await run.ended).toEqual({ code, errors: "" });
  expect(run.lines.filter((line) => line.startsWith("closed"))).toEqual(["closed small", "closed large"]);
});

it.each([
  ["fails", `Promise.reject(new Error("broken"))`, 1],
  ["crashes", `new Promise(() => setTimeout(() => { throw new Error("broken"); }))`, 1],
  ["succeeds", `Promise.resolve()`, 0],
])("closes the home of a benchmark that %s, once", async (_, work, code) => {
  const run = start(`await withCleanup(home("only"), () => ${work}); process.stdin.destroy();`);
  for (const line of ["open only", "close only"]) await run.allow(line);
  expect(await run.ended).toEqual({ code, errors: code ? expect.stringContaining("Error: broken") : "" });
  expect(run.lines).toEqual(["open only", "close only", "closed only"]);
});
