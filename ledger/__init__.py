"""The only state: tables, migrations, queries and the audit chain."""
