import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

const keyAt = (index: number): KeySlot => ({ at: [String(index)], maxLength: 128 });
const create = { does: "create", distinctive: true } as const;
const batch = { ...create, failsIn: ["hasErrors", "validationErrors", "hasValidationErrors", "statusAttributeString"] };

export const xero: Sdk = {
  name: "Xero",
  packages: ["xero-node"],
  calls: [
    { ...create, match: /accountingApi\.create(Payment|BankTransfer)$/, movesMoney: true, key: keyAt(2) },
    {
      ...create,
      match: /accountingApi\.create(Account|ContactGroup|ExpenseClaims|LinkedTransaction|TrackingCategory)$/,
      key: { ...keyAt(2), wanted: "strict" },
    },
    // A second contact of one name is refused.
    { ...batch, match: /accountingApi\.createContacts$/, key: { ...keyAt(3), wanted: "strict" } },
    { ...create, match: /accountingApi\.emailInvoice$/, key: keyAt(3) },
    {
      ...batch,
      match: /accountingApi\.create(Payments|BatchPayment|ManualJournals|PurchaseOrders|Quotes|RepeatingInvoices)$/,
      key: keyAt(3),
    },
    {
      ...batch,
      match: /accountingApi\.(createInvoices|updateOrCreateInvoices|createCreditNotes|createBankTransactions)$/,
      key: keyAt(4),
    },
    { match: /accountingApi\.updateInvoice$/, does: "update", distinctive: true, key: keyAt(4) },
    { ...create, match: /(accounting|payroll\w\w)Api\.create\w+$/ },
    { match: /(accounting|payroll\w\w)Api\.(update|approve|revert|delete)\w+$/, does: "update", distinctive: true },
  ],
};
