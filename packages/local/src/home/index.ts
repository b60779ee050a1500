// Light enough for every CLI call to load.

export { type ServiceName, serviceNames } from "../services/names.ts";
export { type Environment, homeDir, homePath } from "./layout.ts";
export { readSignIn, type SignIn, saveSignIn } from "./sign-in.ts";
