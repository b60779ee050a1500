import { testHalfOfPairs } from "./pairs.ts";

testHalfOfPairs(1);
