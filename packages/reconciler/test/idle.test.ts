import { expect, it } from "vitest";
import { usersRequests } from "../src/controllers/sleep/idle.ts";

function metrics({ port = 64790, startedAt = "1.79819279045e+09", users = 3, own = 153 } = {}) {
  return [
    `apiserver_flowcontrol_dispatched_requests_total{flow_schema="exempt",priority_level="exempt"} ${own}`,
    `apiserver_flowcontrol_dispatched_requests_total{flow_schema="global-default",priority_level="global-default"} ${users}`,
    `process_start_time_seconds ${startedAt}`,
    `rest_client_requests_total{code="200",host="127.85.53.202:${port}",method="GET"} ${own}`,
    ...(own > 200 ? [`rest_client_requests_total{code="201",host="127.85.53.202:${port}",method="POST"} 1`] : []),
  ].join("\n");
}

it("tells replicas apart although they started in the same hundredth of a second, and a server from its successor", () => {
  const servers = [metrics(), metrics({ port: 64791 }), metrics({ startedAt: "1.79819279047e+09" })];
  expect(new Map(servers.map(usersRequests)).size).toBe(3);
});

it("sees no change in a server that only the platform has used", () => {
  expect(usersRequests(metrics({ own: 900 }))).toEqual(usersRequests(metrics()));
  expect(usersRequests(metrics({ users: 4 }))).toEqual([usersRequests(metrics())[0], 4]);
});

it("does not take a server without counters for an idle one", () => {
  expect(usersRequests("process_start_time_seconds 1.79819279045e+09")).toBeUndefined();
});
