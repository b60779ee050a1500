import { createServer, type Server, type Socket } from "node:net";
import type { WakerPortRecord } from "@airfield/db";
import type { Logger } from "@airfield/domain";

const retryMs = 5000;

interface Listener extends WakerPortRecord {
  server: Server;
  retry?: NodeJS.Timeout;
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
      clearTimeout(listener.retry);
      listener.server.close();
      this.open.delete(id);
    }
    for (const record of wanted) if (!this.open.has(record.clusterId)) this.listen(record);
  }

  private listen(record: WakerPortRecord): void {
    const { clusterId, host, port } = record;
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => this.onClient(clusterId, socket));
    const listener: Listener = { ...record, server };
    // Workers on one machine share the port.
    const bind = (): Server => server.listen({ host, port, reusePort: true });
    server.on("error", (error) => {
      if (listener.retry === undefined) this.log.error({ error, clusterId, port }, "the waker cannot listen");
      if (this.open.get(clusterId) === listener && !server.listening) listener.retry = setTimeout(bind, retryMs);
    });
    this.open.set(clusterId, listener);
    bind();
  }
}
