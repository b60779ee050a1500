import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toolBinary } from "@airfield/local";
import { afterAll } from "vitest";

const dir = mkdtempSync(join(tmpdir(), "airfield-pki-"));
afterAll(() => rmSync(dir, { recursive: true }));

/** Runs in a scratch folder. `command` is split at spaces; `more` is passed as it is. */
export const openssl = (command, ...more) =>
  execFileSync(toolBinary("openssl"), [...command.split(" "), ...more], { cwd: dir, stdio: "pipe" });

export const read = (name) => readFileSync(join(dir, name), "utf8");
export const write = (name, content) => writeFileSync(join(dir, name), content);

export function verifyChain(certificate, trust, ...flags) {
  write("leaf.pem", certificate);
  write("trust.pem", trust);
  return String(
    openssl("verify -no-CApath -no-CAstore -CAfile trust.pem -untrusted leaf.pem", ...flags, "leaf.pem"),
  ).trim();
}
