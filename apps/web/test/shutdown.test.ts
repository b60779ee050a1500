import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { endKeepAliveAt } from "../src/server/shutdown.ts";

it("keeps connections until the shutdown, and then closes each after its whole answer", async () => {
  const shutdown = new AbortController();
  endKeepAliveAt(shutdown.signal);
  const server = createServer({ keepAliveTimeout: 600_000 }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  async function ask(socket = connect(server.address().port, "127.0.0.1")) {
    socket.write("GET / HTTP/1.1\r\nHost: portal\r\n\r\n");
    const [, response] = await once(server, "request");
    return { socket, response };
  }

  const first = await ask();
  first.response.end("first");
  await once(first.socket, "readable");
  const unanswered = await ask(first.socket);
  const halfAnswered = await ask();
  halfAnswered.response.write("begun");
  shutdown.abort();
  const late = await ask();

  const calls = [unanswered, halfAnswered, late];
  for (const { response } of calls) response.end("ended");
  // Each text is whole only once the server has closed its connection.
  expect(await Promise.all(calls.map(({ socket }) => text(socket)))).toEqual([
    expect.stringMatching(/keep-alive.*first.*connection: close.*ended$/s),
    expect.stringMatching(/begun.*ended\r\n0\r\n\r\n$/s),
    expect.stringMatching(/connection: close.*ended$/s),
  ]);
});
