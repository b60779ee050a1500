import { connect, createServer, type Server } from "node:net";

export const loopback = "127.0.0.1";

/** Undefined when the port is taken, or is not this user's to take. */
export function tryListen(host: string, port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", () => resolve(undefined));
    server.listen({ host, port }, () => resolve(server.unref()));
  });
}

export async function canListen(host: string, port: number): Promise<boolean> {
  const server = await tryListen(host, port);
  if (server) await new Promise((resolve) => server.close(resolve));
  return server !== undefined;
}

/** Unlike `canListen`, it cannot take the port from a program that is starting. */
export function acceptsConnections(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (accepts: boolean): void => {
      socket.destroy();
      resolve(accepts);
    };
    // On this machine, only a listener whose backlog is full leaves a connection unanswered.
    const socket = connect({ host, port, timeout: 1000 }, () => settle(true));
    socket.on("timeout", () => settle(true)).on("error", () => settle(false));
  });
}
