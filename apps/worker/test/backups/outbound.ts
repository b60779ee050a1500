import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { buffer } from "node:stream/consumers";
import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { createAuthority, issueCertificate } from "@airfield/pki";
import { onTestFinished } from "vitest";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** Serves on loopback, with a certificate that this process trusts until the test ends. Gives its URL. */
export async function serveTls(handler) {
  const validity = { lifetimeSeconds: 3600, now: new Date() };
  const signer = await createAuthority({ commonName: "stand-in CA", ...validity });
  const profile = { commonName: "stand-in", organizations: [], usages: ["server"], names: ["127.0.0.1"], ...validity };
  const { certificate: cert, privateKey: key } = await issueCertificate({ profile, signer, now: validity.now });
  const trusted = getCACertificates();
  setDefaultCACertificates([...trusted, signer.certificate]);
  onTestFinished(() => setDefaultCACertificates(trusted));
  return `https://${await listen(createServer({ cert, key }, handler))}`;
}

/** Tunnels to ports on loopback, and counts the bytes that clients send through. */
export async function startProxy() {
  const proxy = { url: "", sentBytes: 0 };
  const server = createHttpServer().on("connect", (request, client) => {
    const upstream = connect(Number(request.url.split(":").at(-1)), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.on("data", (chunk) => (proxy.sentBytes += chunk.length));
      client.pipe(upstream).pipe(client);
    });
    for (const socket of [client, upstream]) socket.on("error", () => {});
    onTestFinished(() => void upstream.destroy());
  });
  proxy.url = `http://${await listen(server)}`;
  return proxy;
}

/** Buckets that take only requests signed for their region. Amazon redirects the others, and other providers refuse. */
export async function startRegionalS3(regionOfBucket, { redirects }) {
  const objects = new Map();
  const endpoint = await serveTls(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "https://127.0.0.1");
    const body = await buffer(request);
    const region = regionOfBucket[pathname.split("/")[1]];
    const refuse = (status, code, headers) =>
      response.writeHead(status, headers).end(`<Error><Code>${code}</Code><Message>No.</Message></Error>`);
    if (region === undefined) return refuse(404, "NoSuchBucket");
    if (!request.headers.authorization.includes(`/${region}/s3/`)) {
      if (redirects) return refuse(301, "PermanentRedirect", { "x-amz-bucket-region": region });
      return refuse(400, "AuthorizationHeaderMalformed");
    }
    if (searchParams.has("uploads")) return response.end("<ListMultipartUploadsResult/>");
    if (request.method === "PUT") objects.set(pathname, body);
    if (request.method === "DELETE") objects.delete(pathname);
    if (request.method !== "GET") return response.end();
    return objects.has(pathname) ? response.end(objects.get(pathname)) : refuse(404, "NoSuchKey");
  });
  return { endpoint, objects };
}
