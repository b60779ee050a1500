// Light enough for every CLI call to load.

export { writePrivateFile } from "../machine/files.ts";
export { type Environment, homeDir, homePath } from "./layout.ts";
export { type ServiceName, serviceNames } from "./service-names.ts";
export { readSignIn, type SignIn, saveSignIn } from "./sign-in.ts";
