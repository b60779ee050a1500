import { spawn } from "node:child_process";
import { toolBinary } from "../../packages/local/src/toolchain/prefixes.js";
import { fail } from "./progress.mjs";

const passedSignals = /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]);

/**
 * Runs a script on the pinned Node in this process's stead: it gets the signals, and its end is ours.
 * @param {string} script
 * @param {string[]} args
 * @param {Record<string, string | undefined>} env
 * @returns {void}
 */
export function handOver(script, args, env) {
  const node = toolBinary("node");
  const child = spawn(node, [script, ...args], { env, stdio: "inherit" });
  for (const signal of passedSignals) process.on(signal, () => child.kill(signal));
  child.on("error", (error) => fail(`Could not run ${node}: ${error.message}`));
  child.on("exit", (code, signal) => {
    process.exitCode = code ?? 1;
    if (!signal) return;
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}
