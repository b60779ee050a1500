import { generateOpenApiDocument, type OpenAPIObject } from "trpc-to-openapi";
import { appRouter } from "../router.ts";
import { withExamples } from "./examples.ts";

export const restPrefix = "/api/v1";

let document: OpenAPIObject | undefined;

export function openApiDocument(): OpenAPIObject {
  document ??= withExamples(
    generateOpenApiDocument(appRouter, {
      title: "Airfield API",
      description: "Kubernetes control planes as a service.",
      version: "1",
      baseUrl: restPrefix,
    }),
  );
  return document;
}
