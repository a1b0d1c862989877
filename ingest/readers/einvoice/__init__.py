"""E-invoices: UBL, CII and FatturaPA, on their own or inside a PDF."""
