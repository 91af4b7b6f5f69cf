import { tool } from "@langchain/core/tools";
import { Resend } from "resend";
import { z } from "zod";

const { emails } = new Resend(process.env.RESEND_KEY);
const keyOf = (...parts: string[]) => parts.map(encodeURIComponent).join("/");

export const shareDocument = tool(
  async ({ document, to }, config) => {
    const thread = z.string().parse(config.configurable?.thread_id);
    const mail = { from: "docs@example.com", to, subject: "A document for you", text: `https://example.com/d/${document}` };
    const { data, error } = await emails.send(mail, { idempotencyKey: keyOf("share", thread, document, to) });
    if (error) throw new Error(error.message);
    return { ok: true, emailId: data.id };
  },
  { name: "share_document", description: "Email a document to one person", schema: z.object({ document: z.string(), to: z.string() }) },
);
