type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

const apiContent = /^(application\/json|text\/event-stream)/;

function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  return error.cause ? causeOf(error.cause) : error.message;
}

/** A `fetch` that sends the token, has a deadline, and says in plain words why a server gave no usable answer. */
export function createTransport({ url, token, timeoutMs }: { url: string; token?: string; timeoutMs: number }): Fetch {
  return async (input, init) => {
    const headers = new Headers(init?.headers);
    if (token !== undefined) headers.set("authorization", `Bearer ${token}`);
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(new Error(`no answer in ${timeoutMs / 1000}s`)), timeoutMs);
    const signal = AbortSignal.any([deadline.signal, ...(init?.signal ? [init.signal] : [])]);
    // A followed redirect would turn a POST into a GET, or lose the token.
    const response = await fetch(input, { ...init, headers, signal, redirect: "manual" })
      .catch((error: unknown) => {
        throw init?.signal?.aborted ? error : new Error(`Cannot reach Airfield at ${url}: ${causeOf(error)}.`);
      })
      .finally(() => clearTimeout(timer));
    if (apiContent.test(response.headers.get("content-type") ?? "")) return response;
    await response.body?.cancel();
    const location = response.headers.get("location");
    const answer = location ? `a redirect to ${location}` : `HTTP ${response.status}`;
    throw new Error(`${url} answered with ${answer}, which did not come from the Airfield API.`);
  };
}
