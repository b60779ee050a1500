import type { CertifiedKey, JsonObject } from "@airfield/domain";
import { stringify } from "yaml";
import { base64 } from "./files.ts";

export interface KubeconfigInput {
  name: string;
  server: string;
  trustBundle: string;
  user: CertifiedKey | { exec: { command: string; args: string[]; env: Record<string, string> } };
}

export function renderKubeconfig({ name, server, trustBundle, user }: KubeconfigInput): string {
  const cluster = { server, "certificate-authority-data": base64(trustBundle) };
  // kubectl reads YAML 1.1, where an unquoted "no" or "010" is not text.
  return stringify(kubeconfigDocument(name, cluster, credentials(user)), { version: "1.1", lineWidth: 0 });
}

export function kubeconfigDocument(name: string, cluster: JsonObject, user: JsonObject): JsonObject {
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
}

function credentials(user: KubeconfigInput["user"]): JsonObject {
  if (!("exec" in user)) {
    return { "client-certificate-data": base64(user.certificate), "client-key-data": base64(user.privateKey) };
  }
  const { command, args, env } = user.exec;
  return {
    exec: {
      apiVersion: "client.authentication.k8s.io/v1",
      command,
      args,
      env: Object.entries(env).map(([name, value]) => ({ name, value })),
      interactiveMode: "Never",
    },
  };
}
