import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readManagementKubeconfig } from "../src/index.ts";

const token = "very-secret";

function kubeconfig(cluster = {}, user = {}) {
  return JSON.stringify({
    "current-context": "x",
    contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
    clusters: [{ name: "c", cluster: { server: "https://api.example.test/k8s/", ...cluster } }],
    users: [{ name: "u", user: { token, ...user } }],
  });
}

describe("a management cluster's kubeconfig", () => {
  it("gives the server and the token", () => {
    const { server, address } = readManagementKubeconfig(kubeconfig());
    expect([server, address.port, address.token()]).toEqual(["https://api.example.test/k8s", 443, token]);
    expect(readManagementKubeconfig(kubeconfig({ server: "https://[2001:db8::1]:6443" })).address).toMatchObject({
      host: "2001:db8::1",
      serverName: undefined,
    });
  });

  it.each([
    [{}, { exec: { command: "helper" } }, "runs a program"],
    [{}, { tokenFile: "token" }, "names a file"],
    [{ "certificate-authority": "ca.pem" }, {}, "names a file"],
    [{ "insecure-skip-tls-verify": true }, {}, "whoever answers"],
    [{ server: "http://api.example.test" }, {}, "https://"],
    [{ "certificate-authority-data": "bm8=" }, {}, "PEM in base64"],
    [{}, { token: "two\nlines" }, "no usable credentials"],
  ])("is refused with %j and %j", (cluster, user, cause) => {
    expect(() => readManagementKubeconfig(kubeconfig(cluster, user))).toThrow(cause);
  });

  it("is read or refused by its field, however it is damaged, and never quoted", async () => {
    const whole = kubeconfig();
    const damage = fc.property(fc.nat(whole.length), fc.nat(8), fc.string({ maxLength: 4 }), (at, cut, text) => {
      try {
        readManagementKubeconfig(whole.slice(0, at) + text + whole.slice(at + cut));
      } catch (error) {
        expect(error.message).toMatch(/^kubeconfig: /);
        expect(error.message).not.toContain(token);
      }
    });
    await fc.assert(damage, { seed: 7, numRuns: 300 });
  });
});
