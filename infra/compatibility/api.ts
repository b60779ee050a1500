import { openApiDocument } from "@airfield/api";
import { inputBreaks, outputBreaks, type Schema } from "./schemas.ts";

interface Body {
  required?: boolean;
  content?: Record<string, { schema: Schema }>;
}

interface Operation {
  operationId: string;
  security?: unknown[];
  parameters?: { in: string; name: string; required?: boolean; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

export interface ApiDocument {
  servers: { url: string }[];
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export function presentApi(): ApiDocument {
  return JSON.parse(JSON.stringify(openApiDocument()));
}

function schemaOf({ components }: ApiDocument, body: Body | undefined): Schema {
  const schema = body?.content?.["application/json"]?.schema ?? { type: "object" };
  return components.schemas[String(schema.$ref).replace("#/components/schemas/", "")] ?? schema;
}

function parametersOf({ parameters = [] }: Operation): Schema {
  const nameOf = (parameter: { in: string; name: string }): string => `${parameter.in}.${parameter.name}`;
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map((parameter) => [nameOf(parameter), parameter.schema])),
    required: parameters.filter(({ required }) => required).map(nameOf),
  };
}

/** What would break a program that was written against `before`. */
export function apiBreaks(before: ApiDocument, now: ApiDocument): string[] {
  function operationBreaks(was: Operation, is: Operation | undefined): string[] {
    if (is === undefined) return ["It was removed."];
    return [
      // The id is also the procedure's path in tRPC.
      ...(was.operationId === is.operationId ? [] : [`Its id is no longer ${was.operationId}.`]),
      ...(!was.security?.length && is.security?.length ? ["It now needs a token."] : []),
      ...inputBreaks(parametersOf(was), parametersOf(is), "parameters"),
      ...inputBreaks(schemaOf(before, was.requestBody), schemaOf(now, is.requestBody), "body"),
      ...Object.entries(was.responses).flatMap(([status, answer]) =>
        is.responses[status]
          ? outputBreaks(schemaOf(before, answer), schemaOf(now, is.responses[status]), status)
          : [`It no longer answers ${status}.`],
      ),
    ];
  }
  const moved = before.servers.filter(({ url }) => !now.servers.some((server) => server.url === url));
  const changed = Object.entries(before.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, was]) =>
      operationBreaks(was, now.paths[path]?.[method]).map((line) => `${method.toUpperCase()} ${path}: ${line}`),
    ),
  );
  return [...moved.map(({ url }) => `${url} is no longer served.`), ...changed];
}
