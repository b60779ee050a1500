import { lookup, Resolver } from "node:dns/promises";

const resolver = new Resolver({ timeout: 2000, tries: 2 });
const noSuchName = new Set(["ENOTFOUND", "ENODATA"]);

/**
 * The system's lookup blocks one of a few shared threads, so a silent name server could stall every other receiver.
 * It is only asked, for hosts files and search domains, once DNS has answered that there is no such name.
 */
export async function resolveHost(name: string): Promise<string[]> {
  if (/(^|\.)localhost\.?$/.test(name)) return ["127.0.0.1", "::1"];
  const answers = await Promise.allSettled([resolver.resolve4(name), resolver.resolve6(name)]);
  const addresses = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  if (addresses.length > 0) return addresses;
  for (const answer of answers)
    if (answer.status === "rejected" && !noSuchName.has(answer.reason.code)) throw answer.reason;
  return (await lookup(name, { all: true })).map(({ address }) => address);
}
