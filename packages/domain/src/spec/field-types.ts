interface Wording {
  /** In the CLI, with its argument: `--replicas <count>`. */
  flag: string;
  /** Beside the flag in `--help`. */
  help: string;
  /** In the portal. */
  label: string;
  /** In the API's document and the manual. */
  description?: string;
}

/** A default of null makes the field nullable. A text without a default must be given, or its reader works it out. */
type Kind =
  | { type: "text"; default?: string | null }
  | { type: "count"; min: number; max: number; default: number | null }
  | { type: "switch"; default: boolean /** The help of `--no-FLAG`. */; helpOff: string }
  | { type: "choice"; choices: readonly string[]; default: string | null }
  | { type: "duration"; min: string; max: string; default: string | null }
  | { type: "list"; max: number /** Of one entry. */; maxLength?: number; tooMany?: string }
  /** Long text, which the CLI reads from a file. */
  | { type: "file"; default: null }
  /** A mapping, which the CLI reads from a YAML file. */
  | { type: "document"; default: null }
  | { type: "version" }
  | { type: "gates" };

export type Field = Wording & Kind;

export interface Section {
  fields: Fields;
  description?: string;
  /** The section is null until it is given, and `--clear` removes it by this name. */
  clearedAs?: string;
}

export type Fields = Readonly<Record<string, Field | Section>>;

interface Values {
  text: string;
  count: number;
  switch: boolean;
  choice: string;
  duration: string;
  list: string[];
  file: string;
  document: Record<string, unknown>;
  version: string;
  gates: Record<string, boolean>;
}

interface GivenValues extends Omit<Values, "version" | "gates"> {
  version: string | number;
  gates: Record<string, boolean | null>;
}

type ValueOf<Declared, Table> = Declared extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Declared extends { type: infer Type extends keyof Table }
    ? Table[Type]
    : never;

export type Canonical<Declared> = {
  -readonly [Name in keyof Declared]:
    | (Declared[Name] extends { fields: infer Inner } ? Canonical<Inner> : ValueOf<Declared[Name], Values>)
    | (Declared[Name] extends { default: null } | { clearedAs: string } ? null : never);
};

export type Given<Declared> = {
  -readonly [Name in keyof Declared]?:
    | (Declared[Name] extends { fields: infer Inner } ? Given<Inner> : ValueOf<Declared[Name], GivenValues>)
    | null;
};

export function mapFields<Value>(
  fields: Fields,
  change: (declared: Field | Section, name: string) => Value,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(fields).map(([name, declared]) => [name, change(declared, name)]));
}

/** Every field with its path, such as `endpoint.port`, and the section that holds it. */
export function fieldsIn(section: Section, prefix = ""): (Field & { path: string; section: Section })[] {
  return Object.entries(section.fields).flatMap(([name, declared]) =>
    "fields" in declared ? fieldsIn(declared, `${prefix}${name}.`) : { ...declared, path: prefix + name, section },
  );
}
