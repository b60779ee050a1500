import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { helmBinary, runChecked } from "@airfield/local";
import { removeFolder, scratchFolder } from "./scratch.ts";

/** Runs the real Helm, with none of the machine's settings. Only `template` and `lint` run without a kubeconfig. */
export async function helm(args: string[], values: object | undefined, kubeconfig = ""): Promise<string> {
  // Helm would fall back to a default address.
  if (kubeconfig === "" && !["template", "lint"].includes(args[0] ?? "")) throw new Error("Give Helm a kubeconfig.");
  const dir = scratchFolder("helm");
  try {
    const env = { HOME: dir, KUBECONFIG: join(dir, "config") };
    writeFileSync(env.KUBECONFIG, kubeconfig, { mode: 0o600 });
    const options = { env, stdin: JSON.stringify(values ?? {}) };
    return await runChecked(`run helm ${args[0]}`, helmBinary(), values ? [...args, "--values=-"] : args, options);
  } finally {
    removeFolder(dir);
  }
}
