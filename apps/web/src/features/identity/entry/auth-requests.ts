import type { FieldIssue } from "@airfield/domain";

async function post<Answer>(path: string, body: object): Promise<Answer> {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const [ok, answer] = await fetch(`/api/auth${path}`, request)
    .then(
      async (response): Promise<[boolean, Answer & { message: string; issues?: FieldIssue[] }]> => [
        response.ok,
        await response.json(),
      ],
    )
    .catch(() => {
      throw new Error("Airfield did not answer. Check your connection and try again.");
    });
  if (ok) return answer;
  throw Object.assign(new Error(answer.message), { issues: answer.issues ?? [] });
}

export async function signIn(email: string, password: string): Promise<void> {
  await post("/sign-in/email", { email, password });
}

export async function signOut(): Promise<void> {
  await post("/sign-out", {});
}

/** Leaves for the OIDC provider, to sign in there or to connect the present account to it. */
export async function leaveForProvider(purpose: "sign-in" | "link", next: string, onError: string): Promise<void> {
  location.assign((await post<{ url: string }>(`/${purpose}/oidc`, { next, onError })).url);
}
