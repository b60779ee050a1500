import { execFileSync } from "node:child_process";
import { beforeAll, describe, expect, it } from "vitest";
import { runCli } from "./run-cli.ts";

let script = "";
beforeAll(async () => {
  script = (await runCli(["completion", "bash"], {})).stdout;
});

function complete(line: string) {
  const run = `${script}\nCOMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _airfield; echo "\${COMPREPLY[*]}"`;
  return execFileSync("bash", ["-c", run, "bash", ...line.split(" ")], { encoding: "utf8" }).trim();
}

describe("completion in bash", () => {
  it.each([
    ["airfield clu", "cluster"],
    ["airfield cluster kube", "kubeconfig"],
    ["airfield --org cluster cluster kube", "kubeconfig"],
    ["airfield cluster create shop --host", "--hostname"],
    ["airfield cluster rotate shop c", "certificates ca"],
    ["airfield cluster kubeconfig shop --role ", "admin viewer"],
    ["airfield cluster kubeconfig shop --role = v", "viewer"],
    ["airfield cluster list -o ", "json yaml"],
    ["airfield cluster apply -f ", ""],
  ])("completes `%s` with `%s`", (line, offered) => {
    expect(complete(line)).toBe(offered);
  });
});
