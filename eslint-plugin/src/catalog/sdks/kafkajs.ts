import type { Sdk } from "../types.ts";

export const kafkajs: Sdk = {
  name: "KafkaJS",
  packages: ["kafkajs"],
  handlers: [{ kind: "job", call: /consumer\.run$/, at: "0.eachMessage" }],
};
