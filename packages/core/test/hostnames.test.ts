import { describe, expect, it } from "vitest";
import { moveHostname } from "../src/clusters/hostnames.ts";

describe("the portal's hostname", () => {
  async function claimedIn(access: string, hostname: string) {
    const claimed = [];
    const call = { settings: { AIRFIELD_PUBLIC_URL: "https://airfield.example.test:8443" } };
    const tx = { hostnames: { holdAssignee: async () => undefined, claim: async (name) => void claimed.push(name) } };
    await moveHostname(call, tx, { id: "c1", hostnames: [], region: { access } }, null, hostname);
    return claimed;
  }

  it.each(["inCluster", "kubeconfig"])("is refused to a cluster in a region with %s access", async (access) => {
    await expect(claimedIn(access, "airfield.example.test")).rejects.toThrow("is the portal's own name");
    expect(await claimedIn(access, "shop.airfield.example.test")).toEqual(["shop.airfield.example.test"]);
  });

  it("is free on a home, whose router has a port of its own", async () => {
    expect(await claimedIn("embedded", "airfield.example.test")).toEqual(["airfield.example.test"]);
  });
});
