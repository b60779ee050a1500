"use client";

import { useQuery } from "@tanstack/react-query";
import { FileJson, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/button.tsx";
import { Card } from "@/components/card.tsx";
import { SearchInput } from "@/components/controls.tsx";
import { Details } from "@/components/details.tsx";
import { PageHeader } from "@/components/page-header.tsx";
import { EmptyState, QueryState } from "@/components/states.tsx";
import { type ApiDocument, apiPrefix, type Route, routesOf } from "./document.ts";
import { RouteEntry } from "./route-entry.tsx";

const documentPath = `${apiPrefix}/openapi.json`;

const conventions: [string, ReactNode][] = [
  ["Base", `Paths start at ${apiPrefix}. The same procedures are served by tRPC at /api/trpc.`],
  ["Token", "Send an API key or a personal token as Authorization: Bearer TOKEN."],
  ["Lists", "They come as items and nextCursor. Pass that as cursor until it is null."],
  [
    "Errors",
    "400 bad input, 401 no token, 403 too few rights, 404 not found, 409 conflict, 413 too large, 429 too many requests.",
  ],
];

async function fetchRoutes(): Promise<Route[]> {
  const response = await fetch(documentPath);
  if (!response.ok) throw new Error(`${documentPath} answered ${response.status}.`);
  return routesOf((await response.json()) as ApiDocument);
}

function RouteGroups({ routes, search }: { routes: Route[]; search: string }): ReactNode {
  const words = search.toLowerCase().split(/\s+/);
  const found = routes.filter(({ method, path, summary, tags }) =>
    words.every((word) => `${method} ${path} ${summary} ${tags}`.toLowerCase().includes(word)),
  );
  if (found.length === 0) return <EmptyState icon={SearchX} title="No route matches" />;
  const groups = [...Map.groupBy(found, ({ tags }) => tags?.[0] ?? "Other")].sort(([a], [b]) => a.localeCompare(b));
  return groups.map(([tag, members]) => (
    <Card flush key={tag} title={tag}>
      <div className="divide-y">
        {members.map((route) => (
          <RouteEntry key={`${route.method} ${route.path}`} route={route} />
        ))}
      </div>
    </Card>
  ));
}

export function ApiReference(): ReactNode {
  const routes = useQuery({ queryKey: [documentPath], queryFn: fetchRoutes, meta: { live: false } });
  const [search, setSearch] = useState("");
  return (
    <>
      <PageHeader
        title="API reference"
        description="Everything that the portal and the CLI can do, over HTTP."
        actions={
          <Button asChild>
            <a href={documentPath}>
              <FileJson /> OpenAPI document
            </a>
          </Button>
        }
      />
      <Card>
        <Details items={conventions} />
      </Card>
      <div className="flex">
        <SearchInput label="Search routes" onSearch={setSearch} />
      </div>
      <QueryState query={routes}>{(all) => <RouteGroups routes={all} search={search} />}</QueryState>
    </>
  );
}
