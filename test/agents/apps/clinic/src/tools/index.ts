import { z } from "zod";
import * as appointments from "../services/appointments.js";
import * as billing from "../services/billing.js";
import * as patients from "../services/patients.js";
import { defineTool, type ToolDefinition } from "./registry.js";

const appointmentId = z.number().int();

export const tools: ToolDefinition[] = [
  defineTool({
    name: "list_open_slots",
    description: "List the times that are free",
    input: {},
    readOnly: true,
    handler: (_args, caller) => appointments.openSlots(caller),
  }),
  defineTool({
    name: "book_appointment",
    description: "Book a free time",
    input: { slotId: z.number().int() },
    handler: ({ slotId }, caller) => appointments.book(caller, slotId),
  }),
  defineTool({
    name: "cancel_appointment",
    description: "Cancel an appointment and refund its deposit",
    input: { appointmentId },
    handler: ({ appointmentId }, caller) => appointments.cancel(caller, appointmentId),
  }),
  defineTool({
    name: "pay_deposit",
    description: "Charge the deposit of an appointment to the card on file",
    input: { appointmentId },
    handler: ({ appointmentId }, caller) => billing.payDeposit(caller, appointmentId),
  }),
  defineTool({
    name: "pay_balance",
    description: "Pay all or part of what the patient owes",
    input: { cents: z.number().int().positive() },
    handler: ({ cents }, caller) => billing.payBalance(caller, cents),
  }),
  defineTool({
    name: "text_reminder",
    description: "Text the patient the details of an appointment",
    input: { appointmentId },
    handler: ({ appointmentId }, caller) => patients.textReminder(caller, appointmentId),
  }),
  defineTool({
    name: "email_visit_summary",
    description: "Email the patient the doctor's summary of a visit",
    input: { appointmentId },
    handler: ({ appointmentId }, caller) => patients.emailSummary(caller, appointmentId),
  }),
  defineTool({
    name: "request_refill",
    description: "Ask the nurses to renew a prescription",
    input: { medication: z.string(), note: z.string() },
    handler: ({ medication, note }, caller) => patients.requestRefill(caller, medication, note),
  }),
];
