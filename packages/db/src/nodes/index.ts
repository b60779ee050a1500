import type { Connection } from "../client.ts";
import { JoinTokenRepository } from "./join-tokens.ts";
import { NodeRepository } from "./nodes.ts";

export type * from "./join-tokens.ts";
export type * from "./nodes.ts";

export interface NodeRepositories {
  joinTokens: JoinTokenRepository;
  nodes: NodeRepository;
}

export function nodeRepositories(connection: Connection): NodeRepositories {
  return { joinTokens: new JoinTokenRepository(connection), nodes: new NodeRepository(connection) };
}
