export { inLanes } from "@airfield/domain";
