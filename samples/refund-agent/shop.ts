export const SHOP = "https://shop.example.com";

export interface Order {
  status: "paid" | "refunded" | "disputed";
  total: number;
}

export async function loadOrder(id: string): Promise<Order> {
  const response = await fetch(`${SHOP}/orders/${id}`);
  if (!response.ok) throw new Error(`No order ${id}`);
  return (await response.json()) as Order;
}
