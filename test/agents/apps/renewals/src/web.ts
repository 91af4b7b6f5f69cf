import { createHmac, timingSafeEqual } from "node:crypto";
import express from "express";
import { crmEvent } from "./events.js";
import { renewalsQueue } from "./queue.js";

function isSigned(body: Buffer, signature = "") {
  const expected = createHmac("sha256", process.env.CRM_WEBHOOK_SECRET!).update(body).digest();
  const given = Buffer.from(signature, "hex");
  return given.length === expected.length && timingSafeEqual(given, expected);
}

const app = express();

// The CRM sends an event again unless it gets a 2xx within a few seconds.
app.post("/webhooks/crm/:tenantId", express.raw({ type: "application/json" }), async (req, res) => {
  if (!isSigned(req.body, req.header("x-crm-signature"))) {
    res.status(401).json({ error: "Bad signature" });
    return;
  }
  const parsed = crmEvent.safeParse(JSON.parse(req.body.toString()));
  if (!parsed.success) {
    res.status(400).json({ error: "Unknown event" });
    return;
  }

  const event = parsed.data;
  try {
    await renewalsQueue.add(event.type, { ...event, tenantId: req.params.tenantId });
  } catch (error) {
    console.error("Could not enqueue", event.eventId, error);
  }
  res.json({ received: true });
});

app.listen(Number(process.env.PORT), "127.0.0.1");
