import { describeRolloutContract } from "@airfield/testkit/runtime-contract";
import { afterAll, beforeAll } from "vitest";
import { type LocalRuntimeFixture, startLocalRuntime } from "./runtime-fixture.ts";

let local: LocalRuntimeFixture;

beforeAll(async () => {
  local = await startLocalRuntime();
});

afterAll(() => local?.close());

describeRolloutContract(() => local);
