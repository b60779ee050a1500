import { flagName, type SpecField, specFields } from "@airfield/domain";
import type { Setting } from "./change.ts";
import { fileText, longList, onOff, plain, switchPairs, wholeNumber, yesNo } from "./formats.ts";

/** What a form adds to, or changes in, what follows from a field's declaration. */
type Extras = Partial<Omit<Setting, "field" | "flag" | "label">>;

export const switchedOnOrOff = { format: yesNo, choices: { true: "On", false: "Off" } };

function controlOf(field: SpecField): Pick<Setting, "format" | "choices"> {
  switch (field.type) {
    case "count":
      return { format: wholeNumber };
    case "switch":
      return field.default ? switchedOnOrOff : { format: onOff };
    case "choice": {
      const choices = Object.fromEntries(field.choices.map((choice) => [choice, choice]));
      return { format: plain, choices: field.default === null ? { "": "The default", ...choices } : choices };
    }
    case "list":
      return { format: longList };
    case "gates":
      return { format: switchPairs };
    case "file":
      return { format: fileText(`${flagName(field)}.txt`) };
    default:
      return { format: plain };
  }
}

function settingOf(field: SpecField, extras: Extras = { hint: field.description }): Setting {
  return { field: `spec.${field.path}`, flag: flagName(field), label: field.label, ...controlOf(field), ...extras };
}

/** The setting of the one field with this path. */
export function settingAt(path: string, extras: Extras = {}): Setting {
  const field = specFields.find((each) => each.path === path);
  if (field === undefined) throw new Error(`The spec has no field ${path}.`);
  return settingOf(field, extras);
}

/** The settings of every field in a section, so that a new field is in its form at once. `extras` goes by name. */
export function settingsIn(section: string, extras: Record<string, Extras> = {}): Setting[] {
  return settingsWhere((path) => path.startsWith(`${section}.`), extras);
}

export function settingsWhere(isWanted: (path: string) => boolean, extras: Record<string, Extras>): Setting[] {
  return specFields
    .filter(({ path }) => isWanted(path))
    .map((field) => settingOf(field, extras[field.path.replace(/.*\./, "")]));
}
