import { InvalidArgumentError } from "commander";

/** Null removes the key. */
export type Assignments<Value> = Record<string, Value | null>;

/** The parser of a repeatable flag that takes `key=value`, or `key-` for a removal, as kubectl does. */
export function assignment<Value>(
  parseValue: (text: string) => Value,
): (entry: string, earlier?: Assignments<Value>) => Assignments<Value> {
  return (entry, earlier = {}) => {
    const [, key, value] = /^([^=]+?)(?:=(.*)|-)$/s.exec(entry) ?? [];
    if (key === undefined) throw new InvalidArgumentError("Write key=value, or key- to remove it.");
    if (Object.hasOwn(earlier, key)) throw new InvalidArgumentError("Its key is given twice.");
    return { ...earlier, [key]: value === undefined ? null : parseValue(value) };
  };
}

export function assigned<Value>(current: Record<string, Value>, changes: Assignments<Value>): Record<string, Value> {
  const entries = Object.entries({ ...current, ...changes });
  return Object.fromEntries(entries.filter((entry): entry is [string, Value] => entry[1] !== null));
}
