import type { KeySlot } from "../key-facts.ts";
import type { Sdk } from "../types.ts";

// Xero is reported to keep a key for six minutes.
const keyAt = (index: number): KeySlot => ({ at: [String(index)], maxLength: 128, keptMs: 5 * 60_000 });
const create = { does: "create", distinctive: true } as const;
const batch = {
  ...create,
  failsIn: ["hasErrors", "validationErrors", "hasValidationErrors", "statusAttributeString"],
  // It throws unless it is told not to sum up the errors.
  resolvesIf: { at: ["2"], is: /^false$/ },
};

export const xero: Sdk = {
  name: "Xero",
  packages: ["xero-node"],
  calls: [
    { ...create, match: /accountingApi\.create(Payment|BankTransfer)$/, consequence: "money", key: keyAt(2) },
    {
      ...create,
      match: /accountingApi\.create(Account|ContactGroup|ExpenseClaims|LinkedTransaction|TrackingCategory)$/,
      key: { ...keyAt(2), wanted: "strict" },
    },
    // A second contact of one name is refused, and so is a second item of one code.
    { ...batch, match: /accountingApi\.createContacts$/, key: { ...keyAt(3), wanted: "strict" } },
    { ...batch, match: /accountingApi\.createItems$/, isRepeatable: true },
    { ...create, match: /accountingApi\.emailInvoice$/, consequence: "message", key: keyAt(3) },
    { ...batch, match: /accountingApi\.create(Payments|BatchPayment)$/, consequence: "money", key: keyAt(3) },
    {
      ...batch,
      match: /accountingApi\.create(ManualJournals|PurchaseOrders|Quotes|RepeatingInvoices)$/,
      duplicatesHarm: true,
      key: keyAt(3),
    },
    {
      ...batch,
      match: /accountingApi\.(createInvoices|updateOrCreateInvoices|createCreditNotes|createBankTransactions)$/,
      duplicatesHarm: true,
      key: keyAt(4),
    },
    { match: /accountingApi\.updateInvoice$/, does: "update", distinctive: true, key: keyAt(4) },
    { ...create, match: /(accounting|payroll\w\w)Api\.create\w+$/ },
    { match: /(accounting|payroll\w\w)Api\.(update|approve|revert|delete)\w+$/, does: "update", distinctive: true },
  ],
};
