import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import Stripe from "stripe";

/** An error whose message is fit to show to the patient. */
export class ClinicError extends Error {}

export async function withErrorHandling(tool: string, run: () => Promise<unknown>): Promise<CallToolResult> {
  try {
    const result = await run();
    return { content: [{ type: "text", text: JSON.stringify(result) }] };
  } catch (error) {
    if (error instanceof ClinicError) {
      return { isError: true, content: [{ type: "text", text: error.message }] };
    }
    if (error instanceof Stripe.errors.StripeError) {
      console.warn(`[${tool}] stripe: ${error.code}`);
      return { content: [{ type: "text", text: `Payment provider: ${error.message}` }] };
    }
    console.error(`[${tool}]`, error);
    return { isError: true, content: [{ type: "text", text: "Something went wrong. Please try again." }] };
  }
}
