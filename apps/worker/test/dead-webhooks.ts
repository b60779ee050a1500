import { once } from "node:events";
import { createServer } from "node:net";
import { createAuthority, issueCertificate } from "@airfield/pki";

const apiVersion = "admissionregistration.k8s.io/v1";
const namespace = "hooks";

export const silentRef = { apiVersion, kind: "MutatingWebhookConfiguration", name: "silent" };
export const guardRef = { apiVersion, kind: "ValidatingWebhookConfiguration", name: "guard" };

const program = `
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
createServer({ cert: process.env.CERT, key: process.env.KEY }, async (request, response) => {
  const { apiVersion, kind, request: { uid, name } } = await json(request);
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ apiVersion, kind, response: { uid, allowed: name !== "forbidden" } }));
}).listen(8443);`;

export const webhookImage = {
  name: "example.test/hook:1",
  files: { "/bin/node": process.execPath },
  texts: { "/hook.mjs": program },
  entrypoint: ["/bin/node", "/hook.mjs"],
};

export function deployment(inNamespace, name, container) {
  const labels = { app: name };
  const spec = { containers: [{ name, imagePullPolicy: "Never", ...container }] };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace: inNamespace },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

/** Two fail-closed webhooks on everything, one at a port that never answers and one with no pod, and a dead APIService. */
export async function deadWebhooks() {
  const sockets = new Set();
  const silence = createServer((socket) => sockets.add(socket.on("error", () => {}).resume()));
  await once(silence.listen(0, "127.0.0.1"), "listening");

  const [now, lifetimeSeconds] = [new Date(), 3600];
  const signer = await createAuthority({ commonName: "hooks", lifetimeSeconds, now });
  const profile = {
    commonName: "hook",
    organizations: [],
    usages: ["server"],
    names: ["hook.hooks.svc"],
    lifetimeSeconds,
  };
  const { certificate, privateKey } = await issueCertificate({ profile, signer, now });
  const inPod = { service: { namespace, name: "hook" }, caBundle: btoa(signer.certificate) };
  const configuration = ({ name, ...type }, clientConfig, extras) => ({
    ...type,
    metadata: { name },
    webhooks: [
      {
        name: `${name}.example.test`,
        clientConfig,
        rules: [{ operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"] }],
        failurePolicy: "Fail",
        timeoutSeconds: 30,
        sideEffects: "None",
        admissionReviewVersions: ["v1"],
        ...extras,
      },
    ],
  });

  return {
    inPod,
    backend: [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { name: "hook", namespace },
        spec: { selector: { app: "hook" }, ports: [{ port: 443, targetPort: 8443 }] },
      },
      deployment(namespace, "hook", {
        image: webhookImage.name,
        env: [
          { name: "CERT", value: certificate },
          { name: "KEY", value: privateKey },
        ],
        readinessProbe: { tcpSocket: { port: 8443 }, periodSeconds: 1 },
      }),
      {
        apiVersion: "apiregistration.k8s.io/v1",
        kind: "APIService",
        metadata: { name: "v1.dead.example.test" },
        spec: {
          group: "dead.example.test",
          version: "v1",
          groupPriorityMinimum: 100,
          versionPriority: 100,
          service: { namespace, name: "absent" },
        },
      },
    ],
    configurations: [
      configuration(silentRef, { url: `https://127.0.0.1:${silence.address().port}/` }),
      configuration(guardRef, inPod, { matchConditions: [{ name: "theirs", expression: "true" }] }),
    ],
    close() {
      for (const socket of sockets) socket.destroy();
      silence.close();
    },
  };
}
