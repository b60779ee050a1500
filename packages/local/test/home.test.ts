import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { freePort, removeFolder, scratchFolder } from "@airfield/testkit";
import { afterEach, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { findHome } from "../src/home/home.ts";
import { homeDir, homePath } from "../src/home/layout.ts";
import { blockSize, claimPortBlock } from "../src/home/ports.ts";
import { ensureSecrets } from "../src/home/secrets.ts";
import { mergeSettings, unknownSettings } from "../src/home/settings.ts";
import { ensureEtcdCertificates, readEtcdKey } from "../src/installer/etcd-certificates.ts";
import { checkListeners } from "../src/installer/listeners.ts";

let dir: string;
beforeEach(() => {
  dir = scratchFolder("home");
});
afterEach(() => removeFolder(dir));

describe("a home", () => {
  it("is AIRFIELD_HOME, or else under XDG_STATE_HOME", () => {
    expect(homeDir({ AIRFIELD_HOME: "/srv/a/", XDG_STATE_HOME: "/state" })).toBe("/srv/a");
    expect(homeDir({ AIRFIELD_HOME: "", XDG_STATE_HOME: "/state" })).toBe("/state/airfield");
  });

  it("names a damaged file without quoting it", () => {
    writeFileSync(homePath(dir, "config"), "hunter2");
    expect(() => findHome(dir)).toThrow(/home\.json is damaged\. Restore it from a backup\.\nIt is not JSON\.$/);
  });

  it("makes its secrets once, for its owner alone", () => {
    expect(ensureSecrets(dir)).toEqual(ensureSecrets(dir));
    for (const path of [homePath(dir, "masterKey"), homePath(dir, "passwords")]) {
      expect([statSync(path).mode & 0o777, statSync(dirname(path)).mode & 0o777]).toEqual([0o600, 0o700]);
    }
  });

  it.each(["masterKey", "passwords"] as const)("never replaces a lost %s file once it has a database", (entry) => {
    ensureSecrets(dir);
    mkdirSync(join(dir, "postgres/data"), { recursive: true });
    rmSync(homePath(dir, entry));
    expect(() => ensureSecrets(dir)).toThrow("is missing. Restore it from a backup");
    expect(existsSync(homePath(dir, entry))).toBe(false);
  });
});

describe("settings", () => {
  it("are remembered, replaced by the environment, and reset by an empty value", () => {
    const remembered = { AIRFIELD_LOG_LEVEL: "debug", AIRFIELD_LEASE_DURATION: "5s", AIRFIELD_ROUTER_PORT: "8443" };
    const environment = { AIRFIELD_LEASE_DURATION: "7s", AIRFIELD_ROUTER_PORT: "", AIRFIELD_TOKEN: "secret" };
    expect(mergeSettings(remembered, environment)).toEqual({
      AIRFIELD_LOG_LEVEL: "debug",
      AIRFIELD_LEASE_DURATION: "7s",
    });
  });

  it.each([
    ["AIRFIELD_LEASE_DURATION", "soon"],
    ["AIRFIELD_ROUTER_PORT", "65536"],
    ["AIRFIELD_ADDRESS", "0.0.0.0"],
    ["AIRFIELD_ADDRESS", "0:0::0"],
    ["AIRFIELD_ADDRESS", "example.test"],
    ["AIRFIELD_PUBLIC_URL", "https://example.test/portal"],
    ["AIRFIELD_PUBLIC_URL", "example.test"],
  ])("refuse %s=%s by name", (name, value) => {
    expect(() => mergeSettings({}, { [name]: value })).toThrow(new RegExp(`^${name}: `));
  });

  it("warn of an unknown name, and suggest only a close one", () => {
    expect(unknownSettings({ AIRFIELD_LOGLEVEL: "x", AIRFIELD_ZEBRA: "x", AIRFIELD_HOME: "x", PATH: "x" })).toEqual([
      { field: "AIRFIELD_LOGLEVEL", message: expect.stringContaining("Did you mean AIRFIELD_LOG_LEVEL?") },
      { field: "AIRFIELD_ZEBRA", message: expect.not.stringContaining("Did you mean") },
    ]);
  });
});

describe("ports", () => {
  it("are never shared by homes that start at the same moment, and stay below the waker's", async () => {
    const homes = Array.from({ length: 12 }, (_, index) => join(dir, String(index)));
    const blocks = await Promise.all(homes.map(claimPortBlock));
    expect(new Set(blocks).size).toBe(homes.length);
    expect(Math.max(...blocks) + blockSize).toBeLessThanOrEqual(20_000);
  });

  it("are refused when another program or another service has them", async () => {
    const home = { dir, firstPort: await claimPortBlock(dir), settings: {} };
    const webPort = await freePort();
    await checkListeners({ ...home, webPort }, []);
    const server = createServer().listen(webPort, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    await expect(checkListeners({ ...home, webPort }, [])).rejects.toThrow(/^--port: .* is in use by another program/);
    await checkListeners({ ...home, webPort }, [{ service: "web", host: "127.0.0.1", port: webPort }]);
    await expect(checkListeners({ ...home, webPort: home.firstPort + 30 }, [])).rejects.toThrow("is kept for router");
  });
});

describe("etcd's certificates", () => {
  const inYears = (years: number) => new Date(Date.now() + years * 365 * 86_400_000);

  it("are renewed when due, under the same authority", async () => {
    await ensureEtcdCertificates(dir, new Date());
    const [authority, admin] = [readEtcdKey(dir, "client-ca"), readEtcdKey(dir, "admin")];
    await ensureEtcdCertificates(dir, inYears(1));
    expect(readEtcdKey(dir, "admin")).toEqual(admin);
    await ensureEtcdCertificates(dir, inYears(4.5));
    expect(readEtcdKey(dir, "admin")).not.toEqual(admin);
    expect(readEtcdKey(dir, "client-ca")).toEqual(authority);
  });

  it("are issued again when a crash left a key without its certificate", async () => {
    await ensureEtcdCertificates(dir, new Date());
    const before = readEtcdKey(dir, "admin");
    writeFileSync(join(dir, "pki/admin.key"), readFileSync(join(dir, "pki/member.key")));
    await ensureEtcdCertificates(dir, new Date());
    expect(readEtcdKey(dir, "admin").certificate).not.toBe(before.certificate);
  });

  it("never get a new authority once the store has data", async () => {
    await ensureEtcdCertificates(dir, new Date());
    mkdirSync(join(dir, "data"));
    rmSync(join(dir, "pki/client-ca.key"));
    await expect(ensureEtcdCertificates(dir, new Date())).rejects.toThrow("authority is missing or damaged");
  });
});
