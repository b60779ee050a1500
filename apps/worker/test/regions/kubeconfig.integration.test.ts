import { existsSync } from "node:fs";
import { join } from "node:path";
import { regionKubeconfigContext } from "@airfield/domain";
import { eventually, freePort, startPlatform } from "@airfield/testkit";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { kubeconfigFor } from "./support.ts";

const token = "the-management-token";
let p;
let regions;
let closed;

beforeAll(async () => {
  p = await startPlatform({ worker: false });
  ({ regions } = p.api.admin);
  closed = { server: `https://127.0.0.1:${await freePort()}` };
});
afterEach(() => p.stopWorkers());
afterAll(() => p?.close());

describe("a kubeconfig", () => {
  const adding = (kubeconfig: string) => regions.add.mutate({ name: "east", kubeconfig });

  it("that would have a worker run or read something is refused, by the name of its field", async () => {
    p.startWorker();
    const marker = join(p.home, "ran");
    const file = join(p.home, "credential");
    const refused = [
      [{}, { exec: { command: "touch", args: [marker] } }, '"exec" runs a program'],
      [{}, { "auth-provider": { name: "oidc" } }, '"auth-provider" needs a plugin'],
      [{}, { tokenFile: file }, '"tokenFile" names a file'],
      [{}, { "client-certificate": file }, '"client-certificate" names a file'],
      [{}, { "client-key": file }, '"client-key" names a file'],
      [{ "certificate-authority": file }, {}, '"certificate-authority" names a file'],
      [{ "insecure-skip-tls-verify": true }, {}, '"insecure-skip-tls-verify" would send'],
      [{ server: closed.server.replace("https", "http") }, {}, "must be an https:// URL"],
      [{ "certificate-authority-data": "none" }, {}, "must be PEM in base64"],
      [{}, { token: "" }, "no usable credentials"],
      [{}, {}, "Region east cannot be reached"],
    ];
    for (const [cluster, user, message] of refused) {
      const error = await adding(kubeconfigFor({ ...closed, ...cluster }, { token, ...user })).catch((each) => each);
      expect(error.data).toMatchObject({
        httpStatus: 400,
        issues: [{ field: "kubeconfig", message: expect.stringContaining(message) }],
      });
    }
    await expect(adding(`token: [${token}`)).rejects.toThrow(/^kubeconfig: This is not a kubeconfig in YAML or JSON.$/);
    await expect(adding("#".repeat(65 * 1024))).rejects.toThrow(/^kubeconfig: /);
    await expect(regions.add.mutate({ name: "east" })).rejects.toThrow("Give either a kubeconfig");
    await expect(regions.add.mutate({ name: "east", inCluster: true })).rejects.toThrow("does not run in a pod");
    expect(existsSync(marker)).toBe(false);
    expect(await p.sql(`SELECT id FROM "Region" UNION SELECT id FROM "RegionCandidate"`)).toEqual([{ id: "local" }]);
  });

  it("reaches the worker sealed, and not in the job", async () => {
    const ask = vi.spyOn(p.core.jobs, "ask");
    onTestFinished(() => ask.mockRestore());
    const refusal = expect(adding(kubeconfigFor(closed, { token }))).rejects.toThrow("cannot be reached");
    await eventually(() => ask.mock.calls.length > 0);
    const [{ regionId, sealedKubeconfig }] = await p.sql(`SELECT * FROM "RegionCandidate"`);
    expect(JSON.stringify([ask.mock.calls, sealedKubeconfig])).not.toContain(token);
    expect(p.keyring.unseal(sealedKubeconfig, regionKubeconfigContext(regionId))).toContain(token);
    p.startWorker();
    await refusal;
  });
});
