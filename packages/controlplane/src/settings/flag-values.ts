import { quoted } from "@airfield/domain";

interface ValueForm {
  accepts(value: string): boolean;
  hint: string;
}

// From 6 on, clients log their requests, and soon their bodies.
const maxVerbosity = 5;

function matching(pattern: RegExp, hint: string): ValueForm {
  return { accepts: (value) => pattern.test(value), hint };
}

// Go would read a leading zero as octal.
function wholeNumber(bits: bigint): ValueForm {
  const limit = 2n ** (bits - 1n);
  const accepts = (value: string): boolean =>
    /^(0|-?[1-9]\d*)$/.test(value) && BigInt(value) >= -limit && BigInt(value) < limit;
  return { accepts, hint: `a whole number of ${bits} bits, without leading zeros` };
}

const decimal = matching(/^-?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i, "a number");
const pairs = matching(/^[^=,]+(=[^,]*)?(,[^=,]+(=[^,]*)?)*$/, "key=value pairs with commas between them");

const forms: Record<string, ValueForm> = {
  bool: matching(/^(1|t|T|true|True|TRUE|0|f|F|false|False|FALSE)$/, "true or false"),
  int: wholeNumber(64n),
  int32: wholeNumber(32n),
  float: decimal,
  float32: decimal,
  duration: matching(/^(0|-?((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+)$/, "a duration such as 30s or 1h30m"),
  portRange: matching(/^\d{1,5}([-+]\d{1,5})?$/, "a range such as 30000-32767"),
  quantity: matching(/^\d+(\.\d+)?([kMGTPE]|[KMGTPE]i)?$/, "a size such as 64Ki"),
  mapStringString: pairs,
  stringToString: matching(/^[^=]+=/, "key=value pairs"),
  Level: matching(new RegExp(`^[0-${maxVerbosity}]$`), `0 to ${maxVerbosity}; higher levels put secrets in the log`),
};

/** Whether each further use of a flag adds to the earlier ones. */
export function isRepeatable(type: string): boolean {
  return ["strings", "stringArray", "stringToString", "mapStringString"].includes(type);
}

/** What is wrong with a value, to follow the flag's name in a sentence. */
export function valueFault(name: string, type: string, value: string | undefined): string | undefined {
  // Without a value, such a flag would swallow the argument after it.
  if (value === undefined) return type === "bool" ? undefined : `needs a value. Write --${name}=VALUE.`;
  if (value.includes("$(")) return 'holds "$(", which would be expanded as a variable. Remove it.';
  if (/(^|[,=])(\.{0,2}\/|(file|unix):)/.test(value)) return "is refused: its value is a path. Remove it.";
  const form = forms[type];
  if (form !== undefined && !form.accepts(value)) return `takes ${form.hint}.`;
  return name === "runtime-config" ? stableApiFault(value) : undefined;
}

export function apisTurnedOff(runtimeConfig: string): string[] {
  return runtimeConfig.split(",").flatMap((entry) => {
    const [api = "", enabled = "true"] = entry.split("=").map((part) => part.trim());
    return /^(1|t|true|)$/i.test(enabled) ? [] : api;
  });
}

function stableApiFault(runtimeConfig: string): string | undefined {
  const api = apisTurnedOff(runtimeConfig).find((name) => !/(^|\/)(v\d+)?(alpha|beta)\d*(\/|$)/.test(name));
  if (api === undefined) return undefined;
  return `cannot turn off ${quoted(api)}: the control plane needs the stable APIs. Turn off only alpha and beta ones.`;
}
