/** The variables that the CLI was started with. */
export const environment: Record<string, string | undefined> = process.env;
