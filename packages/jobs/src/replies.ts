import { withDeadline } from "@airfield/domain";
import type { Redis } from "ioredis";
import { promptly } from "./valkey.ts";

/** Answers travel by publish and subscribe, so that Valkey never stores one. */
export class Replies<Answer> {
  private readonly subscriber: Redis;
  private readonly channel: string;
  private readonly waiting = new Map<string, (answer: Answer) => void>();
  private lastNumber = 0;

  constructor(subscriber: Redis, channel: string) {
    this.subscriber = subscriber;
    this.channel = channel;
    subscriber.on("message", (_channel: string, message: string) => {
      const { replyTo, answer } = JSON.parse(message) as { replyTo: string; answer: Answer };
      this.waiting.get(replyTo)?.(answer);
    });
  }

  static async send(publisher: Redis, replyTo: string, answer: unknown): Promise<void> {
    await publisher.publish(replyTo.slice(0, replyTo.lastIndexOf("#")), JSON.stringify({ replyTo, answer }));
  }

  async expect(sendRequest: (replyTo: string) => Promise<void>, timeoutMs: number): Promise<Answer> {
    const replyTo = `${this.channel}#${++this.lastNumber}`;
    const answer = new Promise<Answer>((resolve) => this.waiting.set(replyTo, resolve));
    try {
      await promptly(this.subscriber.subscribe(this.channel));
      await sendRequest(replyTo);
      return await withDeadline(answer, timeoutMs, "The worker");
    } finally {
      this.waiting.delete(replyTo);
    }
  }
}
