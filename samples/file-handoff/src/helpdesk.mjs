const { HELPDESK_URL, OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;

/** The tickets of the last two hours, oldest first. */
export async function fetchTickets() {
  const response = await fetch(`${HELPDESK_URL}/tickets?hours=2`);
  if (!response.ok) throw new Error(`The helpdesk answered ${response.status}`);
  return response.json();
}

export async function needsFollowUp(ticket) {
  const response = await fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { Authorization: `Bearer ${OPENAI_API_KEY}`, "Content-Type": "application/json" },
    body: JSON.stringify({
      model: "gpt-5",
      messages: [{ role: "user", content: `Does this ticket need a follow-up? Say yes or no.\n${ticket.subject}` }],
    }),
  });
  if (!response.ok) throw new Error(`The model answered ${response.status}`);
  const { choices } = await response.json();
  return choices[0].message.content === "yes";
}
