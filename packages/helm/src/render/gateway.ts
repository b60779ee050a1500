import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { KubernetesError } from "@airfield/k8s";
import type { ClusterApi, Resources } from "./discovery.ts";

export interface ClusterView {
  api: ClusterApi;
  version: string;
  resources: Resources;
}

export interface Gateway {
  url: string;
  /** Why the cluster gave no answer to a lookup, which is no fault of the chart's. */
  outage?: unknown;
  close(): void;
}

/** One object or a list, and no subresource: `proxy` would have the API server dial what the chart chooses. */
const lookupPath = /^\/(?:api\/v1|apis\/[\w.-]+\/[\w-]+)(?:\/namespaces\/[\w-]+(?=\/))?\/[\w-]+(?:\/[^/]+)?$/;

function discoveryAt(path: string, { version, resources }: ClusterView): object | undefined {
  if (path === "/version") {
    const [major, minor] = version.split(".");
    return { gitVersion: `v${version}`, major, minor };
  }
  if (path === "/api") return { kind: "APIVersions", versions: ["v1"] };
  if (path === "/apis") {
    const grouped = [...resources.keys()].filter((each) => each !== "v1");
    const groups = Array.from(
      Map.groupBy(grouped, (each) => each.split("/")[0]),
      ([name, all]) => ({ name, versions: all.map((each) => ({ groupVersion: each, version: each.split("/")[1] })) }),
    );
    return { kind: "APIGroupList", apiVersion: "v1", groups };
  }
  const groupVersion = path.replace(/^\/apis?\//, "");
  const listed = resources.get(groupVersion);
  return listed && { kind: "APIResourceList", apiVersion: "v1", groupVersion, resources: listed };
}

/**
 * The cluster as Helm sees it during one render, on a loopback port behind a secret path. So Helm holds no key, can only
 * read, and finds the chart's own CRDs served before they are applied, as it would in `helm install`.
 */
export async function openGateway(view: ClusterView): Promise<Gateway> {
  const secret = `/${randomUUID()}`;

  async function answer(method: string | undefined, target: string): Promise<string> {
    const pathname = URL.parse(target, "http://gateway")?.pathname ?? "";
    const path = method === "GET" && pathname.startsWith(secret) ? pathname.slice(secret.length) : "";
    const discovered = discoveryAt(path, view);
    if (discovered) return JSON.stringify(discovered);
    if (lookupPath.test(path)) return view.api.text({ path });
    throw new KubernetesError(404, "NotFound", "the server could not find the requested resource");
  }

  const server = createServer(({ method, url = "" }, response) => {
    response.setHeader("content-type", "application/json");
    answer(method, url).then(
      (text) => response.end(text),
      (error: unknown) => {
        const refused = error instanceof KubernetesError && [400, 403, 404, 405].includes(error.status);
        if (!refused) gateway.outage ??= error;
        const { status: code, reason, message } = refused ? error : { status: 500, reason: "", message: "" };
        const status = { kind: "Status", apiVersion: "v1", status: "Failure", code, reason, message };
        response.writeHead(code).end(JSON.stringify(status));
      },
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const gateway: Gateway = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${secret}`,
    close: () => server.close().closeAllConnections(),
  };
  return gateway;
}
