import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { createAuthority } from "../src/index.ts";

it("leaves TLS working in a process that inspects a certificate before its first connection", async () => {
  const { certificate } = await createAuthority({ commonName: "ca", lifetimeSeconds: 600, now: new Date() });
  const script = `
    const { inspectCertificate } = await import(${JSON.stringify(new URL("../src/inspect.ts", import.meta.url))});
    inspectCertificate(${JSON.stringify(certificate)});
    console.log(typeof (await import("node:tls")).createSecureContext);`;
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" })).toBe(
    "function\n",
  );
});
