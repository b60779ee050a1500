import type { AnyTRPCProcedure } from "@trpc/server";
import { generateOpenApiDocument, type OpenAPIObject, type OpenApiMeta } from "trpc-to-openapi";
import type { z } from "zod";
import { appRouter } from "../router.ts";
import { withExamples } from "./examples.ts";

export const restPrefix = "/api/v1";

let document: OpenAPIObject | undefined;

/** The library unwraps an optional query parameter, and its description goes with the wrapper. */
function withQueryDescriptions(generated: OpenAPIObject): OpenAPIObject {
  for (const { _def } of Object.values(appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>)) {
    const route = (_def.meta as OpenApiMeta | undefined)?.openapi;
    if (route?.method !== "GET" && route?.method !== "DELETE") continue;
    const fields = (_def.inputs[0] as z.ZodObject<Record<string, z.ZodType>> | undefined)?.shape;
    const operation = generated.paths?.[route.path]?.[route.method === "GET" ? "get" : "delete"];
    for (const parameter of operation?.parameters ?? []) {
      if ("in" in parameter) parameter.description ??= fields?.[parameter.name]?.description;
    }
  }
  return generated;
}

export function openApiDocument(): OpenAPIObject {
  document ??= withExamples(
    withQueryDescriptions(
      generateOpenApiDocument(appRouter, {
        title: "Airfield API",
        description: "Kubernetes control planes as a service.",
        version: "1",
        baseUrl: restPrefix,
      }),
    ),
  );
  return document;
}
