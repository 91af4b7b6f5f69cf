export class CrmClient {
  constructor(
    private readonly baseUrl: string,
    private readonly token: string,
  ) {}

  async logActivity(tenantId: string, subscriptionId: string, note: string) {
    const response = await fetch(`${this.baseUrl}/tenants/${tenantId}/activities`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${this.token}` },
      body: JSON.stringify({ subscriptionId, note }),
    });
    if (!response.ok) throw new Error(`CRM answered ${response.status}`);
  }
}
