import { type FieldIssue, specFields } from "@airfield/domain";

const labels = new Map(specFields.map(({ path, label }) => [`spec.${path}`, label]));

/** The API's ways out are written for the CLI. In the portal a control is at hand instead. */
const rewordings: [RegExp, string][] = [
  [/ An admin can override this with `airfield [^`]*`\./g, " An admin can upgrade in spite of this."],
  [/what `airfield cluster move-command [^`]*` prints/g, "the script from “Move nodes over” on the Nodes tab"],
  [/`airfield cluster recover [^`]*`/g, "a recovery window"],
  [/`airfield cluster logs [^`]*`/g, "the Logs tab"],
  [/`airfield admin region rbac` prints/g, "The RBAC manifest has"],
  [/`airfield admin pool list`/g, "the warm pool"],
  [/, or with `airfield cluster sync [^`]* --skip-hook [^`]*`/g, ", or is skipped"],
  [/\buse `airfield cluster sync [^`]* --skip-hook [^`]*`/g, "skip it"],
  [/, run: airfield bundle update \S+ --replace \S+/g, ", confirm its replacement."],
  // Only a command can make a master key.
  [/ with `airfield (?!admin master-key)[^`]*`/g, ""],
  [/\buse --force\b/g, "tick the box that says so"],
  [/ with --backup-version\b/g, " as well"],
  [/allow it with --max-revision-gap\b/g, "raise the largest revision gap"],
  [/Set spec\.deletion\.protected to false/g, "Turn that off in the settings"],
  [/every time that sleepAt does/g, "every time of “Falls asleep at”"],
  [/or change serviceCidrs/g, "or change “Service ranges”"],
  [/certificate and privateKey in PEM, or pkcs12 alone/g, "a certificate and its private key, or a PKCS#12 file"],
];

/** For text that may quote Kubernetes, whose objects have a `spec` of their own. */
export function withoutCommands(message: string): string {
  return rewordings.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
}

/** A message of the API, with fields named by their labels and without commands. */
export function inPortalWords(message: string): string {
  return withoutCommands(message).replace(/(?<![\w".-])spec(\.\w+)+/g, (path) =>
    labels.has(path) ? `“${labels.get(path)}”` : path,
  );
}

export function isAbout({ field }: Pick<FieldIssue, "field">, name: string): boolean {
  return field === name || field.startsWith(`${name}.`) || field.startsWith(`${name}[`);
}

/** "Allowed ranges" for `spec.endpoint.allowedCidrs[1]`, and "Wave size" for `waveSize`. */
export function fieldLabel(field: string): string {
  const declared = [...labels].find(([path]) => isAbout({ field }, path));
  if (declared) return declared[1];
  const words = field
    .replace(/^spec\.|\[\d+\]/g, "")
    .replace(/\.|(?=[A-Z])/g, " ")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
