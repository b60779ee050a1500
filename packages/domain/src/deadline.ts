export class DeadlineError extends Error {
  override readonly name = "DeadlineError";
}

/** For calls that take no signal. The work itself is not cancelled. */
export async function withDeadline<Result>(work: Promise<Result>, timeoutMs: number, who: string): Promise<Result> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new DeadlineError(`${who} did not answer within ${timeoutMs / 1000} s.`)),
      timeoutMs,
    );
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}
