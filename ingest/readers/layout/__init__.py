"""Words with places to lines and tables, for PDFs and scans alike."""
