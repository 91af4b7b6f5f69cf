// The doctors' calendar. Its API has no idempotency keys and allows overlapping events.
async function post<T>(path: string, body: unknown): Promise<T> {
  const response = await fetch(`${process.env.CALENDAR_URL}${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${process.env.CALENDAR_TOKEN}` },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`Calendar answered ${response.status}`);
  return (await response.json()) as T;
}

export const calendar = {
  createEvent: (clinicId: string, startsAt: Date, title: string) =>
    post<{ id: string }>("/events", { calendar: clinicId, startsAt, title }),
  cancelEvent: (eventId: string) => post<{ id: string }>(`/events/${eventId}/cancel`, {}),
};
