import { Agent as HttpAgent } from "node:http";
import { Agent as HttpsAgent } from "node:https";

/**
 * For services on the internet: these follow HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Node's global agents are left alone,
 * since tenants' API servers and datastores must be dialled directly.
 */
export function proxiedAgents(): { httpAgent: HttpAgent; httpsAgent: HttpsAgent } {
  const options = { keepAlive: true, proxyEnv: process.env };
  return { httpAgent: new HttpAgent(options), httpsAgent: new HttpsAgent(options) };
}
