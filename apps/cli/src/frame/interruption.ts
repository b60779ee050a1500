/** For a command that has to clean up: from now on a signal aborts this, and does not end the process. */
export function interruption(message: string): AbortSignal {
  const controller = new AbortController();
  // Never removed: one Ctrl-C arrives from the terminal, and again from npm and from the launcher.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => controller.abort(new Error(message)));
  return controller.signal;
}

/** The terminal also interrupts the programs that a command had running, and their failure says nothing. */
export function blamingInterruption(signal: AbortSignal): (error: unknown) => never {
  return (error) => {
    throw signal.aborted ? signal.reason : error;
  };
}
