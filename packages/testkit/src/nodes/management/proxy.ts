import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { JsonObject } from "@airfield/domain";
import { canListen, toolBinary } from "@airfield/local";
import { eventually } from "../../eventually.ts";
import { removeFolder, scratchFolder } from "../../scratch.ts";
import { testService } from "../../service.ts";
import { addressOf } from "../network.ts";
import type { TestManagementCluster } from "./cluster.ts";

const door = { address: addressOf(1), port: 8443 };

export const routerSettings = {
  gateway: { kind: "gateway", ...door, namespace: "default", name: "tenants" },
  ingress: { kind: "ingress", ...door, className: "nginx" },
} as const;

const group = "gateway.networking.k8s.io";
const gatewayKinds = {
  GatewayClass: "gatewayclasses",
  Gateway: "gateways",
  HTTPRoute: "httproutes",
  GRPCRoute: "grpcroutes",
  TLSRoute: "tlsroutes",
  ReferenceGrant: "referencegrants",
  BackendTLSPolicy: "backendtlspolicies",
};

/** The kinds that Traefik watches, without the Gateway API's own validation and defaults. */
function definition([kind, plural]: [string, string]): JsonObject {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const version = (name: string): JsonObject => ({
    name,
    served: true,
    storage: name === "v1",
    schema,
    subresources: { status: {} },
  });
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, annotations: { "api-approved.kubernetes.io": "unapproved, for tests" } },
    spec: {
      group,
      names: { kind, plural },
      scope: kind === "GatewayClass" ? "Cluster" : "Namespaced",
      versions: (kind === "ReferenceGrant" ? ["v1", "v1beta1"] : ["v1"]).map(version),
    },
  };
}

const listener = {
  name: "tls",
  port: door.port,
  protocol: "TLS",
  tls: { mode: "Passthrough" },
  allowedRoutes: { namespaces: { from: "All" }, kinds: [{ group, kind: "TLSRoute" }] },
};

const objects: Record<keyof typeof routerSettings, JsonObject[]> = {
  gateway: [
    ...Object.entries(gatewayKinds).map(definition),
    {
      apiVersion: `${group}/v1`,
      kind: "GatewayClass",
      metadata: { name: "traefik" },
      spec: { controllerName: "traefik.io/gateway-controller" },
    },
    {
      apiVersion: `${group}/v1`,
      kind: "Gateway",
      metadata: { namespace: "default", name: "tenants" },
      spec: { gatewayClassName: "traefik", listeners: [listener] },
    },
  ],
  ingress: [
    {
      apiVersion: "networking.k8s.io/v1",
      kind: "IngressClass",
      metadata: { name: "nginx" },
      spec: { controller: "k8s.io/ingress-nginx" },
    },
  ],
};

const providers = { gateway: "kubernetesgateway", ingress: "kubernetesingressnginx" };

/** A real Traefik that follows the management cluster's routes of one kind, and dials its pods from outside. */
export async function startIngressProxy(
  { api, kubeconfig }: TestManagementCluster,
  kind: keyof typeof routerSettings,
): Promise<{ close(): Promise<void> }> {
  for (const object of objects[kind]) {
    await eventually(() => {
      api.forgetKinds();
      return api.apply(object);
    });
  }
  const dir = scratchFolder("proxy");
  writeFileSync(join(dir, "kubeconfig"), kubeconfig, { mode: 0o600 });
  const args = [
    `--providers.${providers[kind]}=true`,
    ...(kind === "ingress" ? ["--providers.kubernetesingressnginx.httpsentrypoint=tls"] : []),
    "--providers.providersthrottleduration=100ms",
    `--entrypoints.tls.address=${door.address}:${door.port}`,
    "--entrypoints.tls.transport.lifecycle.gracetimeout=1ms",
    "--global.checknewversion=false",
    "--global.sendanonymoususage=false",
    `--log.filepath=${join(dir, "log")}`,
  ];
  const program = { command: toolBinary("traefik"), args, cwd: dir, env: { KUBECONFIG: join(dir, "kubeconfig") } };
  const service = testService(program, async () => {
    if (await canListen(door.address, door.port)) throw new Error("Traefik does not listen yet.");
  });
  await service.start();
  return { close: () => service.stop().then(() => removeFolder(dir)) };
}
