import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { type AirfieldError, bareHost, hostPort, isIpAddress, isRecord, refuseField } from "@airfield/domain";
import { parse } from "yaml";
import type { ServerAddress } from "../../connection.ts";

export interface ManagementAccess {
  /** The API server's URL. It holds no secret. */
  server: string;
  address: ServerAddress;
}

type Fields = Record<string, unknown>;

export const maxKubeconfigBytes = 256 * 1024;
const serviceAccountDir = "/var/run/secrets/kubernetes.io/serviceaccount";

const embed = "names a file. Embed it with `kubectl config view --minify --flatten`.";
const useAccount = "Use a service account's token or a client certificate.";
// A worker would run or read whatever these name. The client library's own parser already does, so it is not used.
const refusedFields: Record<string, string> = {
  exec: `runs a program. ${useAccount}`,
  "auth-provider": `needs a plugin. ${useAccount}`,
  username: `is basic authentication. ${useAccount}`,
  as: `impersonates. ${useAccount}`,
  tokenFile: "names a file. Put the token itself in `token`.",
  "client-certificate": embed,
  "client-key": embed,
  "certificate-authority": embed,
  "insecure-skip-tls-verify": "would send every tenant's keys to whoever answers. Give certificate-authority-data.",
  "proxy-url": "is not supported. Workers have to reach the API server directly.",
};

function refuse(message: string): AirfieldError {
  return refuseField("kubeconfig", message);
}

function documentOf(text: string): Fields {
  if (Buffer.byteLength(text) > maxKubeconfigBytes) throw refuse("This must have at most 256 KiB.");
  try {
    const document: unknown = parse(text, { logLevel: "error" });
    if (isRecord(document)) return document;
  } catch {
    // The parser's message quotes the text, which holds a credential.
  }
  throw refuse("This is not a kubeconfig in YAML or JSON.");
}

function entryOf(document: Fields, kind: "context" | "cluster" | "user", name: unknown): Fields {
  const list = document[`${kind}s`];
  const entries = Array.isArray(list) ? list.filter(isRecord) : [];
  const named = name ? entries.filter((entry) => entry.name === name) : entries;
  const fields = named[0]?.[kind];
  if (named.length !== 1 || !isRecord(fields)) {
    throw refuse(`It must lead to exactly one ${kind}. Make it with \`kubectl config view --minify --flatten\`.`);
  }
  const refused = Object.keys(refusedFields).find((field) => fields[field]);
  if (refused !== undefined) throw refuse(`The ${kind}'s "${refused}" ${refusedFields[refused]}`);
  return fields;
}

function pemOf(fields: Fields, field: string, check: (pem: string) => unknown): string | undefined {
  if (!fields[field]) return undefined;
  try {
    const pem = Buffer.from(fields[field] as string, "base64").toString();
    check(pem);
    return pem;
  } catch {
    throw refuse(`"${field}" cannot be read. It must be PEM in base64.`);
  }
}

function credentialsOf(user: Fields): Pick<ServerAddress, "client" | "token"> {
  const certificate = pemOf(user, "client-certificate-data", (pem) => new X509Certificate(pem));
  const privateKey = pemOf(user, "client-key-data", createPrivateKey);
  if (certificate && privateKey) {
    if (new X509Certificate(certificate).checkPrivateKey(createPrivateKey(privateKey))) {
      return { client: { certificate, privateKey } };
    }
    throw refuse("The client key does not belong to the client certificate.");
  }
  const token = typeof user.token === "string" ? user.token.trim() : "";
  if (/^[!-~]+$/.test(token)) return { token: () => token };
  throw refuse(`Its user has no usable credentials. ${useAccount}`);
}

/** Takes the current context of a kubeconfig that holds everything itself. */
export function readManagementKubeconfig(text: string): ManagementAccess {
  const document = documentOf(text);
  const context = entryOf(document, "context", document["current-context"]);
  const cluster = entryOf(document, "cluster", context.cluster);
  const url = typeof cluster.server === "string" ? URL.parse(cluster.server) : null;
  if (url?.protocol !== "https:" || url.username || url.password || url.search) {
    throw refuse("Its server must be an https:// URL without a user or a query.");
  }
  const host = bareHost(url.hostname);
  const basePath = url.pathname.replace(/\/+$/, "");
  const serverName = typeof cluster["tls-server-name"] === "string" ? cluster["tls-server-name"] : "";
  return {
    server: url.origin + basePath,
    address: {
      host,
      port: Number(url.port || 443),
      basePath,
      serverName: [serverName, host].find((name) => name !== "" && !isIpAddress(name)),
      trustBundle: pemOf(cluster, "certificate-authority-data", (pem) => new X509Certificate(pem)),
      ...credentialsOf(entryOf(document, "user", context.user)),
    },
  };
}

/** The service account of the pod that this process runs in. */
export function inClusterAccess(host: string, port: number): ManagementAccess {
  return {
    server: `https://${hostPort(host, port)}`,
    address: {
      host,
      port,
      trustBundle: readFileSync(`${serviceAccountDir}/ca.crt`, "utf8"),
      // The kubelet replaces it every hour.
      token: () => readFileSync(`${serviceAccountDir}/token`, "utf8").trim(),
    },
  };
}
