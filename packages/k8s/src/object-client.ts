import { errorMessage, hostPort, isRecord, type JsonObject } from "@airfield/domain";
import {
  ApiException,
  createConfiguration,
  KubernetesObjectApi,
  PatchStrategy,
  ServerConfiguration,
} from "@kubernetes/client-node";
import { Agent } from "undici";
import { fieldManager, type TenantAddress } from "./connection.ts";

export interface ObjectClient {
  /** Undefined when there is no such object. */
  read(object: JsonObject): Promise<unknown>;
  apply(object: JsonObject): Promise<void>;
  close(): Promise<void>;
}

type Header = Parameters<KubernetesObjectApi["read"]>[0];

/** A client for one piece of work: its deadline starts now. */
export function openObjectClient(address: TenantAddress): ObjectClient {
  const { host, port, serverName, trustBundle, client, timeoutMs = 10_000 } = address;
  const signal = AbortSignal.timeout(timeoutMs);
  // Our own dispatcher: a KubeConfig makes one for each request, and cannot anchor trust at an intermediate.
  const dispatcher = new Agent({
    connections: 4,
    connect: {
      servername: serverName,
      ca: trustBundle,
      allowPartialTrustChain: true,
      cert: client.certificate,
      key: client.privateKey,
      timeout: timeoutMs,
    },
  });
  const api = new KubernetesObjectApi(
    createConfiguration({
      baseServer: new ServerConfiguration(`https://${hostPort(host, port)}`, {}),
      promiseMiddleware: [
        {
          async pre(request) {
            request.setDispatcher(dispatcher);
            request.setSignal(signal);
            request.setHeaderParam("User-Agent", fieldManager);
            return request;
          },
          post: async (response) => response,
        },
      ],
    }),
  );
  const failure = (verb: string, { kind, metadata }: Header, cause: unknown): Error => {
    const reason = signal.aborted ? `no answer within ${timeoutMs} ms` : reasonOf(cause);
    return new Error(`Could not ${verb} ${kind} ${metadata.name}: ${reason}`);
  };
  return {
    async read(object: JsonObject): Promise<unknown> {
      const header = copyOf(object);
      try {
        return await api.read(header);
      } catch (error) {
        if (error instanceof ApiException && error.code === 404) return undefined;
        throw failure("read", header, error);
      }
    },
    async apply(object: JsonObject): Promise<void> {
      const body = copyOf(object);
      try {
        await api.patch(body, undefined, undefined, fieldManager, true, PatchStrategy.ServerSideApply);
      } catch (error) {
        throw failure("apply", body, error);
      }
    },
    close: () => dispatcher.destroy(),
  };
}

// The library writes defaults into what it is given.
function copyOf(object: JsonObject): Header {
  return structuredClone(object) as unknown as Header;
}

function reasonOf(error: unknown): string {
  if (!(error instanceof ApiException)) return errorMessage(error instanceof Error ? (error.cause ?? error) : error);
  try {
    const status: unknown = JSON.parse(String(error.body));
    if (isRecord(status) && typeof status.message === "string") return `${status.message} (HTTP ${error.code})`;
  } catch {
    // Not every answer is a Status: a proxy's is not.
  }
  return `HTTP ${error.code}`;
}
