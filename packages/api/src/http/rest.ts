import { AirfieldError, refuseField } from "@airfield/domain";
import { type AnyTRPCProcedure, callTRPCProcedure, TRPCError } from "@trpc/server";
import { z } from "zod";
import { notSignedIn } from "../errors.ts";
import { readInputText } from "../request-body.ts";
import { appRouter } from "../router.ts";
import type { ApiContext, ProcedureMeta } from "../trpc.ts";
import type { UploadTurn } from "../upload-turn.ts";
import { restPrefix } from "./openapi.ts";

// trpc-to-openapi's own handler turns on coercion inside the shared schemas, after which "false" reads as true
// everywhere. So that library writes the document, and this file serves it.

interface Route {
  method: string;
  pattern: RegExp;
  procedurePath: string;
  type: "query" | "mutation" | "subscription";
  open: boolean;
  /** The JSON type of each top-level input field. */
  fieldTypes: Map<string, unknown>;
}

function routeOf([procedurePath, { _def }]: [string, AnyTRPCProcedure]): Route[] {
  const openapi = (_def.meta as ProcedureMeta | undefined)?.openapi;
  if (openapi === undefined) return [];
  const schema = z.toJSONSchema((_def.inputs[0] ?? z.object({})) as z.ZodType, { io: "input", unrepresentable: "any" });
  const fields = Object.entries(schema.properties ?? {});
  return [
    {
      method: openapi.method,
      pattern: new RegExp(`^${restPrefix}${openapi.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}/?$`),
      procedurePath,
      type: _def.type,
      open: openapi.protect === false,
      fieldTypes: new Map(fields.map(([name, field]) => [name, typeof field === "object" ? field.type : undefined])),
    },
  ];
}

const procedures = new Map(Object.entries(appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>));
const routes = [...procedures].flatMap(routeOf);

export function takesUpload(procedurePath: string): boolean {
  return (procedures.get(procedurePath)?._def.meta as ProcedureMeta | undefined)?.upload === true;
}

/** Text that is not of the field's type stays text, so that the schema refuses it by name. */
function typed(text: string, type: unknown): unknown {
  if (type === "boolean" && (text === "true" || text === "false")) return text === "true";
  if ((type === "integer" || type === "number") && /^-?\d+(\.\d+)?$/.test(text)) return Number(text);
  return type === "array" ? text.split(",") : text;
}

function decodeSegment(name: string, segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw refuseField(name, "This part of the path is not valid percent-encoding.");
  }
}

/** A list comes with commas, or as OpenAPI clients send it: one item at each repeat of its name. */
function queryTexts({ searchParams }: URL, { fieldTypes }: Route): [string, string][] {
  return [...Map.groupBy(searchParams, ([name]) => name)].flatMap(([name, uses]): [string, string][] =>
    fieldTypes.get(name) === "array" ? [[name, uses.map(([, text]) => text).join(",")]] : uses,
  );
}

function bodyFields(text: string): [string, unknown][] {
  if (text.trim() === "") return [];
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    // The parser's message quotes the body, which may hold a key.
    throw new AirfieldError("invalid", "The request body is not valid JSON.");
  }
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw new AirfieldError("invalid", "The request body must be a JSON object.");
  }
  return Object.entries(body);
}

function inputOf(request: Request, url: URL, route: Route, body: string): Record<string, unknown> {
  const segments = Object.entries(route.pattern.exec(url.pathname)?.groups ?? {});
  const inPath = segments.map(([name, text]) => [name, decodeSegment(name, text)] as const);
  const texts = [...inPath, ...queryTexts(url, route)];
  const fields = texts.map(([name, text]): [string, unknown] => [name, typed(text, route.fieldTypes.get(name))]);
  const key = request.headers.get("idempotency-key");
  if (key !== null && route.fieldTypes.has("idempotencyKey")) fields.push(["idempotencyKey", key]);

  const input = new Map<string, unknown>();
  for (const [name, value] of [...fields, ...bodyFields(body)]) {
    if (input.has(name) && input.get(name) !== value)
      throw refuseField(name, "It is given twice, with different values.");
    input.set(name, value);
  }
  return Object.fromEntries(input);
}

export async function handleRest(request: Request, context: ApiContext, turn: UploadTurn): Promise<Response> {
  const url = new URL(request.url);
  const onPath = routes.filter(({ pattern }) => pattern.test(url.pathname));
  const route = onPath.find(({ method }) => method === request.method);
  if (onPath.length === 0) {
    throw new AirfieldError("not_found", `There is no such route. ${restPrefix}/openapi.json lists them.`);
  }
  if (route === undefined) {
    const message = `This route takes ${onPath.map(({ method }) => method).join(", ")}.`;
    throw new TRPCError({ code: "METHOD_NOT_SUPPORTED", message });
  }
  if (context.actor === null && !route.open) throw notSignedIn();
  const body = await readInputText(request, context, takesUpload(route.procedurePath) ? turn : undefined);
  const input = inputOf(request, url, route, body);
  const output: unknown = await callTRPCProcedure({
    router: appRouter,
    path: route.procedurePath,
    type: route.type,
    ctx: context,
    getRawInput: async () => input,
    signal: request.signal,
    batchIndex: 0,
  });
  return Response.json(output ?? {});
}
