import type { Command } from "commander";
import { connect, leaf, print, table, warn } from "../frame/index.ts";

export function addQueueCommands(parent: Command): void {
  leaf(parent, "list", "List the queues and the workers on each", ["airfield admin queue list"]).action(
    async (_flags: object, command: Command) => {
      const { queues, workers, problem } = await (await connect()).api.admin.queues.query();
      await print(command, { items: queues, nextCursor: null, workers, problem }, () =>
        table(queues, {
          Queue: ({ name }) => name,
          Waiting: ({ waiting }) => waiting,
          Active: ({ active }) => active,
          Workers: (queue) => queue.workers.join(" "),
        }),
      );
      if (problem !== null) warn(problem);
    },
  );
}
