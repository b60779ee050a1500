import { type Clock, conflict } from "@airfield/domain";

const patienceMs = 20_000;
const pauseMs = 200;

/** For a datastore or region that was just cordoned so that it can be removed: workers retire its warm control planes. */
export async function untilPoolHasLeft(clock: Clock, subject: string, warmLeft: () => Promise<number>): Promise<void> {
  const deadline = clock.now().getTime() + patienceMs;
  while ((await warmLeft()) > 0) {
    if (clock.now().getTime() > deadline) {
      const cause = `${subject} is now cordoned, but control planes of the warm pool are still being removed from it.`;
      throw conflict(`${cause} Try again in a moment, or see \`airfield admin pool list\`.`);
    }
    await clock.sleep(pauseMs);
  }
}
