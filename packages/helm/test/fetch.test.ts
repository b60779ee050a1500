import { packChart, serveCharts } from "@airfield/testkit/charts";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { fetchChart } from "../src/fetch/fetch.ts";

const loopback = { allowedCidrs: ["127.0.0.1/32"], bundleName: "mine" };
const login = { username: "reader", password: "hunter2" };
const basic = `Basic ${btoa("reader:hunter2")}`;
let charts;

beforeAll(async () => {
  const versions = ["1.9.0", "1.10.0+build.1", "2.0.0-rc.1"];
  charts = await Promise.all([...versions.map((version) => packChart("shop", version)), packChart("other", "3.0.0")]);
});

async function serve(before, served = charts) {
  const server = await serveCharts(served, before);
  onTestFinished(server.close);
  return server;
}

async function versionAt(reference, options = {}) {
  const { archive } = await fetchChart(reference, { ...loopback, ...options });
  return charts.find((chart) => chart.archive.equals(archive))?.version;
}

const redirect = (location) => new Response(null, { status: 302, headers: { location } });

describe("a repository", () => {
  it("gives the newest stable version, and alone gets the password", async () => {
    const seen = [];
    const store = await serve(({ headers }) => void seen.push(headers.get("authorization")));
    const { url } = await serve((request) => {
      if (request.headers.get("authorization") !== basic) return new Response(null, { status: 401 });
      if (request.url.endsWith(".tgz")) return redirect(`${store.url}/${request.url.split("/").at(-1)}`);
    });
    await expect(versionAt({ url: `${url}/shop` })).rejects.toThrow(
      /^chart\.url: \S+ answered 401\. Give a username and password that it accepts\.$/,
    );
    expect(await versionAt({ url: `${url}/shop`, ...login })).toBe("1.10.0+build.1");
    expect(seen).toEqual([null]);
  });

  it("needs no chart's name when it has just one, and lists them otherwise", async () => {
    const single = await serve(undefined, charts.slice(0, 2));
    expect(await fetchChart({ url: `${single.url}/`, version: "~1.9" }, loopback)).toEqual({
      archive: charts[0].archive,
      url: `${single.url}/shop`,
    });
    await expect(versionAt({ url: (await serve()).url })).rejects.toThrow(/no chart "mine".*one of shop, other\.$/);
  });

  it("is refused for an archive that is not the one listed", async () => {
    const { url } = await serve((request) => (request.url.endsWith(".tgz") ? new Response("changed") : undefined));
    await expect(versionAt({ url: `${url}/shop` })).rejects.toThrow("does not have the digest");
  });
});

describe("a registry", () => {
  it("gives a chart by tag or range, for a token from its own challenge", async () => {
    const { oci } = await serve((request) => {
      const { pathname, origin, searchParams } = new URL(request.url);
      const given = request.headers.get("authorization");
      if (pathname === "/token" && given === basic) return Response.json({ token: searchParams.get("scope") });
      const challenge = `Bearer realm="${origin}/token",service="test",scope="repository:charts/shop:pull"`;
      if (given === "Bearer repository:charts/shop:pull") return;
      return new Response(null, { status: 401, headers: { "www-authenticate": challenge } });
    });
    expect(await versionAt({ url: `${oci}/shop`, ...login })).toBe("1.10.0+build.1");
    expect(await versionAt({ url: `${oci}/shop:1.9.0`, ...login })).toBe("1.9.0");
    expect(await versionAt({ url: `${oci}/shop`, version: ">=1.0.0-0", ...login })).toBe("2.0.0-rc.1");
    await expect(versionAt({ url: `${oci}/shop`, version: "4.x", ...login })).rejects.toThrow(
      'chart.version: No version matches "4.x". Choose one of 2.0.0-rc.1, 1.10.0+build.1, 1.9.0.',
    );
    await expect(versionAt({ url: `${oci}/shop` })).rejects.toThrow("/token answered 401");
  });
});

describe("the rules for destinations", () => {
  const byName = (url) => url.replace("127.0.0.1", "inner.example.test");
  const resolve = async () => ["127.0.0.1"];

  it("hold for an address and for a name", async () => {
    let requests = 0;
    const { url, oci } = await serve(() => void requests++);
    for (const target of [`${url}/shop`, byName(`${url}/shop-1.9.0.tgz`), `${oci}/shop`]) {
      await expect(versionAt({ url: target }, { allowedCidrs: [], resolve })).rejects.toThrow("not a public address");
    }
    expect(requests).toBe(0);
  });

  it("hold for a redirect and for a registry's token server", async () => {
    const { url, oci } = await serve((request) => {
      const elsewhere = request.url.replace("127.0.0.1", "127.0.0.2");
      if (!request.url.includes("/v2/")) return redirect(elsewhere);
      return new Response(null, { status: 401, headers: { "www-authenticate": `Bearer realm="${elsewhere}"` } });
    });
    await expect(versionAt({ url: `${url}/shop` })).rejects.toThrow(/127\.0\.0\.2.*not a public address/);
    await expect(versionAt({ url: `${oci}/shop` })).rejects.toThrow(/127\.0\.0\.2.*not a public address/);
  });
});

it("gives up on an answer that is too large, too slow or a circle, and never repeats a query", async () => {
  const { url } = await serve((request) => {
    if (request.url.includes("large")) return new Response(Buffer.alloc(16 * 1024 * 1024 + 1));
    return request.url.includes("slow") ? new Promise(() => {}) : redirect(request.url);
  });
  await expect(versionAt({ url: `${url}/large.tgz?key=secret` })).rejects.toThrow(/large\.tgz cannot.* larger than 16/);
  await expect(versionAt({ url: `${url}/slow.tgz` }, { timeoutMs: 50 })).rejects.toThrow("did not answer in time");
  await expect(versionAt({ url: `${url}/round.tgz` })).rejects.toThrow("redirects more than 5 times");
});

it.each([
  ["file:///chart.tgz", "starts with https://"],
  ["stable/shop", "starts with https://"],
  ["http://reader:hunter2@127.0.0.1/shop", "in their own fields"],
  ["oci://127.0.0.1", "Write oci://HOST/PATH"],
])("refuses %s", (url, message) => expect(versionAt({ url }, { allowedCidrs: [] })).rejects.toThrow(message));
