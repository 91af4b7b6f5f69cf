import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

const keyAt = (index: number): KeySlot => ({ at: [String(index)], maxLength: 128 });

export const xero: Sdk = {
  name: "Xero",
  packages: ["xero-node"],
  calls: [
    { match: /accountingApi\.createPayment$/, does: "create", distinctive: true, movesMoney: true, key: keyAt(2) },
    {
      match: /accountingApi\.(createPayments|createContacts|emailInvoice)$/,
      does: "create",
      distinctive: true,
      key: keyAt(3),
    },
    {
      match: /accountingApi\.(createInvoices|updateOrCreateInvoices|createCreditNotes|createBankTransactions)$/,
      does: "create",
      distinctive: true,
      key: keyAt(4),
    },
    { match: /accountingApi\.updateInvoice$/, does: "update", distinctive: true, key: keyAt(4) },
    { match: /(accounting|payroll\w\w)Api\.create\w+$/, does: "create", distinctive: true },
    { match: /(accounting|payroll\w\w)Api\.(update|approve|revert|delete)\w+$/, does: "update", distinctive: true },
  ],
};
