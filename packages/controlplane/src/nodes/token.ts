import { randomInt } from "node:crypto";
import type { JoinPurpose, JsonObject } from "@airfield/domain";
import { base64 } from "../files.ts";
import { joiningGroup } from "./manifests.ts";

/** Kubernetes fixes the form: a public id of 6 characters and a secret of 16. */
export interface BootstrapToken {
  id: string;
  secret: string;
}

function randomText(length: number): string {
  return Array.from({ length }, () => randomInt(36).toString(36)).join("");
}

export function generateBootstrapToken(): BootstrapToken {
  return { id: randomText(6), secret: randomText(16) };
}

export function bootstrapTokenRef(id: string): { apiVersion: string; kind: string; namespace: string; name: string } {
  return { apiVersion: "v1", kind: "Secret", namespace: "kube-system", name: `bootstrap-token-${id}` };
}

export function bootstrapTokenSecret(
  { id, secret }: BootstrapToken,
  purpose: JoinPurpose,
  expiresAt: Date,
): JsonObject {
  const { apiVersion, kind, ...metadata } = bootstrapTokenRef(id);
  const values = {
    description: `Made by Airfield, to ${purpose} nodes.`,
    "token-id": id,
    "token-secret": secret,
    expiration: expiresAt.toISOString(),
    "auth-extra-groups": joiningGroup,
    "usage-bootstrap-authentication": "true",
    "usage-bootstrap-signing": String(purpose === "join"),
  };
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, base64(value)]));
  return { apiVersion, kind, metadata, type: "bootstrap.kubernetes.io/token", data };
}
