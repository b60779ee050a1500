import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { expect, it, onTestFinished } from "vitest";
import { createRefresher } from "../src/api/refresher.ts";

const patience = { timeout: 20_000 };

it("reads a query once more when changes arrive while its first answer is on the way", async () => {
  const queryClient = new QueryClient();
  const firstAnswer = Promise.withResolvers<void>();
  let stored = "old";
  let reads = 0;
  const queryFn = async () => {
    const seen = stored;
    reads += 1;
    await firstAnswer.promise;
    return seen;
  };
  const observer = new QueryObserver(queryClient, { queryKey: ["value"], queryFn });
  onTestFinished(observer.subscribe(() => {}));

  stored = "new";
  const refresh = createRefresher(queryClient);
  for (let change = 0; change < 50; change += 1) refresh();
  await new Promise((resolve) => setTimeout(resolve));
  firstAnswer.resolve();

  await expect.poll(() => observer.getCurrentResult().data, patience).toBe("new");
  expect(reads).toBe(2);
});
