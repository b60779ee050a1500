export { advanceKeyRotation, resealStragglers } from "./rotation.ts";
