// trpc-to-openapi imports these two from "next", whose own types would make NODE_ENV a required part of every process's
// environment. The root project maps "next" here; apps/web has its own `paths`, and gets the real one.
export type NextApiRequest = never;
export type NextApiResponse = never;
