import type { Client } from "./client.ts";

export abstract class Repository {
  protected readonly client: Client;

  constructor(client: Client) {
    this.client = client;
  }
}
