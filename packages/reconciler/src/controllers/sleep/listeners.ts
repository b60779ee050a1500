import { createServer, type Server, type Socket } from "node:net";
import type { WakerPortRecord } from "@airfield/db";
import type { Logger } from "@airfield/domain";

interface Listener extends WakerPortRecord {
  server: Server;
  /** Undefined until a bind has failed. */
  unbound?: boolean;
}

/** One port for each cluster, since a client that dials an address sends no name. */
export class Listeners {
  private readonly log: Logger;
  private readonly onClient: (clusterId: string, socket: Socket) => void;
  private readonly open = new Map<string, Listener>();

  constructor(log: Logger, onClient: (clusterId: string, socket: Socket) => void) {
    this.log = log;
    this.onClient = onClient;
  }

  /** Makes `wanted` the listeners of those clusters, or of all. */
  set(wanted: readonly WakerPortRecord[], clusterIds: Iterable<string> = [...this.open.keys()]): void {
    const byCluster = new Map(wanted.map((record) => [record.clusterId, record]));
    for (const id of clusterIds) {
      const [listener, record] = [this.open.get(id), byCluster.get(id)];
      if (listener === undefined || (listener.host === record?.host && listener.port === record.port)) continue;
      listener.server.close();
      this.open.delete(id);
    }
    for (const record of wanted) if (!this.open.has(record.clusterId)) this.listen(record);
  }

  retryUnbound(): void {
    for (const listener of this.open.values()) {
      if (!listener.unbound) continue;
      listener.unbound = false;
      bind(listener);
    }
  }

  private listen(record: WakerPortRecord): void {
    const { clusterId, port } = record;
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => this.onClient(clusterId, socket));
    const listener: Listener = { ...record, server };
    server.on("error", (error) => {
      if (listener.unbound === undefined) this.log.error({ error, clusterId, port }, "the waker cannot listen");
      listener.unbound = !server.listening;
    });
    this.open.set(clusterId, listener);
    bind(listener);
  }
}

// Workers on one machine share the port.
function bind({ server, host, port }: Listener): void {
  server.listen({ host, port, reusePort: true });
}
