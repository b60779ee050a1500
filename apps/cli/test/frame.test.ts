import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { findTarget, printable, relativeTime, table } from "../src/frame/index.ts";
import { main, runCli } from "./run-cli.ts";

const home = mkdtempSync(join(tmpdir(), "airfield-cli-"));
const saved = { url: "https://saved.example.test", token: "saved-token", org: "acme" };
writeFileSync(join(home, "cli.json"), JSON.stringify(saved));
const signedOut = { AIRFIELD_HOME: join(home, "none") };
afterAll(() => rmSync(home, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

describe("text for people", () => {
  it("spells out escape sequences and direction overrides", () => {
    expect(printable("a\u001b[2Jb\u202ec\u009b\r")).toBe("a\\u001b[2Jb\\u202ec\\u009b\\u000d");
  });

  it("keeps any text to its own row of a table, with no control character", async () => {
    const texts = fc.array(
      fc.string({ unit: fc.oneof(fc.constantFrom(..."\n\r\t\u001b\u0085\u2028"), fc.string({ unit: "binary" })) }),
    );
    await fc.assert(
      fc.property(texts, (items) => {
        const rows = table(items, { Text: (text) => text }).split("\n");
        expect(rows).toHaveLength(items.length + 1);
        expect(rows.join("")).not.toMatch(/[\p{Cc}\u2028]/u);
      }),
      { seed: 7 },
    );
  });

  it("tells past and future in one unit", () => {
    const now = Date.parse("2030-01-10T00:00:00Z");
    const times = ["2030-01-09T23:58:30Z", "2030-01-09T21:00:00Z", "2030-01-21T23:59:59Z"];
    expect(times.map((time) => relativeTime(time, now))).toEqual(["90s ago", "3h ago", "in 12d"]);
  });
});

describe("the choice of server and token", () => {
  const other = "https://other.example.test";
  function target(url?: string, token?: string, wanted?: string) {
    vi.stubEnv("AIRFIELD_HOME", home);
    vi.stubEnv("AIRFIELD_URL", url);
    vi.stubEnv("AIRFIELD_TOKEN", token);
    return findTarget(wanted);
  }

  it("uses the saved sign-in for its own address, however that is spelled", async () => {
    const expected = { url: saved.url, token: saved.token, savedOrg: "acme" };
    expect(await target()).toEqual(expected);
    expect(await target("HTTPS://Saved.example.test:443/")).toEqual(expected);
  });

  it("prefers the environment, and then forgets the saved organisation", async () => {
    expect(await target(other, "given")).toEqual({ url: other, token: "given" });
    expect(await target(undefined, "given")).toEqual({ url: saved.url, token: "given" });
  });

  it("never pairs a token with another address", async () => {
    await expect(target(other)).rejects.toThrow(`Not signed in to ${other}`);
    await expect(target(undefined, undefined, other)).rejects.toThrow(`Not signed in to ${other}`);
    await expect(target(undefined, "given", other)).rejects.toThrow(`Not signed in to ${other}`);
    expect(await target(other, "given", saved.url)).toMatchObject({ token: saved.token });
  });

  it.each(["localhost:3000", "ftp://a.test", "https://user:secret@a.test"])("refuses the address %s", async (url) => {
    await expect(target(url, "given")).rejects.toThrow("AIRFIELD_URL: Write the portal's address alone");
  });
});

describe("exit codes", () => {
  it.each([
    ["cluster crate shop", "Did you mean create"],
    ["cluster create", "missing required argument 'name'"],
    ["cluster list -o xml", "json, yaml"],
    ["cluster create shop --wait --timeout soon", "--timeout"],
    ["cluster create shop --wait --dry-run", "cannot be used with"],
    ["cluster create shop --ca-cert ca.crt", "--ca-key"],
    ["cluster update shop", "nothing to change"],
    ["cluster apply -f missing.yaml", "does not exist"],
    ["cluster apply -f .", "is a folder"],
    ["cluster apply -f /dev/zero", "limit of 1 MiB"],
  ])("refuses `%s` with 2 before it needs a server", async (line, message) => {
    const { code, stdout, stderr } = await runCli(line.split(" "), signedOut);
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr).toContain(message);
  });

  it("exits with 1 and says how to sign in when there is no sign-in", async () => {
    expect(await runCli(["cluster", "list"], signedOut)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("airfield up --detach"),
    });
  });

  it("exits with 1 and says what to check when something else, or nothing, answers", async () => {
    const server = createServer((_, response) => response.writeHead(502).end("<h1>Bad Gateway</h1>"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${server.address().port}`;
    const list = () => runCli(["cluster", "list"], { AIRFIELD_URL: url, AIRFIELD_TOKEN: "token" });
    expect(await list()).toMatchObject({ code: 1, stderr: expect.stringMatching(/HTTP 502.*Check AIRFIELD_URL/s) });
    await once(server.close(), "close");
    expect(await list()).toMatchObject({ code: 1, stderr: expect.stringMatching(/Cannot reach .*ECONNREFUSED/) });
  });

  it("ends quietly when its reader has gone", async () => {
    const child = spawn(process.execPath, [main, "completion", "bash"]);
    child.stdout.destroy();
    const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: [] });
  });
});
