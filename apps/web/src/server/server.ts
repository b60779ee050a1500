import type { CoreServices } from "@airfield/core";

export interface WebServer {
  services: CoreServices;
  handleApi(request: Request): Promise<Response>;
  handleMetrics(request: Request): Promise<Response>;
  handleStripe(request: Request): Promise<Response>;
}

declare global {
  var airfieldServer: WebServer | undefined;
}

/**
 * Next bundles pages and routes apart. Reaching the back end through a global keeps one copy of its code, one pool
 * and one LISTEN connection per process.
 */
export function server(): WebServer {
  if (globalThis.airfieldServer === undefined) throw new Error("The server has not been started.");
  return globalThis.airfieldServer;
}
